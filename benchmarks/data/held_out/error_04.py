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
        self.mean = []
        self.variance = []
        for target in self.classes:
            members = [row for row, y in zip(x_train, y_train) if y == target]
            size = len(members)
            centre = [sum(col) / size for col in zip(*members)]
            spread = [sum((r[i] - centre[i]) ** 2 for r in members) / size + 1e-9 for i in range(len(centre))]
            self.mean.append(centre)
             self.variance.append(spread)
        return self.mean, self.variance

    def get_priors(self, y_train):
        """Step 2: set self.prior, one value per class."""
        # implement this
        self.prior = [y_train.count(target) / len(y_train) for target in self.classes]
        return self.prior

    def gaussian_density(self, class_idx, x):
        """Step 3: return one value per feature of the row x, for class number class_idx."""
        # implement this
        pairs = zip(self.mean[class_idx], self.variance[class_idx])
        return [-0.5 * (math.log(2 * math.pi * v) + (a - m) ** 2 / v) for a, (m, v) in zip(x, pairs)]

    def get_prediction(self, x):
        """Step 4: return the label of the most probable class for the row x."""
        # implement this
        table = {}
        for i, target in enumerate(self.classes):
            table[target] = math.fsum(self.gaussian_density(i, x)) + math.log(self.prior[i])
        return max(table, key=table.get)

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
