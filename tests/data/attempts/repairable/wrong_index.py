import numpy as np


def solution(x_train, y_train, x_test):
    X, y, Q = map(np.asarray, (x_train, y_train, x_test))
    classes, counts = np.unique(y, return_counts=True)

    mu = np.stack([X[y == c].mean(0) for c in classes])           # (k, d)
    var = np.stack([X[y == c].var(0) for c in classes]) + 1e-9    # (k, d)

    diff = Q[:, None, :] - mu[None, :, :]                         # (m, k, d)
    ll = -0.5 * (np.log(2 * np.pi * var) + diff ** 2 / var).sum(-1)
    ll += np.log(counts / len(y))

    return classes[ll.argmax(0)].tolist()
