import numpy as np


class GaussianBayes:
    def __init__(self):
        self.gaussians = {}
        self.priors = {}

    def fit(self, X, Y):
        for c in np.unique(Y).tolist():
            current_x = X[Y == c]
            mean = np.mean(current_x)
            var = np.var(current_x, axis=0)
            self.gaussians[c] = (mean, var)
            self.priors[c] = len(current_x) / len(Y)

    def predict_one(self, x):
        P = {}
        for c, (mean, var) in self.gaussians.items():
            P[c] = np.log(self.priors[c]) - 0.5 * np.sum(np.log(2 * np.pi * var) + (x - mean) ** 2 / var)
        return max(P, key=P.get)


def solution(x_train, y_train, x_test):
    model = GaussianBayes()
    model.fit(np.array(x_train), np.array(y_train))
    return [model.predict_one(x) for x in np.array(x_test)]
