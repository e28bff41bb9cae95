import math

import numpy as np


def class_likelihoods(X, y, row):
    """Return a list with the joint probability of each class."""
    likelihoods = []
    for c in np.unique(y):
        mean, var = X[y == c].mean(axis=0), X[y == c].var(axis=0) + 1e-9
        kernel = math.e ** (-((row - mean) ** 2) / (2 * var))
        likelihoods.append(np.mean(y == c) * np.prod(kernel / np.sqrt(2 * math.pi * var)))
    return likelihoods


def solution(x_train, y_train, x_test):
    X, y = np.array(x_train), np.array(y_train)
    return [int(np.unique(y)[np.argmax(class_likelihoods(X, y, row))]) for row in x_test]
