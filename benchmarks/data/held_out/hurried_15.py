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
        self.mean = np.array([x_train[y_train == label].mean(axis=0) for label in self.classes])
        self.variance = np.array([x_train[y_train == label].std(axis=0) ** 2 for label in self.classes]) + 1e-9
        return self.mean, self.variance

    def get_priors(self, y_train):
        """Step 2: set self.prior, one value per class."""
        # implement this
        self.prior = np.array([np.average(y_train == label) for label in self.classes])
        return self.prior

    def gaussian_density(self, class_idx, x):
        """Step 3: return one value per feature of the row x, for class number class_idx."""
        # implement this
        v = self.variance[class_idx]
        # return np.exp(-(x - self.mean[class_idx])**2 / (2*v)) / np.sqrt(2*np.pi*v)
        return -(x - self.mean[class_idx])**2 / (2*v) - 0.5*np.log(2*np.pi*v)

    def get_prediction(self, x):
        """Step 4: return the label of the most probable class for the row x."""
        # implement this
        posts = []
        for i in range(len(self.classes)):
            g = self.gaussian_density(i, x)
            # print(i, g)
            posts.append(np.log(self.prior[i]) + np.log(g).sum())
        return int(self.classes[np.argmax(posts)])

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
