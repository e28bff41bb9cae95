import numpy as np

class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        self.ids, inverse = np.unique(y_train, return_inverse=True)
        self.mean, self.variance = [], []
        for idx in range(self.ids.size):
            samples = x_train[inverse == idx, :]
            n = samples.shape[0]
            avg = samples.sum(axis=0) / n
            sq_dev = (samples - avg) ** 2
            self.mean.append(avg)
            self.variance.append(sq_dev.sum(axis=0) / n + 1e-9)
        return self.mean, self.variance

    def get_priors(self, y_train):
        freq = [list(y_train).count(label) for label in self.ids]
        self.prior = np.array(freq) / len(y_train))
        return self.prior

    def gaussian_density(self, class_idx, x):
        var = self.variance[class_idx]
        delta = x - self.mean[class_idx]
        log_norm = np.log(2 * np.pi * var)
        return -0.5 * np.sum(log_norm + delta ** 2 / var)

    def get_prediction(self, x):
        log_like = [self.gaussian_density(idx, x) for idx in range(self.ids.size)]
        joint = np.array(log_like) + np.log(self.prior)
        best_idx = np.argmax(joint)
        return self.ids[best_idx].item()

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
