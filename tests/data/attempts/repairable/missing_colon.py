import math

import numpy as np


def solution(x_train, y_train, x_test):
    """One-hot version: no loop over the training rows."""
    data = np.asarray(x_train, dtype=np.float64)
    queries = np.asarray(x_test, dtype=np.float64)
    labels, codes = np.unique(y_train, return_inverse=True)
    n, k = len(codes), len(labels)

    onehot = np.zeros((n, k))
    onehot[np.arange(n), codes] = 1.0
    counts = onehot.sum(axis=0)

    centre = onehot.T @ data / counts[:, None]
    resid = data - centre[codes]
    spread = onehot.T @ (resid ** 2) / counts[:, None] + 1e-9

    # the part that does not depend on the query
    base = (np.log(counts / n)
            - 0.5 * data.shape[1] * math.log(2 * math.pi)
            - 0.5 * np.log(spread).sum(axis=1))

    answers = []
    for q in queries
        penalty = ((q - centre) ** 2 / (2 * spread)).sum(axis=1)
        answers.append(int(labels[np.argmax(base - penalty)]))
    return answers
