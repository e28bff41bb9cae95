import numpy as np

class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        self.ids = np.unique(y_train)
        self.mean = {i: x_train[y_train == i].mean(axis = 0) for i in self.ids}
        self.variance = {i: x_train[y_train == i].var(axis = 0) + 1e-9 for i in self.ids}
        return self.mean, self.variance

    def get_priors(self, y_train):
        self.prior = {i: np.sum(y_train == i) // len(y_train) for i in self.ids}
        return self.prior

    def gaussian_density(self, class_idx, x):
        s = self.variance[class_idx]
        return - (x - self.mean[class_idx]) ** 2 / (2 * s) - np.log(2 * np.pi * s) / 2

    def get_prediction(self, x):
        ranking = []
        for i in self.ids:
            ranking.append(np.log(self.prior[i]) + np.mean(self.gaussian_density(i, x)))
        return self.ids[np.argmax(ranking)]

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
