import numpy as np

class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        self.classes = set(y_train)
        self.mean = []
        self.variance = []
        for cl in self.classes:
            members = x_train[y_train == cl]
            self.mean.append(members.mean(axis=0))
            self.variance.append(x_train.var(axis=0) + 1e-9)
        return self.mean, self.variance

    def get_priors(self, y_train):
        self.prior = [sum(y_train == cl) / len(y_train) for cl in self.classes]
        return self.prior

    def gaussian_density(self, class_idx, x):
        sig2 = self.variance[class_idx]
        err = x - self.mean[class_idx]
        return -0.5 * np.log(2 * np.pi * sig2) - err ** 2 / (2 * sig2)

    def get_prediction(self, x):
        vals = []
        for n, p in enumerate(self.prior):
            vals.append(np.log(p) + self.gaussian_density(n, x).sum())
        return self.classes[int(np.argmax(vals))]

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
