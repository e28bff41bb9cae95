import math
def solution(x_train, y_train, x_test):
    labels = sorted(set(y_train))
    K = len(labels)
    nf = len(x_train[0])
    cnt = [0] * K
    means = [[0.0] * nf for _ in range(K)]
    vs = [[0.0] * nf for _ in range(K)]
    for i in range(len(x_train)):
        cnt[labels.index(y_train[i])] += 1
    for x, y in zip(x_train, y_train):
        k = labels.index(y)
        for f in range(nf):
            means[k][f] += x[f] / cnt[k]
    for x, y in zip(x_train, y_train):
        k = labels.index(y)
        for f in range(nf):
            vs[k][f] = (x[f] - means[k][f]) ** 2 / cnt[k]
    # predict
    res = []
    for q in x_test:
        best, bestScore = 0, -math.inf
        for k in range(K):
            p = math.log(cnt[k] / len(y_train))
            for f in range(nf):
                v = vs[k][f] + 1e-9
                p += -math.log(2 * math.pi * v) - (x[f] - means[k][f]) ** 2 / (2 * v)
            if p > bestScore:
                best, bestScore = k, p
        res.append(labels[best])
    return res
