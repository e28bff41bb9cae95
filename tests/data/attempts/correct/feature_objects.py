import math

EPSILON = 1e-6


class Feature:
    def __init__(self, values):
        self.centre = math.fsum(values) / len(values)
        squared = [(value - self.centre) ** 2 for value in values]
        self.std = math.sqrt(math.fsum(squared) / len(values) + EPSILON)

    def log_density(self, value):
        z = (value - self.centre) / self.std
        return -0.5 * z * z - math.log(self.std) - 0.5 * math.log(2 * math.pi)


def solution(x_train, y_train, x_test):
    models = []
    for label in sorted(set(y_train)):
        rows = [row for row, y in zip(x_train, y_train) if y == label]
        features = [Feature(column) for column in zip(*rows)]
        models.append((label, len(rows) / len(y_train), features))

    answers = []
    for row in x_test:
        best_label, best_score = None, -math.inf
        for label, prior, features in models:
            score = math.log(prior)
            for feature, value in zip(features, row):
                score += feature.log_density(value)
            if score > best_score:
                best_label, best_score = label, score
        answers.append(best_label)
    return answers
