"""Metamorphic transformations of a case."""

from collections.abc import Callable, Sequence
from typing import Any

from nbkit.cases.model import Case
from solution import Row, Table


def build_case_from_groups(groups: list[Table], labels: list[Any], x_test: Table) -> Case:
    """Return a case in which the training rows `groups[i]` have the label `labels[i]`."""
    x_train = [row for rows in groups for row in rows]
    return Case(x_train, [label for label, rows in zip(labels, groups) for _ in rows], x_test)


def build_setup_case(case: Case) -> Case:
    """Return a case to run before `case`, to expose state that a program keeps between calls.

    Its training values are those of `case` negated and its test rows are the same. If the labels
    are integers, it also has a new, larger class that repeats the rows of the first class.
    """
    x_train, y_train = [[-value for value in row] for row in case.x_train], case.y_train
    max_label = max(y_train)
    if isinstance(max_label, int):
        # A more frequent copy of the first class wins its rows if it is kept.
        rows = case.group_by_class()[0] * len(set(y_train)) * 3
        x_train, y_train = x_train + rows, y_train + [max_label + 1] * len(rows)
    return Case(x_train, y_train, case.x_test)


def map_features(case: Case, function: Callable[[Row], Row]) -> Case:
    """Return the input of `case` with `function` applied to every training and test row."""
    return Case(list(map(function, case.x_train)), case.y_train, list(map(function, case.x_test)))


def shift_features(case: Case, offset: float) -> Case:
    """Return `case` with `offset` added to every training and test value."""
    return map_features(case, lambda row: [value + offset for value in row])


def relabel_case(case: Case, labels: Sequence[int]) -> Case:
    """Return `case` with its classes, in sorted order, renamed to `labels`."""
    new_labels = dict(zip(sorted(set(case.y_train)), labels))
    return case._replace(y_train=[new_labels[label] for label in case.y_train])


def balance_classes(case: Case) -> Case:
    """Return `case` with only the first three training rows of each class, for equal priors."""
    return build_case_from_groups(
        [rows[:3] for rows in case.group_by_class()], sorted(set(case.y_train)), case.x_test
    )


def make_features_constant(
    case: Case, classes: range, features: range, value: float, spread: float
) -> Case:
    """Return `case` with the columns `features` made constant, or nearly so, in some classes.

    `classes` and `features` are indices. In the training rows of `classes`, those columns alternate
    between `value + spread` and `value - spread`. In all test rows, they are `value`. The training
    rows of the result are grouped by class.
    """

    def replace_values(rows: Table, offset: float) -> Table:
        """Return `rows` with the columns `features` set to `value` plus or minus `offset`."""
        return [
            [value + offset * (-1) ** i if j in features else cell for j, cell in enumerate(row)]
            for i, row in enumerate(rows)
        ]

    groups = [
        replace_values(rows, spread) if i in classes else rows
        for i, rows in enumerate(case.group_by_class())
    ]
    return build_case_from_groups(
        groups, sorted(set(case.y_train)), replace_values(case.x_test, 0.0)
    )


def round_features(case: Case, decimals: int) -> Case:
    """Return `case` with each training and test value rounded to `decimals` digits."""
    # Adding 0.0 turns -0.0 into 0.0.
    return map_features(case, lambda row: [round(value, decimals) + 0.0 for value in row])


def select_rows(case: Case, row_indices: list[int], labels: list[Any]) -> Case:
    """Return `case` with only the training rows at `row_indices`, and its classes relabeled.

    The remaining classes get the first items of `labels`, in sorted order. This prevents
    non-contiguous labels, which could trigger a different mistake.
    """
    subset = Case(
        [case.x_train[i] for i in row_indices], [case.y_train[i] for i in row_indices], case.x_test
    )
    return relabel_case(subset, labels)


def select_features(case: Case, feature_indices: list[int]) -> Case:
    """Return `case` with only the columns `feature_indices`."""
    return map_features(case, lambda row: [row[j] for j in feature_indices])
