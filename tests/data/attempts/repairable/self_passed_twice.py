import numpy as np

class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        self.groups = np.unique(y_train)
        self.mean = dict()
        self.variance = dict()
        for g in self.groups:
            self.mean[g] = np.mean(x_train[y_train == g], 0)
            self.variance[g] = np.var(x_train[y_train == g], 0) + 1e-9
        return self.mean, self.variance

    def get_priors(self, y_train):
        self.prior = dict()
        for g in self.groups:
            self.prior[g] = np.sum(y_train == g) / y_train.shape[0]
        return self.prior

    def gaussian_density(self, class_idx, x):
        first = -0.5 * np.log(2 * np.pi * self.variance[class_idx])
        second = -0.5 * np.power(x - self.mean[class_idx], 2) / self.variance[class_idx]
        return first + second

    def get_prediction(self, x):
        lst = []
        for g in self.groups:
            dens = self.gaussian_density(self, g, x)
            lst.append(np.log(self.prior[g]) + dens.sum())
        return self.groups[np.argmax(lst)]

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
