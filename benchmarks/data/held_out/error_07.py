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
        for c in self.classes:
            self.mean.append([])
            self.variance.append([])
            for f in range(len(x_train[0])):
                values = [x_train[r][f] for r in range(len(x_train)) if y_train[r] == c]
                mu = sum(values) / len(values)
                self.mean[-1].append(mu)
                self.variance[-1].append(1e-9 + sum((t - mu) ** 2 for t in values) / len(values))
        return self.mean, self.variance

    def get_priors(self, y_train):
        """Step 2: set self.prior, one value per class."""
        # implement this
        counts = {}
        for y in y_train:
            counts[y] = counts.get(y, 0) + 1
        self.prior = [counts[c] / len(y_train) for c in self.classes]
        return self.prior

    def gaussian_density(self, class_idx, x):
        """Step 3: return one value per feature of the row x, for class number class_idx."""
        # implement this
        logs = []
        for f in range(len(x)):
            mu, var = self.mean[class_idx][f], self.variance[class_idx][f]
            logs.append(-0.5 * math.log(2 * math.pi * var) - (x[f] - mu) ** 2 / (2 * var))
        return logs

    def get_prediction(self, x):
        """Step 4: return the label of the most probable class for the row x."""
        # implement this
        scored = []
        for i, c in enumerate(self.classes):
            scored.append((math.ln(self.prior[i]) + sum(self.gaussian_density(i, x)), c))
        return max(scored)[1]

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
