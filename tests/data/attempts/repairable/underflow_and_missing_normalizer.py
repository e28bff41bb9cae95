import numpy as np

def solution(x_train, y_train, x_test):
    F = np.array(x_train)
    t = np.array(y_train)
    ids = np.unique(t)
    out = []
    for f in np.array(x_test):
        logs = []
        for i in ids:
            G = F[t == i]
            v = G.var(axis=0) + 1e-9
            logs.append(np.log(len(G) / len(F)) - 0.5 * np.sum((f - G.mean(axis=0)) ** 2 / v))
        proba = np.exp(logs)
        proba = proba / proba.sum()
        out.append(int(ids[proba.argmax()]))
    return out
