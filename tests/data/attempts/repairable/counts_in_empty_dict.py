import numpy as np

class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        self.mean = dict()
        self.variance = dict()
        for key in set(y_train.tolist()):
            sel = x_train[y_train == key]
            self.mean[key] = sel.mean(axis=0)
            self.variance[key] = sel.var(axis=0) + 1e-9
        return self.mean, self.variance

    def get_priors(self, y_train):
        self.prior = dict()
        for key in y_train.tolist():
            self.prior[key] += 1 / len(y_train)
        return self.prior

    def gaussian_density(self, class_idx, x):
        m = self.mean[class_idx]
        v = self.variance[class_idx]
        return -0.5 * np.log(2 * np.pi * v) + (x - m) ** 2 / (2 * v)

    def get_prediction(self, x):
        ranked = []
        for key, p in self.prior:
            ranked.append((np.log(p) + self.gaussian_density(key, x).sum(), key))
        return max(ranked)[1]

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
