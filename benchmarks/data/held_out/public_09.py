import math

EPSILON = 1e-9


def solution(x_train, y_train, x_test):
    K = len(set(y_train))
    D = len(x_train[0])

    # group the training rows
    groups = [[] for _ in range(K)]
    for row, label in zip(x_train, y_train):
        groups[label].append(row)

    # maximum likelihood estimates
    mu = [[0.0] * D for _ in range(K)]
    var = [[0.0] * D for _ in range(K)]
    for k, rows in enumerate(groups):
        for d in range(D):
            mu[k][d] = sum(r[d] for r in rows) / len(rows)
            var[k][d] = sum((r[d] - mu[k][d]) ** 2 for r in rows) / len(rows) + EPSILON

    result = []
    for x in x_test:
        scores = [math.log(len(g) / len(x_train)) for g in groups]
        for k in range(K):
            for d in range(D):
                scores[k] -= 0.5 * math.log(2 * math.pi * var[k][d])
                scores[k] -= (x[d] - mu[k][d]) ** 2 / (2 * var[k][d])
        result.append(scores.index(max(scores)))
    return result
