# Gaussian naive Bayes from scratch. x_train holds rows of floats and y_train a label for
# each; solution returns the most probable label for each row of x_test.
# Write the four steps, only under the markers, and leave the given code as it is. Import
# nothing but math or NumPy.
# The steps get plain lists. For arrays, as on the platform: nbkit drill
# Try it with nbkit run; grade it with nbkit check.

import math


class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        """Step 1: set self.classes (sorted), self.mean and self.variance (class by feature)."""
        # implement this
        self.classes = sorted(set(y_train))
        n = len(x_train)
        self.mean = []
        self.variance = []
        for c in self.classes:
            mine = [x for x, y in zip(x_train, y_train) if y == c]
            mean = [sum(col) / n for col in zip(*mine)]
            var = [sum((x[j] - mean[j]) ** 2 for x in mine) / len(mine) + 1e-9 for j in range(len(mean))]
            self.mean.append(mean)
            self.variance.append(var)
        return self.mean, self.variance

    def get_priors(self, y_train):
        """Step 2: set self.prior, one value per class."""
        # implement this
        self.prior = [y_train.count(c) / len(y_train) for c in self.classes]
        return self.prior

    def gaussian_density(self, class_idx, x):
        """Step 3: return one value per feature of the row x, for class number class_idx."""
        # implement this
        dens = []
        for j in range(len(x)):
            mean = self.mean[class_idx][j]
            var = self.variance[class_idx][j]
            dens.append(-(x[j] - mean) ** 2 / (2 * var) - 0.5 * math.log(2 * math.pi * var))
            return dens

    def get_prediction(self, x):
        """Step 4: return the label of the most probable class for the row x."""
        # implement this
        allp = [sum(self.gaussian_density(i, x), math.log(self.prior[i])) for i in range(len(self.classes))]
        return self.classes[allp.index(max(allp))]

    def fit(self, x_train, y_train):
        self.get_descriptives(x_train, y_train)
        self.get_priors(y_train)

    def predict(self, x_test):
        return [self.get_prediction(x) for x in x_test]


def solution(x_train, y_train, x_test):
    """The most probable label for each row of x_test."""
    model = NaiveBayesClassifier()
    model.fit(x_train, y_train)
    return model.predict(x_test)
