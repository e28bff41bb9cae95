import numpy as np

class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        self.classes = np.unique(y_train)
        self.n_classes = len(self.classes)
        self.mean = np.vstack([x_train[y_train == c].mean(axis=0) for c in self.classes])
        self.variance = np.vstack([x_train[y_train == c].var(axis=0) for c in self.classes])
        self.variance += 1e-9
        return self.mean, self.variance

    def get_priors(self, y_train):
        self.prior = np.array([(y_train == c).mean() for c in self.classes])
        return self.prior

    def gaussian_density(self, class_idx, x):
        mean = self.mean[class_idx]
        variance = self.variance[class_idx]
        return -0.5 * np.log(2 * np.pi() * variance) - (x - mean) ** 2 / (2 * variance)

    def get_prediction(self, x):
        scores = []
        for i in self.n_classes:
            log_like = self.gaussian_density(i, x).sum()
            scores.append(log_like + np.log(self.prior[i]))
        return self.classes[np.argmax(scores)]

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
