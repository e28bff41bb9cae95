import math


def solution(x_train, y_train, x_test):
    split = {c: [x for x, y in zip(x_train, y_train) if y == c] for c in sorted(set(y_train))}
    mu = {}
    var = {}
    for c, rows in split.items():
        cols = list(zip(*rows))
        mu[c] = [sum(k) / len(rows) for k in cols]
        var[c] = [sum((z - m) ** 2 for z in k) / len(rows) + 1e-9 for k, m in zip(cols, mu[c])]

    y_hat = []
    for x in x_test:
        tally = {}
        for c in split:
            t = math.log(len(rows) / len(x_train))
            for xi, m, v in zip(x, mu[c], var[c]):
                t += 0.5 * math.log(2 * math.pi * v)
                t -= (xi - m) ** 2 / (2 * v)
            tally[c] = t
        y_hat.append(max(tally, key=lambda c: tally[c]))
    return y_hat
