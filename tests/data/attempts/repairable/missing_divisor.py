import math

def solution(x_train, y_train, x_test):
    count = {}
    for y in y_train:
        count[y] += 1
    mean, var = {}, {}
    for c in count:
        cols = list(zip(*[x for x, y in zip(x_train, y_train) if y == c]))
        mean[c] = [sum(col) / count[c] for col in cols]
        var[c] = [sum((a - m) ** 2 for a in col) + 1e-9 for col, m in zip(cols, mean[c])]
    result = []
    for x in x_test:
        best = None
        for c in sorted(count):
            lp = math.log(count[c] / len(y_train))
            for a, m, v in zip(x, mean[c], var[c]):
                lp += -math.log(2 * math.pi * v) / 2 - (a - m) ** 2 / (2 * v)
            if best is None or lp > best[0]:
                best = (lp, c)
        result.append(best[1])
    return result
