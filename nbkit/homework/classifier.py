"""A vectorized form of the classifier in solution.py, for tables that are too large for lists.

NumPy computes the well-conditioned features and the clear predictions. Every feature or row on
which rounding could matter is delegated to solution.py, so its rules are not repeated here.
"""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from naive_bayes_math import ValidatingClassifier, bell_curve, fitted, variance_floor
from solution import MAX_RESIDUE, Table, compute_variance_with_tolerance

# Values per chunk. A chunk of this size stays in the CPU cache.
CHUNK_SIZE = 50_000
# Rounding can dominate a standard deviation below this fraction of the mean.
MIN_RELATIVE_STD = 1e-6
# Below this magnitude, a square and its inverse stay far inside the float range.
MAX_MAGNITUDE = 1e130
# The error bound of a score: a constant, plus a fraction of the terms that cancel in it.
SCORE_ABS_TOL, SCORE_REL_TOL = 1e-6, 1e-11


@np.errstate(all="ignore")
def fit_classifier(
    features: np.ndarray, indices_by_label: dict[Any, list[int]]
) -> tuple[ValidatingClassifier, Table]:
    """Return the fitted model and its standard deviations, of shape (classes, features).

    `features` has shape (rows, features), and `indices_by_label` lists the training rows of each
    class. Unlike the model's variances, a standard deviation of zero is returned as zero.

    Raises:
        ValueError: The squares of a feature overflow or underflow.
    """
    model = ValidatingClassifier()
    model.classes = sorted(indices_by_label)
    groups = [indices_by_label[label] for label in model.classes]
    y_train = [label for label, indices in zip(model.classes, groups) for _ in indices]
    model.prior = [len(indices) / len(y_train) for indices in groups]
    moments = [_compute_moments(features, indices) for indices in groups]
    means, variances, is_constant = map(np.array, zip(*moments))
    stds = np.sqrt(variances)
    total_mean = model.prior @ means
    total_std = np.sqrt(model.prior @ (variances + (means - total_mean) ** 2))

    is_accurate = (is_constant | _is_well_conditioned(means, stds)).all(axis=0)
    is_accurate &= _is_well_conditioned(total_mean, total_std)
    for column in np.flatnonzero(is_accurate & is_constant.any(axis=0)):
        # These two values have the same mean and variance as the whole column.
        equivalent_values = total_mean[column] + total_std[column] * np.array([-1, 1])
        variances[is_constant[:, column], column] = variance_floor(equivalent_values.tolist())

    # A feature with a single value keeps its zero variances, which mark it as ignored.
    is_ignored = (is_constant & (means == means[0]) & (abs(means) < MAX_MAGNITUDE)).all(axis=0)
    for column in np.flatnonzero(~is_accurate & ~is_ignored):
        class_values = [features[indices, column].tolist() for indices in groups]
        reference = fitted([[value] for values in class_values for value in values], y_train)
        means[:, [column]], variances[:, [column]] = reference.mean, reference.variance
        stds[:, column] = np.sqrt(list(map(compute_variance_with_tolerance, class_values)))
    model.mean, model.variance = means.tolist(), variances.tolist()
    return model, stds.tolist()


@np.errstate(all="ignore")
def predict_labels(
    model: ValidatingClassifier, features: np.ndarray, on_progress: Callable[[int], None]
) -> list[Any]:
    """Return the label that `model` predicts for each row of `features`.

    `on_progress` is called after each chunk with its number of rows.

    Raises:
        ValueError: A row is so far from every class that its squares overflow.
    """
    # Expanding (x - mean)**2 turns the scores into two matrix products. Centering the features
    # first reduces the cancellation between them.
    log_peaks, scales = np.array([list(map(bell_curve, row)) for row in model.variance]).T
    total_mean = np.array(model.prior) @ model.mean
    means, quadratic_weights = (model.mean - total_mean).T, scales**2
    linear_weights = 2 * quadratic_weights * means
    mean_terms = (quadratic_weights * means**2).sum(axis=0)
    intercepts = np.log(model.prior) + log_peaks.sum(axis=0) - mean_terms
    predict_exactly = functools.cache(lambda *row: model.get_prediction(list(row)))

    y_pred: list[Any] = []
    for chunk in _iter_chunks(features, max(features.shape[1], len(model.classes))):
        centered = chunk - total_mean
        linear_terms = centered @ linear_weights
        quadratic_terms = np.square(centered, out=centered) @ quadratic_weights
        scores = intercepts + linear_terms - quadratic_terms
        error_bound = SCORE_ABS_TOL + SCORE_REL_TOL * (quadratic_terms + mean_terms)
        could_win = scores + error_bound >= (scores - error_bound).max(axis=1, keepdims=True)
        chunk_labels = [model.classes[index] for index in scores.argmax(axis=1).tolist()]
        # A near tie leaves several candidates, and an overflow leaves none.
        for index in np.flatnonzero(could_win.sum(axis=1) != 1):
            chunk_labels[index] = predict_exactly(*chunk[index].tolist())
        y_pred += chunk_labels
        on_progress(len(chunk))
    return y_pred


def _compute_moments(
    features: np.ndarray, row_indices: list[int]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each column's mean and variance over `row_indices`, and whether it is constant."""
    # Offsets from an estimate of the mean avoid cancellation without a second pass. The estimate
    # comes from about one chunk of evenly spaced rows, and is exact for a constant column.
    sample = features[row_indices[:: 1 + len(row_indices) * features.shape[1] // CHUNK_SIZE]]
    estimate = sample[0] + (sample - sample[0].astype(float)).mean(axis=0)
    offset_sum, square_sum, change_count = np.zeros((3, len(estimate)))
    for indices in _iter_chunks(np.array(row_indices), len(estimate)):
        chunk = features[indices]
        offsets = chunk - estimate
        offset_sum += offsets.sum(axis=0)
        square_sum += np.einsum("ij,ij->j", offsets, offsets)
        change_count += (chunk != sample[0]).any(axis=0)
    correction = offset_sum / len(row_indices)
    return estimate + correction, square_sum / len(row_indices) - correction**2, change_count == 0


def _is_well_conditioned(mean: np.ndarray, std: np.ndarray) -> np.ndarray:
    """Return, for each element, whether `std` is safe from rounding, underflow and overflow."""
    return (std > MAX_RESIDUE) & (std > MIN_RELATIVE_STD * abs(mean)) & (std < MAX_MAGNITUDE)


def _iter_chunks(rows: np.ndarray, values_per_row: int) -> Iterator[np.ndarray]:
    """Yield consecutive views of `rows` that each stand for about `CHUNK_SIZE` values."""
    row_count = 1 + CHUNK_SIZE // values_per_row
    return (rows[start : start + row_count] for start in range(0, len(rows), row_count))
