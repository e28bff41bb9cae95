import numpy as np


class GaussianNaiveBayes:
    def __init__(self, smoothing=1e-9):
        self.smoothing = smoothing

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        parts = [X[y == c] for c in self.classes_]
        self.theta_ = np.stack([part.mean(axis=0) for part in parts])
        self.sigma_ = np.stack([part.std(axis=0) for part in parts]) + self.smoothing
        self.priors_ = np.array([len(part) for part in parts]) / len(X)
        return self

    def _joint(self, row):
        z = (row - self.theta_) / self.sigma_
        logs = -(z**2) / 2 - np.log(self.sigma_ * np.sqrt(2 * np.pi))
        return logs.sum(axis=1) + np.log(self.priors_)

    def predict(self, X):
        picks = [np.argmax(self._joint(row)) for row in X]
        return self.classes_[picks]
