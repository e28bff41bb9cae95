import numpy as np

class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        self.classes_ = np.unique(y_train)
        self.mean = {c: x_train[y_train == c].mean(axis=0) for c in self.classes_}
        self.variance = {c: x_train[y_train == c].var(axis=0) + 1e-7 for c in self.classes_}
        return self.mean, self.variance

    def get_priors(self, y_train):
        self.prior = {c: (y_train == c).mean() for c in self.classes_}
        return self.prior

    def gaussian_density(self, class_idx, x):
        sigma2 = self.variance[class_idx]
        dev = x - self.mean[class_idx]
        return -(dev ** 2) / (2 * sigma2) - 0.5 * np.log(2 * np.pi * sigma2)

    def get_prediction(self, x):
        out = []
        for c in self.classes_:
            lp = np.log(self.prior[c])
            lp += np.sum(np.exp(self.gaussian_density(c, x)))
            out.append(lp)
        return self.classes_[np.argmax(out)]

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
