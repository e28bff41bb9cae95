import numpy as np

class Bayes:
    def __int__(self):
        self.stats = {}

    def fit(self, rows, labels):
        for label in set(labels):
            mat = np.array([r for r, l in zip(rows, labels) if l == label])
            self.stats[label] = (mat.mean(axis=0), mat.var(axis=0) + 1e-9, len(mat) / len(rows))

    def score(self, label, row):
        mean, var, prior = self.stats[label]
        return np.log(prior) - np.sum(np.log(2 * np.pi * var) + (row - mean) ** 2 / (2 * var))

    def predict(self, rows):
        return [max(self.stats, key=lambda l: self.score(l, r)) for r in rows]

def solution(x_train, y_train, x_test):
    b = Bayes()
    b.fit(x_train, y_train)
    return b.predict(np.array(x_test))
