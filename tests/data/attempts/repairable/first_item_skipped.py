import numpy as np

def split_by_class(X, y):
    d = {}
    for row, lab in zip(X, y):
        if lab not in d:
            d[lab] = []
        else:
            d[lab].append(row)
    return d

def solution(x_train, y_train, x_test):
    d = split_by_class(x_train, y_train)
    keys = sorted(d)
    out = []
    for x in np.array(x_test):
        sc = []
        for k in keys:
            m, v = np.mean(d[k], axis=0), np.var(d[k], axis=0) + 1e-9
            sc.append(np.log(len(d[k]) / len(y_train)) + np.sum(-(x - m) ** 2 / (2 * v) - np.log(2 * np.pi * v) / 2))
        out.append(keys[np.argmax(sc)])
    return out
