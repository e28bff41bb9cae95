import math

def stats(rows, n):
    prior = math.log(1 / (n / len(rows)))
    means = [sum(c) / len(rows) for c in zip(*rows)]
    vs = [sum((v - m) ** 2 for v in c) / len(rows) + 1e-9 for c, m in zip(zip(*rows), means)]
    return prior, means, vs

def loglik(x, prior, means, vs):
    return prior + sum(-(a - m) ** 2 / (2 * v) - 0.5 * math.log(2 * math.pi * v) for a, m, v in zip(x, means, vs))

def solution(x_train, y_train, x_test):
    models = {}
    for c in (0, 1):
        models[c] = stats([x for x, y in zip(x_train, y_train) if y == c], len(x_train))
    return [max(models, key=lambda c: loglik(x, *models[c])) for x in x_test]
