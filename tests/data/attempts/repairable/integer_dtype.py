import numpy as np


def solution(x_train, y_train, x_test):
    x, y = np.array(x_train), np.array(y_train)
    classes = np.unique(y)
    means = np.zeros_like(x[: len(classes)])
    for i, c in enumerate(classes):
        means[i] = x[y == c].mean(axis=0)
    variances = np.array([x[y == c].var(axis=0) for c in classes]) + 1e-9
    priors = np.array([np.mean(y == c) for c in classes])
    predictions = []
    for row in np.array(x_test):
        exponents = -((row - means) ** 2) / (2 * variances)
        log_densities = exponents - 0.5 * np.log(2 * np.pi * variances)
        scores = np.log(priors) + log_densities.sum(axis=1)
        predictions.append(int(classes[np.argmax(scores)]))
    return predictions
