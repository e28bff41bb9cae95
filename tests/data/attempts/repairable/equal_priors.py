import math

def solution(x_train, y_train, x_test):
    by = {c: [] for c in sorted(set(y_train))}
    for x, c in zip(x_train, y_train):
        by[c].append(x)
    mu, s2 = {}, {}
    for c, rows in by.items():
        mu[c] = [math.fsum(col) / len(rows) for col in zip(*rows)]
        s2[c] = [math.fsum((a - m) ** 2 for a in col) / len(rows) + 1e-9 for m, col in zip(mu[c], zip(*rows))]
    out = []
    for x in x_test:
        sc = {}
        for c in by:
            sc[c] = math.log(len(rows) / len(x_train))
            sc[c] -= sum((a - m) ** 2 / (2 * v) + math.log(math.tau * v) / 2 for a, m, v in zip(x, mu[c], s2[c]))
        out.append(max(sc, key=sc.get))
    return out
