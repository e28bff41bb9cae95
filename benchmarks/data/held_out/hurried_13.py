import numpy as np

class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        self.classes = sorted(set(y_train))
        groups = [x_train[y_train == c] for c in self.classes]
        self.mean = np.array([g.mean(0) for g in groups])
        self.variance = np.array([g.var(0) for g in groups]) + 1e-9
        return self.mean, self.variance

    def get_priors(self, y_train):
        self.prior = [np.mean(y_train == c) for c in self.classes]
        return self.prior

    def gaussian_density(self, class_idx, x):
        sd = self.variance[class_idx]
        z = (x - self.mean[class_idx]) / sd
        return -z * z / 2 - np.log(sd * np.sqrt(2 * np.pi))

    def get_prediction(self, x):
        scores = np.log(self.prior)
        for i in range(len(scores)):
            scores[i] = self.gaussian_density(i, x).sum()
        return self.classes[scores.argmax()]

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
