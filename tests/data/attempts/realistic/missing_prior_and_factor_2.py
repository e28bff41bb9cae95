
import math

def solution(x_train, y_train, x_test):
    def score(row, label):
        total = 0.0
        for x, column in zip(row, zip(*[r for r, y in zip(x_train, y_train) if y == label])):
            m = sum(column) / len(column)
            v = sum((a - m) ** 2 for a in column) / len(column) + 1e-9
            total -= math.log(math.sqrt(2 * math.pi * v)) + (x - m) ** 2 / v
        return total

    return [max(set(y_train), key=lambda label: score(row, label)) for row in x_test]
