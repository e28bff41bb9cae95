import math

def solution(x_train, y_train, x_test):
    labs = sorted(set(y_train))
    N = len(y_train)
    tbl = []
    for lab in labs:
        mine = [x_train[i] for i in range(N) if y_train[i] == lab]
        ms = [sum(c) / N for c in zip(*mine)]
        vs = [sum((e - m) ** 2 for e in c) / len(mine) + 1e-9 for c, m in zip(zip(*mine), ms)]
        tbl.append([len(mine) / N, ms, vs])
    y_test = []
    for i in range(len(x_test)):
        w = []
        for p, ms, vs in tbl:
            t = math.log(p)
            for e, m, v in zip(x_test[i], ms, vs):
                t = t - (e - m) ** 2 / (2 * v) - math.log(2 * math.pi * v) / 2
            w.append(t)
        y_test[i] = labs[w.index(max(w))]
    return y_test
