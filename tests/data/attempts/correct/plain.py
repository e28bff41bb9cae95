import math


class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        """Step 1: set self.classes (sorted), self.mean and self.variance (class by feature)."""
        # implement this
        self.classes = sorted(set(y_train))
        self.mean, self.variance = [], []
        for c in self.classes:
            rows = [row for row, y in zip(x_train, y_train) if y == c]
            means, variances = [], []
            for j in range(len(rows[0])):
                values = [row[j] for row in rows]
                m = sum(values) / len(values)
                means.append(m)
                variances.append(sum((v - m) ** 2 for v in values) / len(values) + 1e-9)
            self.mean.append(means)
            self.variance.append(variances)
        return self.mean, self.variance

    def get_priors(self, y_train):
        """Step 2: set self.prior, one value per class."""
        # implement this
        self.prior = [y_train.count(c) / len(y_train) for c in self.classes]
        return self.prior

    def gaussian_density(self, class_idx, x):
        """Step 3: return one value per feature of the row x, for class number class_idx."""
        # implement this
        out = []
        for value, m, v in zip(x, self.mean[class_idx], self.variance[class_idx]):
            out.append(-0.5 * math.log(2 * math.pi * v) - (value - m) ** 2 / (2 * v))
        return out

    def get_prediction(self, x):
        """Step 4: return the label of the most probable class for the row x."""
        # implement this
        scores = []
        for i in range(len(self.classes)):
            logs = self.gaussian_density(i, x)
            scores.append(math.log(self.prior[i]) + sum(logs))
        return self.classes[scores.index(max(scores))]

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
