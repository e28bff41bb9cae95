"""Baselines with the signature of `solution`. They add no input validation of their own."""

# The benchmarks that do not call these libraries must run without them.
__lazy_modules__ = ["river", "sklearn.naive_bayes"]

import math

from river import naive_bayes
from sklearn.naive_bayes import GaussianNB

type Matrix = list[list[float]]


class _LoopClassifier:
    """The four steps of the skeleton, implemented with loops and the math module."""

    def get_descriptives(self, x_train: Matrix, y_train: list[int]) -> None:
        groups: dict[int, Matrix] = {}
        for row, label in zip(x_train, y_train):
            groups.setdefault(label, []).append(row)
        self.classes = sorted(groups)
        self.mean: Matrix = []
        self.variance: Matrix = []
        for label in self.classes:
            means, variances = [], []
            for column in zip(*groups[label]):
                mean = sum(column) / len(column)
                means.append(mean)
                variances.append(sum((value - mean) ** 2 for value in column) / len(column) + 1e-9)
            self.mean.append(means)
            self.variance.append(variances)

    def get_priors(self, y_train: list[int]) -> None:
        self.prior = [y_train.count(label) / len(y_train) for label in self.classes]

    def gaussian_density(self, class_idx: int, x: list[float]) -> list[float]:
        log_densities = []
        for value, mean, var in zip(x, self.mean[class_idx], self.variance[class_idx]):
            log_densities.append(
                -0.5 * math.log(2 * math.pi * var) - (value - mean) ** 2 / (2 * var)
            )
        return log_densities

    def get_prediction(self, x: list[float]) -> int:
        scores = [math.log(p) + sum(self.gaussian_density(i, x)) for i, p in enumerate(self.prior)]
        return self.classes[scores.index(max(scores))]


def predict_with_loops(x_train: Matrix, y_train: list[int], x_test: Matrix) -> list[int]:
    """Return the labels that a pure Python implementation predicts for `x_test`."""
    model = _LoopClassifier()
    model.get_descriptives(x_train, y_train)
    model.get_priors(y_train)
    return [model.get_prediction(x) for x in x_test]


def predict_with_river(x_train: Matrix, y_train: list[int], x_test: Matrix) -> list[int]:
    """Return the labels that river's online classifier predicts for `x_test`."""
    model = naive_bayes.GaussianNB()
    for row, label in zip(x_train, y_train):
        model.learn_one(dict(enumerate(row)), label)
    return [model.predict_one(dict(enumerate(row))) for row in x_test]


def predict_with_scikit_learn(x_train: Matrix, y_train: list[int], x_test: Matrix) -> list[int]:
    """Return the labels that scikit-learn predicts for `x_test`."""
    labels: list[int] = GaussianNB().fit(x_train, y_train).predict(x_test).tolist()
    return labels
