import math


class Gaussian:
    def __init__(self, samples):
        self.mu = sum(samples) / len(samples)
        squares = sum((s - self.mu) ** 2 for s in samples)
        self.sigma = math.sqrt(squares) / len(samples)
        if self.sigma < 1e-5:
            self.sigma = 1.0

    def log_prob(self, x):
        z = (x - self.mu) / self.sigma
        return -0.5 * z * z - math.log(self.sigma) - 0.5 * math.log(2 * math.pi)

    def __repr__(self):
        return f"N({self.mu:.3f}, {self.sigma:.3f})"


class ClassModel:
    def __init__(self, label, rows, total):
        self.label = label
        self.log_prior = math.log(len(rows) / total)
        self.features = [Gaussian(col) for col in zip(*rows)]

    def log_joint(self, row):
        return self.log_prior + sum(g.log_prob(x) for g, x in zip(self.features, row))


class Classifier:
    def fit(self, rows, labels):
        self.models = []
        for label in sorted(set(labels)):
            own = [row for row, l in zip(rows, labels) if l == label]
            self.models.append(ClassModel(label, own, len(rows)))

    def predict(self, rows):
        return [max(self.models, key=lambda m: m.log_joint(row)).label for row in rows]


def solution(x_train, y_train, x_test):
    classifier = Classifier()
    classifier.fit(x_train, y_train)
    return classifier.predict(x_test)
