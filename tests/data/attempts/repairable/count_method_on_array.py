import numpy as np


def solution(x_train, y_train, x_test):
    X = np.array(x_train)
    y = np.array(y_train)
    T = np.array(x_test)
    classes = np.unique(y)
    k, d = len(classes), X.shape[1]

    mu = np.zeros((k, d))
    var = np.zeros((k, d))
    prior = np.zeros(k)
    for i, c in enumerate(classes):
        Xc = X[y == c]
        mu[i] = Xc.mean(axis=0)
        var[i] = Xc.var(axis=0) + 1e-9
        prior[i] = y.count(c) / len(y)

    diff = T[:, None] - mu  # (m, k, d)
    log_pdf = -0.5 * np.log(2 * np.pi * var) - diff ** 2 / (2 * var)
    scores = np.log(prior) + log_pdf.sum(axis=2)
    return classes[scores.argmax(axis=1)].tolist()
