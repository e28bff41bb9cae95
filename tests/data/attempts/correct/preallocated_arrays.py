import numpy as np


class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        """Step 1: set self.classes (sorted), self.mean and self.variance (class by feature)."""
        # implement this
        self.labels = np.unique(y_train)
        n_classes, n_features = len(self.labels), x_train.shape[1]
        self.mean = np.zeros((n_classes, n_features))
        self.variance = np.zeros((n_classes, n_features))
        for row, label in enumerate(self.labels):
            block = x_train[y_train == label]
            self.mean[row, :] = block.sum(axis=0) / block.shape[0]
            centred = block - self.mean[row]
            self.variance[row, :] = (centred * centred).mean(axis=0) + 1e-8
        return self.mean, self.variance

    def get_priors(self, y_train):
        """Step 2: set self.prior, one value per class."""
        # implement this
        sizes = np.array([np.count_nonzero(y_train == label) for label in self.labels])
        self.prior = sizes / y_train.size
        return self.prior

    def gaussian_density(self, class_idx, x):
        """Step 3: return one value per feature of the row x, for class number class_idx."""
        # implement this
        mu = self.mean[class_idx]
        sigma2 = self.variance[class_idx]
        log_norm = np.log(2.0 * np.pi * sigma2) / 2
        return -log_norm - np.square(x - mu) / (2.0 * sigma2)

    def get_prediction(self, x):
        """Step 4: return the label of the most probable class for the row x."""
        # implement this
        totals = np.log(self.prior)
        for k in range(len(self.labels)):
            totals[k] += np.sum(self.gaussian_density(k, x))
        return int(self.labels[totals.argmax()])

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
