import math
import numpy as np


class NaiveBayes():
    """Classifier that assumes independent, normally distributed features."""

    def fit(self, X, y):
        self.X, self.y = X, y
        self.classes = np.unique(y)
        self.parameters = []
        for c in self.classes:
            rows_of_c = X[np.where(y == c)]
            self.parameters.append([{"mean": col.mean(), "var": col.var()} for col in rows_of_c.T])

    def _likelihood(self, mean, var, x):
        """How well x fits a normal curve with this mean and variance."""
        eps = 1e-9  # guards the divisions
        coeff = 1.0 / math.sqrt(2.0 * math.pi * var + eps)
        power = -(math.pow(x - mean, 2) / (2 * var + eps))
        return coeff * math.exp(power)

    def _prior(self, c):
        """Share of the training samples that belong to c."""
        return np.mean(self.y == c)

    def _classify(self, sample):
        """Bayes' rule; P(X) is the same for all classes and is left out."""
        posteriors = []
        for i, c in enumerate(self.classes):
            posterior = self._prior(c)
            for value, p in zip(sample, self.parameters[i]):
                posterior *= self._likelihood(p["mean"], p["var"], value)
            posteriors.append(posterior)
        return int(self.classes[np.argmax(posteriors)])

    def predict(self, X):
        return [self._classify(sample) for sample in X]


def solution(x_train, y_train, x_test):
    model = NaiveBayes()
    model.fit(np.array(x_train), np.array(y_train))
    return model.predict(x_test)
