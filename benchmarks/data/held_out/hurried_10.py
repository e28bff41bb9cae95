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
        groups = [[r for r, y in zip(x_train, y_train) if y == c] for c in self.classes]
        self.mean = [[sum(f) / len(g) for f in zip(*g)] for g in groups]
        self.variance = [
            [sum((a - m) ** 2 for a in f) / len(g) + 1e-9 for f, m in zip(zip(*g), ms)]
            for g, ms in zip(groups, self.mean)
        ]
        return self.mean, self.variance

    def get_priors(self, y_train):
        """Step 2: set self.prior, one value per class."""
        # implement this
        N = len(y_train)
        self.prior = [y_train.count(c) / N for c in self.classes]
        return self.prior

    def gaussian_density(self, class_idx, x):
        """Step 3: return one value per feature of the row x, for class number class_idx."""
        # implement this
        r = []
        for i, a in enumerate(x):
            v = self.variance[class_idx][i]
            r.append(-math.log(2 * math.pi * v) / 2 - (a - self.mean[class_idx][i]) ** 2 / (2 * v))
        return r

    def get_prediction(self, x):
        """Step 4: return the label of the most probable class for the row x."""
        # implement this
        cands = {}
        for k, c in enumerate(self.classes):
            s = math.log(self.prior[k])
            for term in self.gaussian_density(k, x):
                s = term
            cands[c] = s
        return max(cands, key=lambda c: cands[c])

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
