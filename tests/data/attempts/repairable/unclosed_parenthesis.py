import math
import numpy as np


class GaussianNB:
    """Naive Bayes with one Gaussian per class and feature."""

    def __init__(self, eps=1e-9):
        self.eps = eps

    def fit(self, X, y):
        X = np.asarray(X, dtype=float)
        y = np.asarray(y)
        self.classes = np.unique(y)
        self.means = np.zeros((len(self.classes), X.shape[1]))
        self.variances = np.zeros_like(self.means)
        self.log_priors = []
        for idx, cls in enumerate(self.classes):
            mask = y == cls
            members = X[mask]
            self.means[idx] = members.mean(axis=0)
            self.variances[idx] = members.var(axis=0) + self.eps
            self.log_priors.append(math.log(np.count_nonzero(y == cls) / len(y))
        return self

    def _joint(self, x, idx):
        var = self.variances[idx]
        norm = np.log(2 * math.pi * var)
        dist = (x - self.means[idx]) ** 2 / var
        return self.log_priors[idx] - 0.5 * np.sum(norm + dist)

    def predict(self, X):
        out = []
        for x in np.asarray(X, dtype=float):
            joint = [self._joint(x, i) for i in range(len(self.classes))]
            out.append(int(self.classes[np.argmax(joint)]))
        return out


def solution(x_train, y_train, x_test):
    model = GaussianNB().fit(x_train, y_train)
    return model.predict(x_test)
