import numpy as np


class BayesModel:
    def train(self, X, y):
        self.labels = np.unique(y)
        self.prior = np.bincount(y) / len(y)
        self.mu = [X[y == c].mean(axis=0) for c in self.labels]
        self.s2 = [X[y == c].var(axis=0) + 1e-9 for c in self.labels]

    def predict(self, X):
        out = np.empty((len(X), len(self.labels)))
        for i in range(len(self.labels)):
            const = -np.sum(np.log(2 * np.pi * self.s2[i]))
            quad = -0.5 * np.sum((X - self.mu[i]) ** 2 / self.s2[i], axis=1)
            out[:, i] = np.log(self.prior[i]) + const + quad
        return self.labels[out.argmax(axis=1)]

    def score(self, X, y):
        """Mean accuracy on X and y."""
        return float((self.predict(X) == y).mean())


def solution(x_train, y_train, x_test):
    model = BayesModel()
    model.train(np.array(x_train), np.array(y_train))
    return model.predict(np.array(x_test)).tolist()
