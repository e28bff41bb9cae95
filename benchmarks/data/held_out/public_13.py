import math


class ClassModel:
    def __init__(self, label, rows, total):
        self.label = label
        n = len(rows)
        self.log_prior = math.log(n / total)
        self.features = []
        for column in zip(*rows):
            mean = sum(column) / n
            var = sum((v - mean) ** 2 for v in column) / n
            self.features.append((mean, var + 1e-9))

    def score_row(self, row):
        score = 0.0
        for x, (mean, var) in zip(row, self.features):
            log_pdf = -math.log(math.sqrt(2 * math.pi * var)) - (x - mean) ** 2 / (2 * var)
            score += log_pdf + self.log_prior
        return score


def solution(x_train, y_train, x_test):
    models = []
    for label in sorted(set(y_train)):
        rows = [r for r, y in zip(x_train, y_train) if y == label]
        models.append(ClassModel(label, rows, len(x_train)))
    return [max(models, key=lambda m: m.score_row(r)).label for r in x_test]
