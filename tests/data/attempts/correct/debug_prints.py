import numpy as np


class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        """Step 1: set self.classes (sorted), self.mean and self.variance (class by feature)."""
        # implement this
        self.classes = np.unique(y_train)
        self.mean = np.array([x_train[y_train == c].mean(axis=0) for c in self.classes])
        self.variance = np.array([x_train[y_train == c].var(axis=0) for c in self.classes]) + 1e-9
        return self.mean, self.variance

    def get_priors(self, y_train):
        """Step 2: set self.prior, one value per class."""
        # implement this
        self.prior = np.unique(y_train, return_counts=True)[1] / len(y_train)
        return self.prior

    def gaussian_density(self, class_idx, x):
        """Step 3: return one value per feature of the row x, for class number class_idx."""
        # implement this
        m, v = self.mean[class_idx], self.variance[class_idx]
        return -0.5 * np.log(2 * np.pi * v) - (x - m) ** 2 / (2 * v)

    def get_prediction(self, x):
        """Step 4: return the label of the most probable class for the row x."""
        # implement this
        logs = np.array([self.gaussian_density(i, x) for i in range(len(self.classes))])
        print('logs', logs, flush=True); return int(self.classes[np.argmax(np.log(self.prior) + logs.sum(axis=1))])

    def fit(self, x_train, y_train):
        self.get_descriptives(x_train, y_train)
        self.get_priors(y_train)

    def predict(self, x_test):
        return [self.get_prediction(x) for x in x_test]


def solution(x_train, y_train, x_test):
    """The most probable label for each row of x_test."""
    x_train = np.array(x_train)
    y_train = np.array(y_train)
    x_test = np.array(x_test)
    model = NaiveBayesClassifier()
    model.fit(x_train, y_train)
    return model.predict(x_test)
