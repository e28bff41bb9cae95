"""The formulas of Gaussian naive Bayes as named functions.

Every function accepts NumPy scalars and arrays of any real dtype. It converts them to Python floats
or float64 first, because arithmetic in a small dtype such as uint8 or float16 overflows.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from solution import (
    Label,
    NaiveBayesClassifier,
    Row,
    Table,
    compute_joint_log_likelihood,
    compute_log_densities,
    compute_score_difference,
    convert_to_list,
    fit_model,
    predict_label,
    validate_matrix,
    validate_row,
    validate_training_data,
)
from solution import log_gaussian as _log_gaussian
from solution import mean as _mean
from solution import priors as _priors
from solution import variance as _variance
from solution import variance_floor as _variance_floor

__all__ = [
    "accuracy",
    "bell_curve",
    "confusion_matrix",
    "fitted",
    "gaussian",
    "log_gaussian",
    "log_scores",
    "mean",
    "posteriors",
    "priors",
    "standard_deviation",
    "variance",
    "variance_floor",
]


def mean(values: Iterable[float]) -> float:
    """Return the arithmetic mean of `values`.

    >>> mean([1.0, 2.0, 6.0])
    3.0
    """
    return _mean(_convert_to_floats("values", values))


def variance(values: Iterable[float]) -> float:
    """Return the population variance of `values` (the divisor is n, or `ddof=0`).

    >>> round(variance([1.0, 2.0, 6.0]), 4)
    4.6667
    """
    return _variance(_convert_to_floats("values", values))


def standard_deviation(values: Iterable[float]) -> float:
    """Return the square root of the population variance of `values`.

    >>> round(standard_deviation([2, 4, 4, 4, 5, 5, 7, 9]), 12)
    2.0
    """
    return math.sqrt(variance(values))


def variance_floor(column: Iterable[float]) -> float:
    """Return the replacement for a zero variance, given the feature's `column` over all rows.

    It is 1e-6 times the variance of `column`, or 0 if `column` is constant except for rounding.

    >>> variance_floor([0.0, 2000.0])
    1.0
    """
    return _variance_floor(_convert_to_floats("column", column))


def priors(labels: Iterable[Label]) -> Row:
    """Return the relative frequency of each distinct value in `labels`, in sorted label order.

    >>> priors([7, 3, 7, 7])
    [0.25, 0.75]
    """
    return _priors(list(map(_convert_to_builtin, labels)))


def log_gaussian(x: float, mu: float, var: float) -> float:
    """Return the log density at `x` of the normal distribution with mean `mu` and variance `var`.

    >>> round(log_gaussian(5.0, 3.0, 4.0), 4)
    -2.1121
    """
    return _log_gaussian(
        _convert_to_float("x", x), _convert_to_float("mu", mu), _convert_to_float("var", var)
    )


def bell_curve(var: float) -> tuple[float, float]:
    """Return `(peak, scale)` such that `log_gaussian(x, mu, var)` is peak - ((x - mu) * scale)**2.

    A `var` of 0 marks an ignored feature, whose log density is 0 everywhere.

    >>> [round(value, 4) for value in bell_curve(2.0)]
    [-1.2655, 0.5]
    """
    var = _convert_to_float("var", var)
    if var == 0:
        return 0.0, 0.0
    return _log_gaussian(0.0, 0.0, var), 1 / math.sqrt(2 * var)


def gaussian(x: "float | list[float]", mean: float, std: float) -> "float | list[float]":
    """Return the density at `x` of the normal distribution with the given `mean` and `std`.

    The result is a number for a number, a list for a list, and an array for an array.

    >>> round(gaussian(0, 0, 1), 6)
    0.398942
    >>> [round(density, 6) for density in gaussian([-1, 1, 3], 1, 2)]
    [0.120985, 0.199471, 0.120985]
    """
    mean, std = _convert_to_float("mean", mean), _convert_to_float("std", std)
    if not 0 < std < math.inf:
        raise ValueError(f"The standard deviation must be finite and positive, got {std}.")
    if not math.isfinite(mean):
        raise ValueError(f"The mean must be finite, got {mean}.")

    def compute_density(value: float) -> float:
        z_score = (_convert_to_float("x", value) - mean) / std
        # Unlike math.exp, the power operator accepts an array.
        kernel: float = math.e ** (-0.5 * z_score * z_score)
        return kernel / (std * math.sqrt(2 * math.pi))

    if isinstance(x, (list, tuple, range)):
        return list(map(compute_density, x))
    return compute_density(x)


class ValidatingClassifier(NaiveBayesClassifier):
    """The skeleton's classifier with the input validation and numerical safeguards of `solution`.

    Attributes:
        classes: The sorted labels, of shape (class_count,).
        prior: The prior of each class, of shape (class_count,).
        mean: The means, of shape (class_count, feature_count).
        variance: The variances, of the same shape. An ignored feature has 0 in every class.
        feature_names: The column names of `x_train`, or an empty list if it had none.
    """

    def __init__(self) -> None:
        self.feature_names: list[str] = []

    def fit(self, x_train: Table, y_train: list[Label]) -> None:
        """Validate `x_train` and `y_train`, and estimate the parameters from them."""
        rows, labels, self.feature_names = validate_training_data(x_train, y_train)
        fit_model(self, rows, labels)

    def gaussian_density(self, class_idx: int, x: Row) -> Row:
        """Return the log density of each feature of the row `x` in the class at `class_idx`."""
        return compute_log_densities(self, class_idx, self._validate_row(x))

    def get_prediction(self, x: Row) -> Label:
        """Return the most probable label for the row `x`."""
        return predict_label(self, self._validate_row(x))

    def predict(self, x_test: Table) -> list[Label]:
        """Return the most probable label for each row of `x_test`."""
        rows = validate_matrix("x_test", x_test, len(self.mean[0]), self.feature_names)
        return [predict_label(self, x) for x in rows]

    def _validate_row(self, x: Row) -> Row:
        """Return the row `x` as floats, or raise ValueError if it does not fit the model."""
        return validate_row("x", x, len(self.mean[0]), self.feature_names)


def fitted(x_train: Table, y_train: list[Label]) -> ValidatingClassifier:
    """Return a classifier fitted to `x_train` and `y_train`, which are as for `solution`.

    >>> fitted([[1.0], [3.0], [7.0], [9.0]], [0, 0, 1, 1]).mean
    [[2.0], [8.0]]
    """
    model = ValidatingClassifier()
    model.fit(x_train, y_train)
    return model


def log_scores(model: ValidatingClassifier, x: Row) -> list[float]:
    """Return the joint log likelihood log(P(c) * p(x | c)) for each class c in `model.classes`.

    These are the scores that step 4 compares for the row `x`.

    >>> model = fitted([[1.0], [3.0], [7.0], [9.0]], [0, 0, 1, 1])
    >>> [round(score, 4) for score in log_scores(model, [4.0])]
    [-3.6121, -9.6121]
    """
    return compute_joint_log_likelihood(model, model._validate_row(x))


def posteriors(model: ValidatingClassifier, x: Row) -> list[float]:
    """Return the probability P(c | x) of each class c in `model.classes`, given the row `x`.

    >>> model = fitted([[1.0], [3.0], [7.0], [9.0]], [0, 0, 1, 1])
    >>> [round(probability, 4) for probability in posteriors(model, [4.0])]
    [0.9975, 0.0025]
    """
    row = model._validate_row(x)
    best_index = model.classes.index(predict_label(model, row))
    # As in log-sum-exp, subtracting the highest score keeps exp() in range.
    odds = [
        math.exp(min(compute_score_difference(model, row, i, best_index), 0.0))
        if score > -math.inf
        else 0.0
        for i, score in enumerate(compute_joint_log_likelihood(model, row))
    ]
    total = math.fsum(odds)
    return [value / total for value in odds]


def confusion_matrix(
    predicted: Sequence[Label], truth: Sequence[Label], labels: "Sequence[Label] | None" = None
) -> list[list[int]]:
    """Return counts with a row for each `predicted` label and a column for each label in `truth`.

    This is the transpose of scikit-learn's layout. `labels` gives the order of the rows and
    columns. None means all labels that occur, sorted.

    >>> confusion_matrix(predicted=[1, 1, 2], truth=[1, 2, 2])
    [[1, 1], [0, 1]]
    """
    if len(predicted) != len(truth):
        raise ValueError(
            f"predicted and truth must have the same length, got {len(predicted)} and {len(truth)}."
        )
    observed = set(map(_convert_to_builtin, {*predicted, *truth}))
    labels = sorted(observed) if labels is None else list(map(_convert_to_builtin, labels))
    indices = {label: i for i, label in enumerate(labels)}
    if len(indices) != len(labels) or not observed <= indices.keys():
        raise ValueError(f"labels must contain each of {sorted(observed)} once, got {labels}.")
    matrix = [[0] * len(labels) for _ in labels]
    for y_pred, y_true in zip(predicted, truth):
        matrix[indices[y_pred]][indices[y_true]] += 1
    return matrix


def accuracy(matrix: list[list[int]]) -> float:
    """Return the fraction of the counts in the confusion `matrix` that are on its diagonal.

    >>> accuracy([[2, 1], [0, 1]])
    0.75
    """
    rows = [_convert_to_floats("matrix", row) for row in convert_to_list("matrix", matrix)]
    total = sum(map(sum, rows))
    if not total:
        raise ValueError("matrix is empty or all zeros, so its accuracy is undefined.")
    return sum(row[i] for i, row in enumerate(rows)) / total


def _convert_to_builtin(value: Any) -> Any:
    """Return a NumPy scalar as the corresponding built-in value, and any other `value` as it is."""
    return value.item() if hasattr(value, "item") else value


def _convert_to_float(name: str, value: Any) -> float:
    """Return a real number as a Python float, or an array of real numbers as a float64 array.

    Raises:
        TypeError: `value`, called `name` in the message, is not real.
    """
    if type(value) in (float, int):
        return float(value)
    # float() and astype() would parse text and discard the imaginary part of a NumPy number.
    dtype_kind = getattr(getattr(value, "dtype", None), "kind", None)
    if isinstance(value, (str, bytes)) or dtype_kind in ("c", "S", "U", "T"):
        raise TypeError(f"{name} must contain only real numbers, got {value!r:.40}.")
    return value.astype(float) if getattr(value, "ndim", 0) else float(value)


def _convert_to_floats(name: str, values: Iterable[float]) -> Row:
    """Return `values` as a list of Python floats.

    Raises:
        ValueError: `values`, called `name` in the message, is empty.
    """
    floats = [_convert_to_float(name, value) for value in values]
    if not floats:
        raise ValueError(f"{name} is empty, but at least 1 value is required.")
    return floats
