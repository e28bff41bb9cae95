import numpy as np


class GaussianNB:
    def fit(self, X, y):
        self.classes = np.unique(y)
        self.mean = np.array([X[y == c].mean(axis=0) for c in self.classes])
        self.var = np.array([X[y == c].var(axis=0) for c in self.classes]) + 1e-9
        self.prior = np.array([np.mean(y == c) for c in self.classes])

    def predict(self, X):
        kernel = np.exp(-((X[:, None] - self.mean) ** 2) / (2 * self.var))
        self.joint = self.prior * (kernel / np.sqrt(2 * np.pi * self.var)).prod(axis=2)
        return self.classes[self.joint.argmax(axis=1)]

    def explain(self):
        return self.joint.mean(axis=0)
