import numpy as np

def solution(x_train, y_train, x_test):
    tr = np.array(x_train)
    yt = np.array(y_train)
    te = np.array(x_test)
    ks = np.unique(yt)
    res = []
    for row in te:
        lst = []
        for k in ks
            m = tr[yt == k].mean(axis=0)
            v = tr[yt == k].var(axis=0) + 1e9
            g = -0.5 * np.log(2 * np.pi * v) - (row - m) ** 2 / (2 * v)
            lst.append(g.sum() + np.log((yt == k).mean()))
        res.append(ks[np.argmax(lst)])
    print(res)
