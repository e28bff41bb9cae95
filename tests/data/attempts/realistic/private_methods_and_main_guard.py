
import numpy as np

class NaiveBayes:
    def fit(self, X, y):
        self._labels = np.unique(y)
        self._mu, self._s2 = np.zeros((2, len(self._labels), X.shape[1]))
        self._share = np.zeros(len(self._labels))
        for i, label in enumerate(self._labels):
            own = X[y == label]
            self._mu[i], self._s2[i], self._share[i] = own.mean(0), own.var(0), len(own) / len(X)

    def predict(self, X):
        return np.array([self._one(x) for x in X])

    def _one(self, x):
        found = [np.log(p) + np.log(self._bell(i, x)).sum() for i, p in enumerate(self._share)]
        return self._labels[np.argmax(found)]

    def _bell(self, i, x):
        top = np.exp(-((x - self._mu[i]) ** 2) / (2 * self._s2[i]))
        return top / np.sqrt(2 * np.pi * self._s2[i])

if __name__ == "__main__":
    from sklearn import datasets
