import numpy as np


class GaussianNB:
    """Minimal GaussianNB. y holds integer-encoded labels."""

    def fit(self, X, y):
        counts = np.bincount(y)
        onehot = np.eye(len(counts))[y]
        self.log_prior = np.log(counts / len(y))
        self.mean = onehot.T.dot(X) / counts[:, None]
        self.var = onehot.T.dot((X - self.mean[y]) ** 2) / counts[:, None] + 1e-9
        return self

    def predict_log_proba(self, X):
        jll = self.log_prior - 0.5 * np.sum(
            np.log(2 * np.pi * self.var) + (X[:, None] - self.mean) ** 2 / self.var, axis=-1)
        return jll - np.logaddexp.reduce(jll, axis=1, keepdims=True)

    def predict_proba(self, X):
        return np.exp(self.predict_log_proba(X))

    def predict(self, X):
        return self.predict_log_proba(X).argmax(axis=1)
