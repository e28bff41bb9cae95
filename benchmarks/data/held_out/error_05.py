# Gaussian naive Bayes from scratch. x_train holds rows of floats and y_train a label for
# each; solution returns the most probable label for each row of x_test.
# Write the four steps, only under the markers, and leave the given code as it is. Import
# nothing but math or NumPy.
# As on the platform, the steps get NumPy arrays, and math is not imported for you.
# Try it with nbkit run; grade it with nbkit check.

import numpy as np


class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        """Step 1: set self.classes (sorted), self.mean and self.variance (class by feature)."""
        # implement this
        self.classes = np.unique(y_train)
        m, v = [], []
        for c in self.classes:
            idx = np.where(y_train == c)[0]
            m.append(x_train[idx].mean(axis=0))
            v.append(x_train[idx].var(axis=0))
        self.mean = np.asarray(m)
        self.variance = np.maximum(v, 1e-9)
        return self.mean, self.variance

    def get_priors(self, y_train):
        """Step 2: set self.prior, one value per class."""
        # implement this
        labels, freq = np.unique(y_train, return_count=True)
        self.prior = freq / np.sum(freq)
        return self.prior

    def gaussian_density(self, class_idx, x):
        """Step 3: return one value per feature of the row x, for class number class_idx."""
        # implement this
        sd = np.sqrt(self.variance[class_idx])
        z = (x - self.mean[class_idx]) / sd
        return -z ** 2 / 2 - np.log(sd * np.sqrt(2 * np.pi))

    def get_prediction(self, x):
        """Step 4: return the label of the most probable class for the row x."""
        # implement this
        vals = [np.log(p) + self.gaussian_density(i, x).sum() for i, p in enumerate(self.prior)]
        return int(self.classes[np.argmax(vals)])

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
