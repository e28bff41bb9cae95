# The skeleton is built from this text, so its docstrings stay as learners know them.
# ruff: noqa: D401
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


class NaiveBayesClassifier:
    def get_descriptives(self, x_train: Array, y_train: Array) -> tuple[Array, Array]:
        """Step 1: set self.classes (sorted), self.mean and self.variance (one row per class)."""
        # implement this
        self.classes = np.unique(y_train)
        groups = [x_train[y_train == label] for label in self.classes]
        self.mean = np.array([rows.mean(axis=0) for rows in groups])
        # The density divides by the variance, so it must never be 0.
        self.variance = np.array([rows.var(axis=0) for rows in groups]) + 1e-9
        return self.mean, self.variance

    def get_priors(self, y_train: Array) -> Array:
        """Step 2: set self.prior, one value per class."""
        # implement this
        _, counts = np.unique(y_train, return_counts=True)
        self.prior = counts / len(y_train)
        return self.prior

    def gaussian_density(self, class_idx: int, x: Array) -> Array:
        """Step 3: return the log density of each feature of x, for the class at class_idx."""
        # implement this
        mean, var = np.array(self.mean[class_idx]), np.array(self.variance[class_idx])
        # Use logs, because the density of an outlier underflows to 0.
        return -0.5 * np.log(2 * np.pi * var) - (x - mean) ** 2 / (2 * var)

    def get_prediction(self, x: Array) -> int:
        """Step 4: return the label of the most probable class for the row x."""
        # implement this
        scores = [np.log(p) + np.sum(self.gaussian_density(i, x)) for i, p in enumerate(self.prior)]
        # Some platforms require a Python int, not a NumPy integer.
        return int(self.classes[np.argmax(scores)])

    def fit(self, x_train: Array, y_train: Array) -> None:
        self.get_descriptives(x_train, y_train)
        self.get_priors(y_train)

    def predict(self, x_test: Array) -> list[int]:
        return [self.get_prediction(x) for x in x_test]


def solution(x_train: Array, y_train: Array, x_test: Array) -> list[int]:
    """The most probable label for each row of x_test."""
    x_train = np.array(x_train)
    y_train = np.array(y_train)
    x_test = np.array(x_test)
    model = NaiveBayesClassifier()
    model.fit(x_train, y_train)
    return model.predict(x_test)
