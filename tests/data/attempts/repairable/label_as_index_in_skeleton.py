import numpy as np

class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        self.classes = np.unique(y_train)
        means, variances = [], []
        for c in self.classes:
            means.append(x_train[y_train == c].mean(axis=0))
            variances.append(x_train[y_train == c].var(axis=0))
        self.mean = np.array(means)
        self.variance = np.array(variances) + 1e-9
        return self.mean, self.variance

    def get_priors(self, y_train):
        self.prior = np.unique(y_train, return_counts=True)[1] / y_train.shape[0]
        return self.prior

    def gaussian_density(self, class_idx, x):
        mean = self.mean[class_idx]
        var = self.variance[class_idx]
        return -0.5 * np.log(2 * np.pi * var) - ((x - mean) ** 2) / (2 * var)

    def get_prediction(self, x):
        posts = []
        for i, c in enumerate(self.classes):
            like = self.gaussian_density(c, x).sum()
            posts.append(like + np.log(self.prior[i]))
        return self.classes[np.argmax(posts)]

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
