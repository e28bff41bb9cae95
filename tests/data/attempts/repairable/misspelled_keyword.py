import numpy as np

def solution(x_train, y_train, x_test):
    xt = np.array(x_train); yt = np.array(y_train); xs = np.array(x_test)
    cl, n = np.unique(yt, counts=True)
    allp = []
    for c, nc in zip(cl, n):
        mu = xt[yt == c].mean(0)
        va = xt[yt == c].var(0) + 1e-9
        lp = -0.5*np.log(2*np.pi*va) - (xs-mu)**2/(2*va)
        allp.append(lp.sum(1) + np.log(nc/len(yt)))
    return cl[np.argmax(allp, axis=1)].tolist()
