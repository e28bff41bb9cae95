import numpy as np

class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        self.labels = np.unique(y_train)
        shape = (len(self.labels), x_train.shape[1])
        self.mean = np.zeros(shape)
        self.variance = np.zeros(shape)
        for k, lab in enumerate(self.labels):
            part = x_train[y_train == lab]
            self.mean[k] = part.mean(axis=0)
            self.variance[k] = part.var(axis=0) + 1e-9
        return self.mean, self.variance

    def get_priors(self, y_train):
        _, cnt = np.unique(y_train, return_counts=True)
        self.prior = cnt / cnt.sum()
        return self.prior

    def gaussian_density(self, class_idx, x):
        m = self.mean[class_idx]
        v = self.variance[class_idx]
        return -0.5 * np.log(2 * np.pi * v) - (x - m) ** 2 / 2 * v

    def get_prediction(self, x):
        post = []
        for k in range(len(self.labels)):
            ll = np.sum(self.gaussian_density(k, x))
            post.append(np.log(self.prior[k]) + ll)
        return int(self.labels[np.argmax(post)])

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
