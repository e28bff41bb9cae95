
import numpy as np

def solution(x_train, y_train, x_test):
    X, y = np.array(x_train), np.array(y_train)
    fits = {int(c): (X[y == c].mean(0), X[y == c].var(0) + 1e-9) for c in np.unique(y)}
    out = []
    for x in np.array(x_test):
        cost = {c: (np.log(v) + (x - m) ** 2 / v).sum() for c, (m, v) in fits.items()}
        out.append(min(cost, key=cost.get))
    return out
