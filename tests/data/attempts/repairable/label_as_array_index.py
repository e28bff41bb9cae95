import numpy as np

def solution(x_train, y_train, x_test):
    X, y = np.asarray(x_train, float), np.asarray(y_train)
    classes = np.unique(y)
    K, D = len(classes), X.shape[1]
    theta = np.zeros((K, D))
    sigma = np.zeros((K, D))
    pi = np.zeros(K)
    # fit
    for c in classes:
        part = X[y == c]
        theta[c] = part.mean(axis=0)
        sigma[c] = part.var(axis=0) + 1e-9
        pi[c] = len(part) / len(X)
    # predict
    preds = []
    for row in np.asarray(x_test, float):
        jll = np.log(pi) - 0.5 * np.sum(np.log(2 * np.pi * sigma) + (row - theta) ** 2 / sigma, axis=1)
        preds.append(int(classes[np.argmax(jll)]))
    return preds
