from math import log, pi


def solution(x_train, y_train, x_test):
    labels = sorted(set(y_train))
    k = len(labels)
    d = len(x_train[0])
    count = [0] * k
    mean = [[0.0] * d for _ in range(k)]
    var = [[0.0] * d for _ in range(k)]
    for x, y in zip(x_train, y_train):
        c = labels.index(y)
        count[c] += 1
        for j in range(d):
            mean[c][j] += x[j]
    for c in range(k):
        for j in range(d):
            mean[c][j] /= count[c]
    for x, y in zip(x_train, y_train):
        c = labels.index(y)
        for j in range(d):
            var[c][j] += (x[j] - mean[c][j]) ** 2 / count[c]

    predictions = []
    for x in x_test:
        scores = []
        for c in range(k):
            total = log(count[c] / len(x_train))
            for j in range(d):
                v = var[c][j] + 1e-9
                total += -0.5 * log(2 * pi * v) - (x[j] - mean[c][j]) ** 2 / (2 * v)
            scores.append(total)
        predictions.append(labels[scores.index(max(scores))])
    return predictions
