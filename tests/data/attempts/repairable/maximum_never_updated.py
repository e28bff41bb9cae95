import numpy as np

class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        self.mean, self.variance = {}, {}
        for t in sorted(set(y_train.tolist())):
            samples = x_train[y_train == t]
            self.mean[t] = samples.mean(axis=0)
            self.variance[t] = np.mean((samples - self.mean[t]) ** 2, axis=0) + 1e-9
        return self.mean, self.variance

    def get_priors(self, y_train):
        self.prior = {t: float(np.mean(y_train == t)) for t in self.mean}
        return self.prior

    def gaussian_density(self, class_idx, x):
        var = self.variance[class_idx]
        diff = x - self.mean[class_idx]
        return -0.5 * np.log(2 * np.pi * var) - diff * diff / (2 * var)

    def get_prediction(self, x):
        max_score = -np.inf
        prediction = None
        for t in self.prior:
            score = np.log(self.prior[t]) + self.gaussian_density(t, x).sum()
            if score > max_score:
                prediction = t
        return prediction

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
