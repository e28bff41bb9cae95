import math


class GaussianNB:
    """Gaussian naive Bayes classifier in pure Python."""

    params = {}

    def fit(self, X, y):
        for label in sorted(set(y)):
            rows = [r for r, t in zip(X, y) if t == label]
            stats = []
            for col in zip(*rows):
                mu = sum(col) / len(col)
                stats.append((mu, sum((v - mu) ** 2 for v in col) / len(col) + 1e-9))
            self.params[label] = (len(rows) / len(X), stats)
        return self

    def score_class(self, row, label):
        prior, stats = self.params[label]
        total = math.log(prior)
        for v, (mu, var) in zip(row, stats):
            total -= 0.5 * (math.log(2 * math.pi * var) + (v - mu) ** 2 / var)
        return total

    def predict(self, X):
        return [max(self.params, key=lambda c: self.score_class(r, c)) for r in X]


def solution(x_train, y_train, x_test):
    return GaussianNB().fit(x_train, y_train).predict(x_test)
