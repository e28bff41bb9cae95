import math


def computeStats(rows):
    stats = []
    for j in range(len(rows[0]) - 1):
        values = [r[j] for r in rows]
        avg = sum(values) / float(len(values))
        var = sum(pow(v - avg, 2) for v in values) / float(len(values) - 1)
        stats.append((avg, var + 1e-9))
    return stats


def computeScore(stats, prior, inputVector):
    score = math.log(prior)
    for j, (avg, var) in enumerate(stats):
        score -= math.log(2 * math.pi * var) / 2
        score -= pow(inputVector[j] - avg, 2) / (2 * var)
    return score


def solution(x_train, y_train, x_test):
    byClass = {}
    for row, label in zip(x_train, y_train):
        byClass.setdefault(label, []).append(row)
    model = {c: (computeStats(r), len(r) / len(x_train)) for c, r in sorted(byClass.items())}
    return [max(model, key=lambda c: computeScore(*model[c], v)) for v in x_test]
