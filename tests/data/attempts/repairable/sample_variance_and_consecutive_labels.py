import numpy as np


class BaseModel:
    def fit(self, X, y):
        raise NotImplementedError

    def predict(self, X):
        raise NotImplementedError


class GaussianNaiveBayes(BaseModel):
    MIN_VAR = 1e-3

    def fit(self, X, y):
        X, y = np.atleast_2d(X).astype(float), np.ravel(y)
        if len(X) != len(y):
            raise ValueError("X and y differ in length")

        self.targets = np.unique(y)
        self.prior = np.bincount(y) / len(y)
        self.avg, self.var = [], []
        for target in self.targets:
            chunk = X[y == target]
            spread = np.nan_to_num(chunk.var(axis=0, ddof=1))
            self.avg.append(chunk.mean(axis=0))
            self.var.append(np.maximum(spread, self.MIN_VAR))
        return self

    def _score_row(self, row):
        scores = np.zeros(len(self.targets))
        for i in range(len(self.targets)):
            gauss = np.log(2 * np.pi * self.var[i]) + (row - self.avg[i]) ** 2 / self.var[i]
            scores[i] = np.log(self.prior[i]) - gauss.sum() / 2
        return scores

    def predict(self, X):
        scores = np.apply_along_axis(self._score_row, 1, np.atleast_2d(X))
        return self.targets.take(scores.argmax(axis=1))


def solution(x_train, y_train, x_test):
    estimator = GaussianNaiveBayes().fit(x_train, y_train)
    return estimator.predict(x_test).tolist()
