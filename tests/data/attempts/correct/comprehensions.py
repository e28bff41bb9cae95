import math


class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        """Step 1: set self.classes (sorted), self.mean and self.variance (class by feature)."""
        # implement this
        self.classes = sorted(set(y_train))
        groups = [[x for x, y in zip(x_train, y_train) if y == c] for c in self.classes]
        self.mean = [[sum(col) / len(col) for col in zip(*g)] for g in groups]
        self.variance = [
            [sum((v - m) ** 2 for v in col) / len(g) + 1e-9 for col, m in zip(zip(*g), ms)]
            for g, ms in zip(groups, self.mean)
        ]
        return self.mean, self.variance

    def get_priors(self, y_train):
        """Step 2: set self.prior, one value per class."""
        # implement this
        self.prior = [sum(y == c for y in y_train) / len(y_train) for c in self.classes]
        return self.prior

    def gaussian_density(self, class_idx, x):
        """Step 3: return one value per feature of the row x, for class number class_idx."""
        # implement this
        return [
            math.log(1 / math.sqrt(2 * math.pi * v)) - (value - m) ** 2 / (2 * v)
            for value, m, v in zip(x, self.mean[class_idx], self.variance[class_idx])
        ]

    def get_prediction(self, x):
        """Step 4: return the label of the most probable class for the row x."""
        # implement this
        ranked = sorted(
            (sum(self.gaussian_density(i, x)) + math.log(self.prior[i]), c)
            for i, c in enumerate(self.classes)
        )
        return ranked[-1][1]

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
