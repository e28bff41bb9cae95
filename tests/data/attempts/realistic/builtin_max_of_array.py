
import numpy as np

def solution(x_train, y_train, x_test):
    X, y = np.array(x_train), np.array(y_train)

    def score(x, c):
        v = max(X[y == c].var(0), 1e-9)
        logs = -np.log(2 * np.pi * v) / 2 - (x - X[y == c].mean(0)) ** 2 / (2 * v)
        return np.log(np.mean(y == c)) + logs.sum()

    return [max(set(y_train), key=lambda c: score(x, c)) for x in np.array(x_test)]
