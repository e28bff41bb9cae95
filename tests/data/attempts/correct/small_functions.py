import math


def split_by_class(rows, labels):
    groups = {}
    for row, label in zip(rows, labels):
        groups.setdefault(label, []).append(row)
    return groups


def summarise(column):
    mean = sum(column) / len(column)
    variance = sum((value - mean) ** 2 for value in column) / len(column)
    return mean, variance + 1e-9


def log_pdf(value, mean, variance):
    exponent = -((value - mean) ** 2) / (2 * variance)
    return exponent - 0.5 * math.log(2 * math.pi * variance)


def classify(row, model):
    scores = {}
    for label, (prior, summaries) in model.items():
        scores[label] = math.log(prior)
        for value, (mean, variance) in zip(row, summaries):
            scores[label] += log_pdf(value, mean, variance)
    return max(scores, key=scores.get)


def solution(x_train, y_train, x_test):
    model = {}
    for label, rows in split_by_class(x_train, y_train).items():
        summaries = [summarise(column) for column in zip(*rows)]
        model[label] = (len(rows) / len(x_train), summaries)
    return [classify(row, model) for row in x_test]
