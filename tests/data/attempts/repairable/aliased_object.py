import math

def solution(x_train, y_train, x_test):
    labels = sorted(set(y_train))
    groups = dict.fromkeys(labels, [])
    for row, y in zip(x_train, y_train):
        groups[y].append(row)
    model = {}
    for c, rows in groups.items():
        mu = [sum(col) / len(rows) for col in zip(*rows)]
        var = [sum((a - m) ** 2 for a in col) / len(rows) + 1e-9 for col, m in zip(zip(*rows), mu)]
        model[c] = (math.log(len(rows) / len(x_train)), mu, var)

    def score(c, x):
        lp, mu, var = model[c]
        return lp - sum(math.log(2 * math.pi * v) + (a - m) ** 2 / v for a, m, v in zip(x, mu, var)) / 2

    return [max(labels, key=lambda c: score(c, x)) for x in x_test]
