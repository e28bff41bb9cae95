import numpy as np
import math

class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        self.class_list = sorted(set(y_train))
        self.mean, self.variance = [], []
        for cls in self.class_list:
            members = []
            for i in range(len(y_train)):
                if y_train[i] == cls:
                    members.append(x_train[i])
            self.mean.append(np.mean(members, axis=0))
            self.variance.append(np.var(members, axis=0) + 1e-8)
        return self.mean, self.variance

    def get_priors(self, y_train):
         n_samples = len(y_train)
        self.prior = [np.count_nonzero(y_train == cls) / n_samples for cls in self.class_list]
        return self.prior

    def gaussian_density(self, class_idx, x):
        logs = []
        for j in range(len(x)):
            mean = self.mean[class_idx][j]
            var = self.variance[class_idx][j]
            exponent = -((x[j] - mean) ** 2) / (2 * var)
            logs.append(exponent - math.log(math.sqrt(2 * math.pi * var)))
        return logs

    def get_prediction(self, x):
        results = []
        for idx in range(len(self.class_list)):
            likelihood = sum(self.gaussian_density(idx, x))
            results.append(math.log(self.prior[idx]) + likelihood)
        return self.class_list[results.index(max(results))]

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
