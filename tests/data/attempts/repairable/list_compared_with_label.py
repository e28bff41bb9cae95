import numpy as np

def solution(x_train, y_train, x_test):
    X = np.array(x_train)
    labels = sorted(set(y_train))
    info = []
    for lab in labels:
        Xl = X[y_train == lab]
        info.append((Xl.mean(axis=0), Xl.var(axis=0) + 1e-9, len(Xl) / len(X)))
    preds = []
    for row in np.array(x_test):
        s = [np.log(p) - 0.5 * np.sum(np.log(2 * np.pi * v) + (row - m) ** 2 / v) for m, v, p in info]
        preds.append(labels[np.argmax(s)])
    return preds
