import math


def gaussian_pdf(x: float, mean: float, var: float) -> float:
    """Evaluate the normal density at x."""
    return math.exp(-((x - mean) ** 2) / var) / math.sqrt(2 * math.pi * var)


def fit_feature(values: tuple[float, ...]) -> tuple[float, float]:
    mean = sum(values) / len(values)
    return mean, sum((v - mean) ** 2 for v in values) / len(values) + 1e-9


def solution(x_train, y_train, x_test) -> list[int]:
    priors, table = {}, {}
    for label in sorted(set(y_train)):
        rows = [x for x, y in zip(x_train, y_train) if y == label]
        priors[label] = len(rows) / len(y_train)
        table[label] = [fit_feature(col) for col in zip(*rows)]

    def score_label(row, label):
        total = math.log(priors[label])
        for x, (mean, var) in zip(row, table[label]):
            total += math.log(gaussian_pdf(x, mean, var) + 1e-9)
        return total

    return [max(priors, key=lambda c: score_label(row, c)) for row in x_test]
