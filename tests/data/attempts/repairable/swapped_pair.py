import numpy as np

def fit(X, y, c):
    part = X[y == c]
    return part.mean(axis=0), part.var(axis=0) + 1e-9, len(part) / len(X)

def solution(x_train, y_train, x_test):
    X, y, Z = np.array(x_train), np.array(y_train), np.array(x_test)
    cs = np.unique(y)
    rows = []
    for c in cs:
        var, mean, prior = fit(X, y, c)
        dens = -0.5 * np.log(2 * np.pi * var) - (Z - mean) ** 2 / (2 * var)
        rows.append(dens.sum(axis=1) + np.log(prior))
    return list(cs[np.argmax(rows, axis=0)])
