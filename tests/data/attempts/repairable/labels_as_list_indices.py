import math


def solution(x_train, y_train, x_test):
    class_count = len(set(y_train))
    width = len(x_train[0])
    means = [[0.0] * width for _ in range(class_count)]
    variances = [[1e-9] * width for _ in range(class_count)]
    for i in range(len(x_train)):
        label = y_train[i]
        for j in range(width):
            means[label][j] += x_train[i][j] / y_train.count(label)
    for i in range(len(x_train)):
        label = y_train[i]
        for j in range(width):
            variances[label][j] += (x_train[i][j] - means[label][j]) ** 2 / y_train.count(label)

    def score(row, c):
        total = math.log(y_train.count(c) / len(y_train))
        for j in range(width):
            total -= 0.5 * math.log(2 * math.pi * variances[c][j])
            total -= (row[j] - means[c][j]) ** 2 / (2 * variances[c][j])
        return total

    return [max(range(class_count), key=lambda c: score(row, c)) for row in x_test]
