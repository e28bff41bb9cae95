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
        stats = [(x_train[y_train == c].mean(0), x_train[y_train == c].var(0)) for c in self.classes]
        self.mean = np.array([s[0] for s in stats])
        self.variance = np.array([s[1] for s in stats]) + 1e-9
        return self.mean, self.variance

    def get_priors(self, y_train):
        """Step 2: set self.prior, one value per class."""
        # implement this
        counts = np.array([(y_train == c).sum() for c in self.classes])
        self.prior = counts / counts.sum()
        return self.prior

    def gaussian_density(self, class_idx, x):
        """Step 3: return one value per feature of the row x, for class number class_idx."""
        # implement this
        var = self.variance[class_idx]
        dist = (x - self.mean[class_idx]) ** 2
        return -0.5 * (dist / var + np.log(var) + np.log(2 * np.pi))

    def get_prediction(self, x):
        """Step 4: return the label of the most probable class for the row x."""
        # implement this
        best_label = None
        best_val = float("-inf")
        for i, label in self.classes:
            val = np.log(self.prior[i]) + np.sum(self.gaussian_density(i, x))
            if val > best_val:
                best_val = val
                best_label = label
        return int(best_label)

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
