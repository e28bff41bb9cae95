import math

import numpy as np


class NaiveBayes:
    """Gaussian naive Bayes."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> None:
        self.classes = np.unique(y)
        self.priors = {c: np.mean(y == c) for c in self.classes}
        self.means = {c: X[y == c].mean(axis=0) for c in self.classes}
        self.variances = {c: X[y == c].var(axis=0) + 1e-9 for c in self.classes}

    def gaussian(self, x: float, mean: float, var: float) -> float:
        a = 1 / math.sqrt(2 * math.pi * var)
        b = math.exp(-((x - mean) ** 2) / (2 * var))
        return a * b

    def likelihood(self, row: np.ndarray, c: int) -> float:
        """Return P(row | c), the product of the feature densities."""
        result: float = 1.0
        for j in range(len(row)):
            result *= self.gaussian(row[j], self.means[c][j], self.variances[c][j])
        return result

    def posteriors(self, row: np.ndarray) -> dict:
        numerators = dict(self.priors)
        for c in numerators:
            numerators[c] *= self.likelihood(row, c)
        denominator = sum(numerators[c] for c in self.classes)
        return {c: numerators[c] / denominator for c in self.classes}

    def predict(self, X: np.ndarray) -> list:
        return [max(self.posteriors(row).items(), key=lambda pair: pair[1])[0] for row in X]
