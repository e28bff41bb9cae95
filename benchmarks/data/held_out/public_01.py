import math


def separate_by_class(rows, labels):
    separated = {}
    for row, label in zip(rows, labels):
        separated.setdefault(label, []).append(row)
    return separated


def summarize_column(numbers):
    avg = sum(numbers) / len(numbers)
    variance = sum((x - avg) ** 2 for x in numbers) / (len(numbers) - 1)
    return avg, math.sqrt(variance)


def calculate_probability(x, mean, stdev):
    exponent = math.exp(-((x - mean) ** 2) / (2 * stdev ** 2))
    return exponent / (math.sqrt(2 * math.pi) * stdev)


def solution(x_train, y_train, x_test):
    separated = separate_by_class(x_train, y_train)
    summaries = {c: [summarize_column(col) for col in zip(*rows)] for c, rows in separated.items()}
    predictions = []
    for row in x_test:
        probabilities = {}
        for c in sorted(summaries):
            probabilities[c] = len(separated[c]) / len(x_train)
            for x, (mean, stdev) in zip(row, summaries[c]):
                probabilities[c] *= calculate_probability(x, mean, stdev)
        predictions.append(max(probabilities, key=probabilities.get))
    return predictions
