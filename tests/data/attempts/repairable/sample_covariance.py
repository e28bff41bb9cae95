import numpy as np


class Bayes:
    # Lab 4, exercise 2
    def fit(self, X, y):
        self.C = np.unique(y)
        self.mu, self.cov, self.pw = [], [], []
        for c in self.C:
            Xc = X[y == c]
            self.mu.append(Xc.mean(axis=0))
            # naive: keep only the diagonal of the covariance matrix
            self.cov.append(np.diag(np.atleast_2d(np.cov(Xc.T))))
            self.pw.append(len(Xc) / len(X))

    def discriminant(self, x, k):
        d = x - self.mu[k]
        return -0.5 * np.dot(d / self.cov[k], d) - 0.5 * np.log(self.cov[k]).sum() + np.log(self.pw[k])

    def predict(self, X):
        y = np.zeros(len(X), dtype=int)
        for n in range(len(X)):
            y[n] = self.C[np.argmax([self.discriminant(X[n], k) for k in range(len(self.C))])]
        return y
