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
        self.classes = list(set(y_train)).sort()
        self.mean = []
        self.variance = []
        for cl in self.classes:
            feats = list(zip(*(p for p, q in zip(x_train, y_train) if q == cl)))
            self.mean.append([sum(f) / len(f) for f in feats])
            self.variance.append([sum((u - m) ** 2 for u in f) / len(f) + 1e-9 for f, m in zip(feats, self.mean[-1])])
        return self.mean, self.variance

    def get_priors(self, y_train):
        """Step 2: set self.prior, one value per class."""
        # implement this
        self.prior = [sum(q == cl for q in y_train) / len(y_train) for cl in self.classes]
        return self.prior

    def gaussian_density(self, class_idx, x):
        """Step 3: return one value per feature of the row x, for class number class_idx."""
        # implement this
        def logpdf(u, m, v):
            return -(u - m) ** 2 / (2 * v) - math.log(2 * math.pi * v) / 2

        return list(map(logpdf, x, self.mean[class_idx], self.variance[class_idx]))

    def get_prediction(self, x):
        """Step 4: return the label of the most probable class for the row x."""
        # implement this
        ps = [math.log(p) + sum(self.gaussian_density(i, x)) for i, p in enumerate(self.prior)]
        return self.classes[ps.index(max(ps))]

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
