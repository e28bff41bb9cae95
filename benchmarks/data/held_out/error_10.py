import numpy as np

class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        self.labels = np.array(sorted(set(y_train)))
        # one row per class, 1 where the sample belongs to it
        member = (self.labels[:, None] == y_train).astype(float)
        sizes = member.sum(axis=1)
        self.mean = member @ x_train / sizes
        centred = x_train - member.T @ self.mean
        self.variance = member @ centred ** 2 / sizes[:, None] + 1e-9
        return self.mean, self.variance

    def get_priors(self, y_train):
        self.prior = []
        for label in self.labels:
            self.prior.append(list(y_train).count(label) / len(y_train))
        return self.prior

    def gaussian_density(self, class_idx, x):
        m = self.mean[class_idx]
        v = self.variance[class_idx]
        top = np.exp(-(x - m) ** 2 / (2 * v))
        bottom = np.sqrt(2 * np.pi * v)
        return top / bottom

    def get_prediction(self, x):
        scores = []
        for k in range(len(self.labels)):
            s = np.log(self.gaussian_density(k, x)).sum()
            s += np.log(self.prior[k])
            scores.append(s)
        return self.labels[np.argmax(scores)]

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
