import numpy as np

class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        buckets = {}
        for features, label in zip(x_train, y_train):
            buckets.setdefault(int(label), []).append(features)
        self.mean, self.variance = {}, {}
        for label, rows in buckets:
            self.mean[label] = np.mean(rows, axis=0)
            self.variance[label] = np.var(rows, axis=0) + 1e-9
        return self.mean, self.variance

    def get_priors(self, y_train):
        self.prior = {label: np.mean(y_train == label) for label in sorted(self.mean)}
        return self.prior

    def gaussian_density(self, class_idx, x):
        var = self.variance[class_idx]
        return -0.5 * (np.log(2 * np.pi * var) + (x - self.mean[class_idx]) ** 2 / var)

    def get_prediction(self, x):
        scores = {}
        for label in self.prior:
            scores[label] = np.log(self.prior[label]) + self.gaussian_density(label, x).sum()
        return max(scores)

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
