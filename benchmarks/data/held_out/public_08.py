import numpy as np


class GNB:
    """Estimator with a scikit-learn style interface."""

    def fit(self, X, y):
        X, y = np.asarray(X), np.asarray(y)
        self.classes_ = np.unique(y)
        self.theta_ = np.stack([X[y == c].mean(axis=0) for c in self.classes_])
        self.var_ = np.stack([X[y == c].var(axis=0, ddof=1) for c in self.classes_])
        self.var_ += 1e-9
        return self

    def _joint_log_likelihood(self, X):
        diff = np.asarray(X)[:, None, :] - self.theta_
        return -0.5 * (np.log(2 * np.pi * self.var_) + diff ** 2 / self.var_).sum(axis=2)

    def predict_proba(self, X):
        jll = self._joint_log_likelihood(X)
        p = np.exp(jll - jll.max(axis=1, keepdims=True))
        return p / p.sum(axis=1, keepdims=True)

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def solution(x_train, y_train, x_test):
    return GNB().fit(x_train, y_train).predict(x_test).tolist()
