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
        self.mean, self.variance = [], []
        for label in self.classes:
            columns = list(zip(*[x for x, y in zip(x_train, y_train) if y == label]))
            means = [sum(c) / len(c) for c in columns]
            self.mean.append(means)
            self.variance.append([sum((e - means[j]) ** 2 for e in c) / len(c) + 1e-9 for j, c in enumerate(columns)])
        return self.mean, self.variance

    def get_priors(self, y_train):
        """Step 2: set self.prior, one value per class."""
        # implement this
        self.prior = []
        for label in self.classes:
            self.prior.append(len([y for y in y_train if y == label]) / len(y_train))
        return self.prior

    def gaussian_density(self, class_idx, x):
        """Step 3: return one value per feature of the row x, for class number class_idx."""
        # implement this
        ans = []
        for e, m, v in zip(x, self.mean[class_idx], self.variance[class_idx]):
            ans.append(-0.5 * math.log(2 * math.pi * v) - 0.5 * (e - m) ** 2 / v)
        return ans

    def get_prediction(self, x):
        """Step 4: return the label of the most probable class for the row x."""
        # implement this
        best_score = float('-inf')
        best_class = None
        for i, label in enumerate(self.classes):
            score = sum(self.gaussian_density(i, x)) + math.log(self.prior[i])
            if score > best_score:
                best_class = label
        return best_class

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
