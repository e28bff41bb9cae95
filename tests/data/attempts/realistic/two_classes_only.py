
import math

def solution(x_train, y_train, x_test):
    def likelihood(row, label):
        rows = [r for r, y in zip(x_train, y_train) if y == label]
        total = len(rows) / len(x_train)
        for x, column in zip(row, zip(*rows)):
            m = sum(column) / len(column)
            s = math.sqrt(sum((v - m) ** 2 for v in column) / len(column))
            total *= math.e ** (-(x - m) ** 2 / (2 * s)) / math.sqrt(2 * math.pi * s)
        return total

    return [1 if likelihood(row, 1) > likelihood(row, 0) else 0 for row in x_test]
