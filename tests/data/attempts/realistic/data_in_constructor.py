
import numpy as np

class NB:
    def __init__(self, X, y):
        self.k, self.eps = len(np.unique(y)), 1e-6

    def fit(self, X, y):
        self.params = {}
        for c in range(self.k):
            own = X[y == c]
            self.params[str(c)] = own.mean(0), own.var(0) + self.eps, len(own) / len(X)

    def predict(self, X):
        table = np.zeros((len(X), self.k))
        for c in range(self.k):
            mu, s2, p = self.params[str(c)]
            const = -0.5 * np.log(2 * np.pi * s2).sum()
            table[:, c] = const - 0.5 * np.sum(np.power(X - mu, 2) / (2 * s2), 1) + np.log(p)
        return np.argmax(table, 1)
