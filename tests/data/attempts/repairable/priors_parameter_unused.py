import math


def split_by_class(rows, labels):
    """Map every class value to the rows that carry it."""
    separated = {}
    for row, label in zip(rows, labels):
        if label not in separated:
            separated[label] = []
        separated[label].append(row)
    return separated


def average(numbers):
    return sum(numbers) / float(len(numbers))


def deviation(numbers):
    avg = average(numbers)
    variance = sum((x - avg) ** 2 for x in numbers) / float(len(numbers) - 1)
    return math.sqrt(variance)


def describe(rows):
    return [(average(col), deviation(col)) for col in zip(*rows)]


def log_probability(x, avg, sd):
    exponent = -((x - avg) ** 2) / (2 * sd ** 2)
    return exponent - math.log(math.sqrt(2 * math.pi) * sd)


def class_scores(summaries, shares, row):
    scores = {}
    for label, columns in summaries.items():
        scores[label] = 0.0
        for value, (avg, sd) in zip(row, columns):
            scores[label] += log_probability(value, avg, sd)
    return scores


def solution(x_train, y_train, x_test):
    separated = split_by_class(x_train, y_train)
    summaries = {label: describe(rows) for label, rows in separated.items()}
    shares = {label: len(rows) / len(x_train) for label, rows in separated.items()}
    predictions = []
    for row in x_test:
        scores = class_scores(summaries, shares, row)
        predictions.append(max(scores, key=scores.get))
    return predictions
