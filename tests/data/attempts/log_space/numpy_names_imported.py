from numpy import argmax, array, exp, pi, prod, sqrt, unique


def solution(x_train, y_train, x_test):
    X, y = array(x_train), array(y_train)
    classes = unique(y)
    predictions = []
    for x in array(x_test):
        posterior = [0] * len(classes)
        for i, c in enumerate(classes):
            mean, var = X[y == c].mean(axis=0), X[y == c].var(axis=0) + 1e-9
            posterior[i] = prod(exp(-(x - mean) ** 2 / (2 * var)) / sqrt(2 * pi * var))
            posterior[i] *= (y == c).mean()
        predictions.append(int(classes[argmax(posterior)]))
    return predictions
