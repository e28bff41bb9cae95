import numpy as np

class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        self.uniq = np.unique(y_train)
        self.mean = np.zeros((len(self.uniq), x_train.shape[1]))
        self.variance = self.mean
        for i in range(len(self.uniq)):
            sel = x_train[y_train == self.uniq[i]]
            self.mean[i] = sel.mean(axis=0)
            self.variance[i] = sel.var(axis=0) + 1e-8
        return self.mean, self.variance

    def get_priors(self, y_train):
        self.prior = np.unique(y_train, return_counts=True)[1] / len(y_train)
        return self.prior

    def gaussian_density(self, class_idx, x):
        var = self.variance[class_idx]
        return -np.log(np.sqrt(2 * np.pi * var)) - np.square(x - self.mean[class_idx]) / (2 * var)

    def get_prediction(self, x):
        ll = np.array([self.gaussian_density(i, x).sum() for i in range(len(self.uniq))])
        return self.uniq[(ll + np.log(self.prior)).argmax()]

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
