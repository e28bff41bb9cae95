from math import log, pi

def mv(vals):
    m = sum(vals) / len(vals)
    return m, sum((v - m) ** 2 for v in vals) / len(vals) + 1e-9

def solution(x_train, y_train, x_test):
    table = {}
    for c in set(y_train):
        rows = [r for r, y in zip(x_train, y_train) if y == c]
        table[c] = (log(len(rows) / len(y_train)), [mv(col) for col in zip(*rows)])
    out = []
    for r in x_test:
        best, bc = float('-inf'), None
        for c, (lp, ps) in table:
            for x, m, v in zip(r, ps):
                lp += -log(2 * pi * v) / 2 - (x - m) ** 2 / (2 * v)
            if lp > best:
                best, bc = lp, c
        out.append(bc)
    return out
