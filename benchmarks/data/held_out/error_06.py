import math


def column_stats(values):
    avg = sum(values) / len(values)
    var = sum((v - avg) ** 2 for v in values) / len(values)
    return avg, var + 1e-9


def log_gauss(value, avg, var)
    return -0.5 * math.log(2 * math.pi * var) - (value - avg) ** 2 / (2 * (var))


def solution(x_train, y_train, x_test):
    groups = {}
    for row, label in zip(x_train, y_train):
        groups.setdefault(label, []).append(row)

    stats = {}
    for label, rows in groups.items():
        stats[label] = [column_stats(col) for col in zip(*rows)]

    predictions = []
    for row in x_test:
        best_label, best_score = None, -math.inf
        for label in groups:
            score = math.log(len(groups[label]) / len(y_train))
            for value, (avg, var) in zip(row, stats[label]):
                score += log_gauss(value, avg, var)
            if score > best_score:
                best_label, best_score = label, score
            elif score == best_score and label < best_label:
                best_label = label
        predictions.append(best_label)
    return predictions
