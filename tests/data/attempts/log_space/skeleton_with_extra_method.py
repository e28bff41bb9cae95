import numpy as np


class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        self.classes = np.unique(y_train)
        self.mean = np.array([x_train[y_train == c].mean(axis=0) for c in self.classes])
        self.variance = np.array([x_train[y_train == c].var(axis=0) for c in self.classes]) + 1e-9
        return self.mean, self.variance

    def get_priors(self, y_train):
        self.prior = np.array([np.mean(y_train == c) for c in self.classes])
        return self.prior

    def gaussian_density(self, class_idx, x):
        mean, var = self.mean[class_idx], self.variance[class_idx]
        return np.exp(-((x - mean) ** 2) / (2 * var)) / np.sqrt(2 * np.pi * var)

    def get_prediction(self, x):
        posteriors = []
        for i in range(len(self.classes)):
            posteriors.append(self.prior[i] * np.prod(self.gaussian_density(i, x)))
        print(f"posteriors: {posteriors}")
        return int(self.classes[np.argmax(posteriors)])

    def likelihood(self, class_idx, x):
        return self.gaussian_density(class_idx, x).prod()

    def fit(self, x_train, y_train):
        self.get_descriptives(x_train, y_train)
        self.get_priors(y_train)

    def predict(self, x_test):
        return [self.get_prediction(x) for x in x_test]


def solution(x_train, y_train, x_test):
    model = NaiveBayesClassifier()
    model.fit(np.array(x_train), np.array(y_train))
    return model.predict(np.array(x_test))
