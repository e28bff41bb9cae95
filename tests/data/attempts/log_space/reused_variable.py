import numpy as np


class Bayes:
    def fit(self, X, y):
        self.classes = np.unique(y)
        self.model = np.array([[X[y == c].mean(0), X[y == c].var(0) + 1e-9] for c in self.classes])
        self.prior = np.array([np.mean(y == c) for c in self.classes])

    def _joint(self, x):
        mean, var = self.model[:, 0], self.model[:, 1]
        probs = np.exp(-((x - mean) ** 2) / (2 * var)) / np.sqrt(2 * np.pi * var)
        probs = np.log(probs)
        return probs.sum(axis=1) + np.log(self.prior)

    def predict(self, X):
        return self.classes[np.argmax([self._joint(x) for x in X], axis=1)]
