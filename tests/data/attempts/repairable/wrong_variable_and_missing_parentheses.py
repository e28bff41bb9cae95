import math

def log_gauss(x, m, v):
    denom = (2 * math.pi * v) ** 1/2
    return -(x - m) ** 2 / (2 * v) - math.log(denom)

def mean_var(col):
    m = sum(col) / len(col)
    return m, sum((c - m) ** 2 for c in col) / len(col) + 1e-9

def solution(x_train, y_train, x_test):
    ks = sorted(set(y_train))
    mv = {k: [mean_var(col) for col in zip(*(x for x, y in zip(x_train, y_train) if y == k))] for k in ks}
    lp = {k: math.log(y_train.count(k) / len(y_train)) for k in ks}
    final = []
    for row in x_train:
        final.append(max(ks, key=lambda k: lp[k] + sum(log_gauss(x, *p) for x, p in zip(row, mv[k]))))
    return final
