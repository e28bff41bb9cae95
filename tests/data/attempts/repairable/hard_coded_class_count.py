import numpy as np

class NB:
    def fit(self, X, y):
        self.mean = np.zeros((2, X.shape[1]))
        self.var = np.zeros((2, X.shape[1]))
        self.prior = np.zeros(2)
        for c in range(2):
            rows = X[y == c]
            self.mean[c] = rows.mean(axis=0)
            self.var[c] = rows.var(axis=0) + 1e-9
            self.prior[c] = len(rows) / len(X)

    def predict(self, X):
        ll = -0.5 * np.log(2 * np.pi * self.var) - (X[:, None] - self.mean) ** 2 / (2 * self.var)
        return np.argmax(ll.sum(axis=2) + np.log(self.prior), axis=1)
