import numpy as np

class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        self.lbls = np.unique(y_train)
        self.mean, self.variance = {}, {}
        for l in self.lbls:
            X = x_train[y_train == l]
            self.mean[l] = X.mean(axis=1)
            self.variance[l] = X.var(axis=1) + 1e-9
        return self.mean, self.variance

    def get_priors(self, y_train):
        N = len(y_train)
        self.prior = {l: (y_train == l).sum() / N for l in self.lbls}
        return self.prior

    def gaussian_density(self, class_idx, x):
        M, V = self.mean[class_idx], self.variance[class_idx]
        return -(x - M) ** 2 / (2 * V) - np.log(2 * np.pi * V) / 2

    def get_prediction(self, x):
        P = [np.log(self.prior[l]) + self.gaussian_density(l, x).sum() for l in self.lbls]
        return self.lbls[np.argmax(P)]

    def fit(self, x_train, y_train):
        self.get_descriptives(x_train, y_train)
        self.get_priors(y_train)

    def predict(self, x_test):
        return [self.get_prediction(x) for x in x_test]

def solution(x_train, y_train, x_test):
    x_train = np.array(x_train)
    y_train = np.array(y_train)
    x_test = np.array(x_test)
    model = NaiveBayesClassifier()
    model.fit(x_train, y_train)
    return model.predict(x_test)
