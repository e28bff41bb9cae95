import numpy as np

class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        self.y = y_train
        self.unique = np.unique(y_train)
        self.mean = [x_train[self.y == u].mean(axis=0) for u in self.unique]
        self.variance = [x_train[self.y == u].var(axis=0) + 1e-9 for u in self.unique]
        return self.mean, self.variance

    def get_priors(self, y_train):
        self.prior = [(y_train == u).sum() / len(y_train) for u in self.unique]
        return self.prior

    def gaussian_density(self, class_idx, x):
        m = self.mean[class_idx]
        s = self.variance[class_idx] ** 0.5
        return -np.log(s) - 0.5 * np.log(2 * np.pi) - 0.5 * ((x - m) / s) ** 2

    def get_prediction(self, x):
        conf = []
        for i in range(len(self.unique)):
            conf.append(self.gaussian_density(i, x).sum() + np.log(self.prior[i]))
        return self.y[np.argmax(conf)]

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
