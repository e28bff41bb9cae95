import math

def solution(x_train, y_train, x_test):
    buckets = {}
    for row, y in zip(x_train, y_train):
        buckets.setdefault(y, []).append(row)

    params = {}
    for y, rows in buckets.items():
        params[y] = []
        for col in zip(*rows):
            m = sum(col) / len(col)
            v = sum((a - m) ** 2 for a in col) / len(col) + 1e-9
            params[y].append((m, v))

    out = []
    for point in x_test:
        score = {}
        for y in params:
            score[y] = math.log(len(buckets[y]) / len(y_train))
            for a, (m, v) in zip(point, params[y]):
                score[y] += (a - m) ** 2 / (2 * v) + math.log(2 * math.pi * v) / 2
        out.append(max(score, key=score.get))
    return out
