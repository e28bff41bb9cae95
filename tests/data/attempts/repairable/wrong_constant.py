import numpy as np

class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        self.uniq = sorted(set(y_train))
        self.mean, self.variance = [], []
        for u in self.uniq:
            pts = [x for x, y in zip(x_train, y_train) if y == u]
            self.mean.append(np.mean(pts, axis=0))
            self.variance.append(np.var(pts, axis=0) + 1e-9)
        return self.mean, self.variance

    def get_priors(self, y_train):
        self.prior = [y_train.count(u) / len(y_train) for u in self.uniq]
        return self.prior

    def gaussian_density(self, class_idx, x):
        m, v = self.mean[class_idx], self.variance[class_idx]
        return 0.5 * np.log(2 * np.pi * v) - (x - m) ** 2 / (2 * v)

    def get_prediction(self, x):
        ll = [np.log(self.prior[i]) + sum(self.gaussian_density(i, x)) for i in range(len(self.uniq))]
        return self.uniq[ll.index(max(ll))]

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
