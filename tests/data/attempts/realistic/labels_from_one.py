
import numpy as np

def solution(x_train, y_train, x_test):
    X, y, T = map(np.array, (x_train, y_train, x_test))
    K = y.max()
    mu = np.array([X[y == c + 1].mean(0) for c in range(K)])
    sd = np.array([X[y == c + 1].std(0) for c in range(K)])
    g = [np.sum(-np.log(sd[c]) - 0.5 * ((T - mu[c]) / sd[c]) ** 2, axis=1) for c in range(K)]
    return list(np.argmax(g, axis=0) + 1)
