import numpy as np


def solution(x_train, y_train, x_test):
    X = np.asarray(x_train, dtype=float)
    y = np.asarray(y_train)
    T = np.asarray(x_test, dtype=float)
    cls = np.unique(y)
    S = np.zeros((len(T), len(cls)))
    for i, c in enumerate(cls):
        Xc = X[y == c]
        mu = Xc.mean(axis=0)
        var = Xc.var(axis=0)
        lp = len(Xc) / len(X)
        S[:, i] = lp - 0.5 * (np.log(2 * np.pi * var) + (T - mu) ** 2 / var).sum(axis=1)
    return cls[S.argmax(axis=1)].tolist()
