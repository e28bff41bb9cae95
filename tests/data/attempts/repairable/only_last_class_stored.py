import numpy as np


class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        self.ids = np.unique(y_train)
        for i in self.ids:
            own = x_train[y_train == i]
            self.mean = own.mean(axis=0)
            self.variance = own.var(axis=0) + 1e-9
        return self.mean, self.variance

    def get_priors(self, y_train):
        self.prior = [np.mean(y_train == i) for i in self.ids]
        return self.prior

    def gaussian_density(self, class_idx, x):
        v = self.variance[class_idx]
        return -np.log(2 * np.pi * v) / 2 - (x - self.mean[class_idx]) ** 2 / (2 * v)

    def get_prediction(self, x):
        logs = [np.log(p) + self.gaussian_density(k, x).sum() for k, p in enumerate(self.prior)]
        return int(self.ids[np.argmax(logs)])

    def fit(self, x_train, y_train):
        self.get_descriptives(x_train, y_train)
        self.get_priors(y_train)

    def predict(self, x_test):
        return [self.get_prediction(x) for x in x_test]


def solution(x_train, y_train, x_test):
    model = NaiveBayesClassifier()
    model.fit(np.array(x_train), np.array(y_train))
    return model.predict(np.array(x_test))
