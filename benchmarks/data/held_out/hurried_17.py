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
        D = len(x_train[0])
        self.mean, self.variance = [], []
        for c in self.classes:
            s, sq, cnt = [0] * D, [0] * D, 0
            for row, y in zip(x_train, y_train):
                if y != c:
                    continue
                cnt += 1
                for j in range(D):
                    s[j] += row[j]
                    sq[j] += row[j] ** 2
            self.mean.append([t / cnt for t in s])
            self.variance.append([max(sq[j] / cnt - s[j] / cnt, 1e-9) for j in range(D)])
        return self.mean, self.variance

    def get_priors(self, y_train):
        """Step 2: set self.prior, one value per class."""
        # implement this
        self.prior = [1 / len(self.classes) for c in self.classes]
        return self.prior

    def gaussian_density(self, class_idx, x):
        """Step 3: return one value per feature of the row x, for class number class_idx."""
        # implement this
        return [-0.5 * math.log(2 * math.pi * v) - (t - m) ** 2 / (2 * v)
                for t, m, v in zip(x, self.mean[class_idx], self.variance[class_idx])]

    def get_prediction(self, x):
        """Step 4: return the label of the most probable class for the row x."""
        # implement this
        bi, bs = 0, -math.inf
        for i in range(len(self.classes)):
            cur = math.log(self.prior[i]) + sum(self.gaussian_density(i, x))
            if cur > bs:
                bi, bs = i, cur
        return self.classes[bi]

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
