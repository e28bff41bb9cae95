import numpy as np


class NaiveBayes:
    def fit(self, X, y):
        self._classes = np.unique(y)
        shape = (len(self._classes), X.shape[1])
        self._mean = np.zeros(shape)
        self._var = np.zeros(shape)
        self._priors = np.zeros(shape[0])
        for idx, c in enumerate(self._classes):
            X_c = X[y == c]
            self._mean[idx] = X_c.mean(axis=0)
            self._var[idx] = X_c.var(axis=0) + 1e-9
            self._priors[idx] = len(X_c) / len(X)

    def _predict_row(self, x):
        # log posterior of each class
        log_pdf = -0.5 * np.log(2 * np.pi * self._var) - (x - self._mean) ** 2 / (2 * self._var)
        posteriors = np.log(self._priors) + log_pdf.sum(axis=1)
        return int(np.argmax(posteriors))

    def predict(self, X):
        return [self._predict_row(x) for x in X]


def solution(x_train, y_train, x_test):
    nb = NaiveBayes()
    nb.fit(np.array(x_train), np.array(y_train))
    return nb.predict(np.array(x_test))
