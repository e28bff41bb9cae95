import numpy as np


class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        """Step 1: set self.classes (sorted), self.mean and self.variance (class by feature)."""
        # implement this
        self.mean = {}
        self.variance = {}
        for label in np.unique(y_train).tolist():
            rows = x_train[np.flatnonzero(y_train == label)]
            self.mean[label] = np.average(rows, axis=0)
            self.variance[label] = np.std(rows, axis=0) ** 2 + 1e-9
        return self.mean, self.variance

    def get_priors(self, y_train):
        """Step 2: set self.prior, one value per class."""
        # implement this
        self.prior = {}
        for label in self.mean:
            self.prior[label] = float(np.sum(y_train == label)) / len(y_train)
        return self.prior

    def gaussian_density(self, class_idx, x):
        """Step 3: return one value per feature of the row x, for class number class_idx."""
        # implement this
        z = (x - self.mean[class_idx]) / np.sqrt(self.variance[class_idx])
        return -0.5 * (z * z + np.log(self.variance[class_idx]) + np.log(2 * np.pi))

    def get_prediction(self, x):
        """Step 4: return the label of the most probable class for the row x."""
        # implement this
        posterior = {
            label: np.log(share) + self.gaussian_density(label, x).sum()
            for label, share in self.prior.items()
        }
        return max(posterior, key=posterior.get)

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
