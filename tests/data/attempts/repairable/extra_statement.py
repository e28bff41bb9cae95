import numpy as np

def solution(x_train, y_train, x_test):
    X = np.array(x_train)
    y = np.array(y_train)
    Xt = np.array(x_test)
    # scale features first
    X = (X - X.mean(axis=0)) / (X.std(axis=0) + 1e-9)

    classes = np.unique(y)
    jll = []
    for c in classes:
        theta = X[y == c].mean(axis=0)
        sigma = X[y == c].var(axis=0) + 1e-9
        n_ij = -0.5 * np.sum(np.log(2.0 * np.pi * sigma))
        n_ij -= 0.5 * np.sum((Xt - theta) ** 2 / sigma, axis=1)
        jll.append(np.log(np.mean(y == c)) + n_ij)
    return classes[np.array(jll).T.argmax(axis=1)].tolist()
