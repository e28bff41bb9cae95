import numpy as np

def solution(x_train, y_train, x_test):
    x = np.array(x_train)
    y = np.array(y_train)
    ks = sorted(set(y_train))
    means = np.array([x[y == k].mean(axis=0) for k in ks])
    res = []
    for p in x_test:
        # closest gaussian
        dist = ((means - p) ** 2).sum(axis=1)
        res.append(ks[dist.argmin()])
    return res
