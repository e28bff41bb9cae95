import math


def get_moments(values):
    """Return the mean and smoothed variance of values."""
    m = math.fsum(values) / len(values)
    return m, math.fsum((v - m) ** 2 for v in values) / len(values) + 1e-9


def log_normal(x, m, v):
    return -0.5 * (math.log(math.tau * v) + (x - m) ** 2 / v)


def solution(x_train, y_train, x_test):
    classes = sorted(set(y_train))
    moments = {}
    for c in classes:
        rows = [x for x, y in zip(x_train, y_train) if y == c]
        moments[c] = [get_moments(col) for col in zip(*rows)]

    answers = []
    scores = {c: math.log(y_train.count(c) / len(y_train)) for c in classes}
    for row in x_test:
        for c in classes:
            for x, (m, v) in zip(row, moments[c]):
                scores[c] += log_normal(x, m, v)
        answers.append(max(scores, key=scores.get))
    return answers
