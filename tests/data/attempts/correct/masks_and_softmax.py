import numpy as np


class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        """Step 1: set self.classes (sorted), self.mean and self.variance (class by feature)."""
        # implement this
        self.classes, self.counts = np.unique(y_train, return_counts=True)
        means, spreads = [], []
        for c in self.classes:
            mask = y_train == c
            means.append(np.mean(x_train[mask], axis=0))
            spreads.append(np.var(x_train[mask], axis=0))
        self.mean = np.array(means)
        self.variance = np.clip(np.array(spreads), 1e-9, None)
        return self.mean, self.variance

    def get_priors(self, y_train):
        """Step 2: set self.prior, one value per class."""
        # implement this
        self.prior = self.counts / np.sum(self.counts)
        return self.prior

    def gaussian_density(self, class_idx, x):
        """Step 3: return one value per feature of the row x, for class number class_idx."""
        # implement this
        var = self.variance[class_idx]
        quadratic = (x - self.mean[class_idx]) ** 2 / var
        return -(quadratic + np.log(2 * np.pi * var)) / 2

    def get_prediction(self, x):
        """Step 4: return the label of the most probable class for the row x."""
        # implement this
        logits = []
        for i, prior in enumerate(self.prior):
            logits.append(self.gaussian_density(i, x).sum() + np.log(prior))
        logits = np.array(logits)
        weights = np.exp(logits - logits.max())
        return int(self.classes[np.argmax(weights / weights.sum())])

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
