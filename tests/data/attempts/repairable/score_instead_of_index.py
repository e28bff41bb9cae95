import math


def solution(x_train, y_train, x_test):
    classes = sorted(set(y_train))
    k, d = len(classes), len(x_train[0])
    mean = [[0.0] * d for _ in range(k)]
    var = [[0.0] * d for _ in range(k)]
    prior = []
    for i in range(k):
        rows = [x for x, y in zip(x_train, y_train) if y == classes[i]]
        prior.append(len(rows) / len(x_train))
        for j in range(d):
            column = [row[j] for row in rows]
            mean[i][j] = sum(column) / len(column)
            var[i][j] = sum((v - mean[i][j]) ** 2 for v in column) / len(column) + 1e-9
    out = []
    for x in x_test:
        scores = []
        for i in range(k):
            s = math.log(prior[i])
            for j in range(d):
                s -= 0.5 * math.log(2 * math.pi * var[i][j])
                s -= (x[j] - mean[i][j]) ** 2 / (2 * var[i][j])
            scores.append(s)
        best = max(scores)
        out.append(classes[best])
    return out
