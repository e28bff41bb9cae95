from math import log, pi

def solution(x_train, y_train, x_test):
    classes = sorted(set(y_train))
    k = len(classes)
    d = len(x_train[0])
    cnt = [0] * k
    tot = [[0.0] * d] * k
    sq = [[0.0] * d] * k
    for row, y in zip(x_train, y_train):
        c = classes.index(y)
        cnt[c] += 1
        for j in range(d):
            tot[c][j] += row[j]
    for row, y in zip(x_train, y_train):
        c = classes.index(y)
        for j in range(d):
            sq[c][j] += (row[j] - tot[c][j] / cnt[c]) ** 2

    def score(row, c):
        s = log(cnt[c] / len(y_train))
        for j in range(d):
            v = sq[c][j] / cnt[c] + 1e-9
            s -= (log(2 * pi * v) + (row[j] - tot[c][j] / cnt[c]) ** 2 / v) / 2
        return s

    return [classes[max(range(k), key=lambda c: score(row, c))] for row in x_test]
