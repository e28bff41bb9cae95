
import numpy as np

class Model:
    def fit(self, X, y):
        self.labels = np.unique(y)
        self.mu = np.array([X[y == c].mean(0) for c in self.labels])
        self.s2 = np.array([X[y == c].var(0) for c in self.labels])
        self.p = np.sort(np.unique(y, return_counts=True)[1])[::-1] / len(y)

    def predict(self, X):
        d = np.exp(-(X[:, None] - self.mu) ** 2 / (2 * self.s2 + 1e-4))
        d /= np.sqrt(2 * np.pi * self.s2 + 1e-4)
        return self.labels[(np.log(self.p) + np.log(d + 1e-6).sum(2)).argmax(1)]
