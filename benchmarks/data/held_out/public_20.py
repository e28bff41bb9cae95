import numpy as np


class NaiveBayesClassifier:
    def __init__(self, alpha=1.0):
        self.alpha = alpha

    def fit(self, X, y):
        self.classes, inverse = np.unique(y, return_inverse=True)
        one_hot = np.eye(len(self.classes))[inverse]
        counts = one_hot.sum(axis=0)
        self.log_prior = np.log(counts / len(y))
        self.mean = one_hot.T @ X / counts[:, None]
        residual = X - self.mean[inverse]
        self.var = one_hot.T @ residual ** 2 / counts[:, None] + self.alpha
        return self

    def predict(self, X):
        # negative log likelihood per sample and class
        z = (X[:, None] - self.mean) ** 2 / self.var
        nll = 0.5 * (z + np.log(2 * np.pi * self.var)).sum(axis=-1)
        return self.classes[np.argmin(nll + self.log_prior, axis=1)]


def solution(x_train, y_train, x_test):
    clf = NaiveBayesClassifier().fit(np.array(x_train), np.array(y_train))
    return clf.predict(np.array(x_test)).tolist()
