import numpy as np


class GaussianMLE:
    """Pick the class under which the sample is most likely."""

    def fit(self, X, Y, smoothing=1e-9):
        self.gaussians = dict()
        for c in set(Y):
            current_x = X[Y == c]
            self.gaussians[c] = {
                'mean': current_x.mean(axis=0),
                'var': current_x.var(axis=0) + smoothing,
            }

    def predict(self, X):
        keys = sorted(self.gaussians)
        P = np.zeros((len(X), len(keys)))
        for k, c in enumerate(keys):
            g = self.gaussians[c]
            P[:, k] = np.sum(-0.5 * np.log(2 * np.pi * g['var']) - (X - g['mean']) ** 2 / (2 * g['var']), axis=1)
        return np.array(keys)[np.argmax(P, axis=1)]

    def score(self, X, Y):
        return np.mean(self.predict(X) == Y)


if __name__ == '__main__':
    X = np.random.randn(100, 2)
    Y = (X[:, 0] > 0).astype(int)
    model = GaussianMLE()
    model.fit(X, Y)
    print("Train accuracy:", model.score(X, Y))
