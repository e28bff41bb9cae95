import numpy as np

class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        self.classes = np.unique(y_train)
        self.mean = [x_train[y_train == c].mean(axis=0) for c in self.classes]
        self.variance = [x_train[y_train == c].var(axis=0) + 1e-9 for c in self.classes]
        return self.mean, self.variance

    def get_priors(self, y_train):
        tally = {}
        for y in y_train:
            if y not in tally:
                tally[y] = 0
            tally[y] += 1
        self.prior = [t / len(y_train) for t in tally.values()]
        return self.prior

    def gaussian_density(self, class_idx, x):
        gap = x - self.mean[class_idx]
        var = self.variance[class_idx]
        return np.log((2 * np.pi * var) ** -0.5) - gap ** 2 / (2 * var)

    def get_prediction(self, x):
        options = []
        for i, prior in enumerate(self.prior):
            options.append(np.log(prior) + np.sum(self.gaussian_density(i, x)))
        return self.classes[np.argmax(options)]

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
