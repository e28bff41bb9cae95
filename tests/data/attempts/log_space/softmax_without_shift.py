import numpy as np


class GaussianNB:
    def fit(self, X, y):
        self.classes = np.unique(y)
        self.mean = np.array([X[y == c].mean(axis=0) for c in self.classes])
        self.var = np.array([X[y == c].var(axis=0) for c in self.classes]) + 1e-9
        self.prior = np.array([np.mean(y == c) for c in self.classes])

    def predict_proba(self, X):
        terms = np.log(2 * np.pi * self.var) + (X[:, None] - self.mean) ** 2 / self.var
        log_joint = np.log(self.prior) - 0.5 * terms.sum(axis=2)
        joint = np.exp(log_joint)
        return joint / joint.sum(axis=1)[:, None]

    def predict(self, X):
        return self.classes[self.predict_proba(X).argmax(axis=1)]
