import numpy as np


class GaussianNB:
    def fit(self, X, y):
        self.classes = np.unique(y)
        self.mean = np.array([X[y == c].mean(axis=0) for c in self.classes])
        self.var = np.array([X[y == c].var(axis=0) for c in self.classes]) + 1e-9
        self.prior = np.array([np.mean(y == c) for c in self.classes])
        return self

    def _likelihood(self, X, k):
        coefficient = 1 / np.sqrt(2 * np.pi * self.var[k])
        return coefficient * np.exp(-((X - self.mean[k]) ** 2) / (2 * self.var[k]))

    def predict_proba(self, X):
        """Return one row of class probabilities for each sample."""
        probs = np.zeros((len(X), len(self.classes)))
        for k in range(len(self.classes)):
            probs[:, k] = self.prior[k] * np.prod(self._likelihood(X, k), axis=1)
        probs /= np.sum(probs, axis=1, keepdims=True) + 1e-300
        return probs

    def predict(self, X):
        return self.classes[np.argmax(self.predict_proba(X), axis=1)]

    def feature_densities(self, X):
        return self._likelihood(X, 0)
