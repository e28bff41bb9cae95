import numpy as np

class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        self.mean = {}
        self.variance = {}
        for c in set(y_train.tolist()):
            rows = x_train[y_train == c]
            self.mean[c] = np.mean(rows, axis=0)
            self.variance[c] = np.var(rows, axis=0, ddof=1) + 1e-9
        return self.mean, self.variance

    def get_priors(self, y_train):
        self.prior = {}
        for c in y_train.tolist():
            self.prior[c] = self.prior[c] + 1 / len(y_train)
        return self.prior

    def gaussian_density(self, class_idx, x):
        # log pdf summed over features
        mu, s2 = self.mean[class_idx], self.variance[class_idx]
        total = 0.0
        for j in range(len(x)):
            total += 0.5 * np.log(2 * np.pi * s2[j])
            total -= (x[j] - mu[j]) ** 2 / (2 * s2[j])
        return total

    def get_prediction(self, x):
        winner = None
        top = -np.inf
        for c in sorted(self.prior):
            s = np.log(self.prior[c]) + self.gaussian_density(c, x)
            if s > top:
                top = s
                winner = c
        return winner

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
