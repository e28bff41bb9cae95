import numpy as np


def get_prior(y, c):
    # P(Y = c)
    return np.sum(y == c) / len(y)


def get_likelihood(X_c, x):
    # P(X = x | Y = c)
    mean = X_c.mean(axis=0)
    var = X_c.var(axis=0) + 1e-9
    coeff = 1 / (np.sqrt(2 * np.pi) * var)
    exponent = np.exp(-((x - mean) ** 2) / (2 * var))
    return np.prod(coeff * exponent)


def solution(x_train, y_train, x_test):
    X = np.array(x_train)
    y = np.array(y_train)
    labels = sorted(set(y_train))
    Y_pred = []
    for x in np.array(x_test):
        post = [get_prior(y, c) * get_likelihood(X[y == c], x) for c in labels]
        Y_pred.append(labels[np.argmax(post)])
    return Y_pred
