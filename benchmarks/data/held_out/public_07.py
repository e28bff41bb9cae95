import numpy as np


class Classifier:
    def __init__(self, eps=1e-9):
        self.eps = eps

    def fit(self, X, y):
        self.classes = np.unique(y)
        groups = [X[y == c] for c in self.classes]
        self.means = [g.mean(0) for g in groups]
        self.vars = [g.var(0) + self.eps for g in groups]
        self.priors = [len(g) / len(X) for g in groups]

    def compute_density(self, i, X):
        numerator = np.exp(-(X - self.means[i]) ** 2 / 2 * self.vars[i])
        return numerator / np.sqrt(2 * np.pi * self.vars[i])

    def predict(self, X):
        scores = []
        for i, prior in enumerate(self.priors):
            scores.append(np.log(prior) + np.log(self.compute_density(i, X)).sum(1))
        return self.classes[np.argmax(scores, axis=0)]


def solution(x_train, y_train, x_test):
    clf = Classifier()
    clf.fit(np.array(x_train), np.array(y_train))
    return clf.predict(np.array(x_test)).tolist()
