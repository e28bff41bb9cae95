import numpy as np

def solution(x_train, y_train, x_test):
    X, y = np.array(x_train), np.array(y_train)
    stats = {}
    for c in [0, 1]:
        rows = X[y == c]
        stats[c] = (rows.mean(axis=0), rows.var(axis=0) + 1e-9, len(rows) / len(X))

    def score(x, c):
        m, v, p = stats[c]
        return np.log(p) + np.sum(-0.5 * np.log(2 * np.pi * v) - (x - m) ** 2 / (2 * v))

    out = []
    for x in np.array(x_test):
        out.append(0 if score(x, 0) >= score(x, 1) else 1)
    return out
