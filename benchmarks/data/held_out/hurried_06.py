import math

def solution(x_train, y_train, x_test):
    by = {}
    for r, y in zip(x_train, y_train):
        by.setdefault(y, []).append(r)
    par = {}
    for y, rs in by.items():
        ms = [sum(c) / len(c) for c in zip(*rs)]
        vs = [sum((a - m) ** 2 for a in c) / len(c) + 1e-9 for c, m in zip(zip(*rs), ms)]
        par[y] = (ms, vs)
    res = []
    for t in x_test:
        sc = {}
        for y, (ms, vs) in par.items():
            sc[y] = math.log(len(by[y]) / len(x_train))
            for a, m, v in zip(t, ms, vs):
                sc[y] += -0.5 * math.log(2 * math.pi * v) - (a - m) ** 2 / (2 * v)
        res.append(max(sc))
    return res
