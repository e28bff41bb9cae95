import numpy as np

TINY = 1e-300


class GaussianNB:
    def fit(self, X, y):
        self.classes = np.unique(y)
        self.groups = [X[y == c] for c in self.classes]
        self.n = len(X)

    def predict(self, X):
        scores = []
        for group in self.groups:
            mean, var = group.mean(axis=0), group.var(axis=0) + 1e-9
            pdf = np.exp(-0.5 * (X - mean) ** 2 / var) / np.sqrt(2 * np.pi * var)
            log_pdf = np.log(np.maximum(pdf, TINY))
            scores.append(log_pdf.sum(axis=1) + np.log(len(group) / self.n))
        return self.classes[np.argmax(scores, axis=0)]
