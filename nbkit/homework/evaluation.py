"""Split a table into training and test rows, fit the classifier and count its errors."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from naive_bayes_math import ValidatingClassifier, confusion_matrix
from nbkit.homework.classifier import fit_classifier, predict_labels


class Split(NamedTuple):
    """The row indices of each part. `is_stratified` is true if each class was split separately."""

    train: Sequence[int]
    test: Sequence[int]
    is_stratified: bool = False


class Evaluation(NamedTuple):
    """The result of `train_and_evaluate`.

    Attributes:
        model: The fitted classifier, with `classes`, `mean`, `variance` and `prior`.
        standard_deviations: Shape (classes, features), with divisor n and no epsilon.
        labels: The sorted labels of the confusion matrices, including any that only test rows have.
        confusion_matrices: "Training" and "Test", with predicted labels as rows and true labels
            as columns.
        split: The rows that were used for training and for testing.
    """

    model: ValidatingClassifier
    standard_deviations: list[list[float]]
    labels: list[Any]
    confusion_matrices: dict[str, list[list[int]]]
    split: Split


def train_and_evaluate(
    features: Any,
    labels: Any,
    train_size: int | None = None,
    on_progress: Callable[[int], None] = lambda row_count: None,
) -> Evaluation:
    """Fit the classifier on the first `train_size` rows, and evaluate it on both parts.

    Args:
        features: An array-like of finite numbers, of shape (rows, features). It is not modified.
        labels: An array-like of shape (rows,), such as integers or strings.
        train_size: The number of training rows. None selects the default of `split_rows`.
        on_progress: Called repeatedly with the number of rows predicted since its last call.

    Raises:
        ValueError: An argument is invalid, or the squares of a feature leave the float range.
    """
    table, label_array = np.asarray(features), np.asarray(labels, dtype=object)
    if table.ndim != 2 or label_array.shape != table.shape[:1] or not table.size:
        raise ValueError(
            f"features has shape {table.shape} and labels has shape {label_array.shape}; "
            "expected (rows, features) and (rows,), with at least one row and one feature"
        )
    if table.dtype.kind not in "biuf" or not np.isfinite([table.min(), table.max()]).all():
        raise ValueError(f"features (dtype {table.dtype}) must contain only finite real numbers")
    y_true = label_array.tolist()
    # Neither NaN nor pandas' NA equals itself.
    if any(label is None or str(label == label) != "True" for label in set(y_true)):
        raise ValueError("labels contains a missing value; expected a label for every row")

    split = split_rows(y_true, train_size)
    model, standard_deviations = fit_classifier(table, group_indices_by_label(y_true, split.train))
    y_pred = predict_labels(model, table, on_progress)
    all_labels = sorted(set(y_true))
    matrices = {
        name: confusion_matrix([y_pred[i] for i in rows], [y_true[i] for i in rows], all_labels)
        for name, rows in (("Training", split.train), ("Test", split.test))
    }
    return Evaluation(model, standard_deviations, all_labels, matrices, split)


def split_rows(labels: list[Any], train_size: int | None) -> Split:
    """Return the split of the rows of `labels` in which the first `train_size` rows train.

    If `train_size` is None, the first 6/7 of the rows train. If one part would then lack a class,
    the first 6/7 of each class train instead.

    Raises:
        ValueError: One of the two parts would be empty.
    """
    rows = range(len(labels))
    if train_size is not None and not 0 < train_size < len(rows):
        raise ValueError(
            f"the training size (--train) is {train_size}; it must be at least 1 and less than "
            f"the number of rows, which is {len(rows):,}"
        )
    boundary = train_size or _get_default_train_size(len(rows))
    if train_size or set(labels[:boundary]) == set(labels[boundary:]):
        return Split(rows[:boundary], rows[boundary:])

    groups = group_indices_by_label(labels, rows).values()
    test = {index for group in groups for index in group[_get_default_train_size(len(group)) :]}
    if not test:
        raise ValueError("every class has only one row, so no row is left for testing")
    return Split([index for index in rows if index not in test], sorted(test), is_stratified=True)


def group_indices_by_label(labels: list[Any], row_indices: Iterable[int]) -> dict[Any, list[int]]:
    """Return the elements of `row_indices`, in order, grouped by their entry in `labels`."""
    indices_by_label = defaultdict(list)
    for index in row_indices:
        indices_by_label[labels[index]].append(index)
    return indices_by_label


def _get_default_train_size(row_count: int) -> int:
    """Return 6/7 of `row_count` (30,000 of the homework's 35,000), rounded down but at least 1."""
    return max(row_count * 6 // 7, 1)
