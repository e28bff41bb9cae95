import math


def solution(x_train, y_train, x_test):
    groups = {}
    for row, label in zip(x_train, y_train):
        groups.setdefault(label, []).append(row)
    stats = {}
    for label, rows in groups.items():
        stats[label] = []
        for column in zip(*rows):
            mean = sum(column) / len(column)
            variance = sum((v - mean) ** 2 for v in column) / len(column)
            stats[label].append((mean, variance + 1e-9))
    predictions = []
    for row in x_test:
        best_label, best_score = None, math.inf
        for label in sorted(groups):
            score = math.log(len(groups[label]) / len(x_train))
            for value, (mean, variance) in zip(row, stats[label]):
                score += -0.5 * math.log(2 * math.pi * variance)
                score -= (value - mean) ** 2 / (2 * variance)
            if score > best_score:
                best_label, best_score = label, score
        predictions.append(best_label)
    return predictions
