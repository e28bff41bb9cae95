import numpy as np

class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        # implement this
        self.classes = sorted(set(y_train))
        groups = [x_train[y_train == k] for k in self.classes]
        self.mean = [g.mean(axis=0) for g in groups]
        self.variance = [g.var(axis=0) + 1e-9 for g in groups]
        return self.mean, self.variance

    def get_priors(self, y_train):
        # implement this
        prior = [np.sum(y_train == k) / y_train.size for k in self.classes]
        return self.prior

    def gaussian_density(self, class_idx, x):
        # implement this
        mean = self.mean[class_idx]
        var = self.variance[class_idx]
        return -((x - mean) ** 2) / (2 * var) - np.log(2 * np.pi * var) / 2

    def get_prediction(self, x):
        # implement this
        vals = []
        for n, k in enumerate(self.classes):
            vals.append(np.log(self.prior[n]) + np.sum(self.gaussian_density(x, n)))
        return self.classes[np.argmax(vals)]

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
