import operator
from functools import reduce
from math import e, pi, sqrt


def _normal(x, mean, var):
    return e ** (-(x - mean) ** 2 / (2 * var)) / sqrt(2 * pi * var)


def describe(column):
    mean = sum(column) / len(column)
    return mean, sum((v - mean) ** 2 for v in column) / len(column) + 1e-9


def solution(x_train, y_train, x_test):
    predictions = []
    for row in x_test:
        candidates = []
        for label in sorted(set(y_train)):
            members = [r for r, y in zip(x_train, y_train) if y == label]
            densities = [_normal(x, *describe(column)) for x, column in zip(row, zip(*members))]
            likelihood = reduce(operator.mul, densities, 1)
            candidates.append((likelihood * len(members) / len(x_train), label))
        predictions.append(max(candidates)[1])
    return predictions
