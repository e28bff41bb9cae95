import numpy as np


class GNB:
    def __init__(self, priors=None, eps=1e-9):
        self.priors = priors
        self.eps = eps

    def fit(self, X, y):
        self.classes, y_idx = np.unique(y, return_inverse=True)
        onehot = np.eye(len(self.classes))[y_idx]          # (n, k)
        counts = onehot.sum(axis=0)                        # (k,)

        self.mu = onehot.T @ X / counts[:, None]           # (k, d)
        resid = X - self.mu[y_idx]
        self.sigma2 = onehot.T @ resid ** 2 / counts[:, None] + self.eps

        if self.priors is None:
            self.priors = np.ones(len(counts)) / len(counts)
        return self

    def predict_log_joint(self, X):
        delta = X[:, np.newaxis, :] - self.mu[np.newaxis]  # (m, k, d)
        log_px = -0.5 * (np.log(2 * np.pi * self.sigma2) + delta ** 2 / self.sigma2)
        return log_px.sum(axis=-1) + np.log(self.priors)

    def predict_proba(self, X):
        log_joint = self.predict_log_joint(X)
        joint = np.exp(log_joint)
        return joint / joint.sum(axis=1, keepdims=True)

    def predict(self, X):
        return self.classes[self.predict_proba(X).argmax(axis=1)]


def solution(x_train, y_train, x_test):
    X = np.array(x_train, dtype=float)
    y = np.array(y_train)
    model = GNB().fit(X, y)
    labels = model.predict(np.array(x_test, dtype=float))
    return labels.tolist()
