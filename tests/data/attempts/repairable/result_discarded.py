import numpy as np

class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        self.names = np.unique(y_train)
        self.mean = []
        self.variance = []
        for name in self.names:
            part = x_train[np.where(y_train == name)]
            self.mean.append(np.mean(part, axis=0))
            self.variance.append(np.var(part, axis=0) + 1e-9)
        return self.mean, self.variance

    def get_priors(self, y_train):
        self.prior = [np.count_nonzero(y_train == name) / y_train.size for name in self.names]
        return self.prior

    def gaussian_density(self, class_idx, x):
        a = np.log(1 / np.sqrt(2 * np.pi * self.variance[class_idx]))
        b = (x - self.mean[class_idx]) ** 2 / (2 * self.variance[class_idx])
        return a - b

    def get_prediction(self, x):
        scores = np.array([])
        for i in range(len(self.names)):
            value = np.log(self.prior[i]) + self.gaussian_density(i, x).sum()
            np.append(scores, value)
        return self.names[np.argmax(scores)]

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
