"""Parse the outputs of steps 1 to 3 under each class order and representation that may apply."""

import math
from typing import Any, NamedTuple

from nbkit.cases.model import Case
from nbkit.grading.execution.results import ExceptionInfo, RunResult
from nbkit.grading.oracle.reference import Interval, compute_saturating_exp
from nbkit.grading.oracle.tolerances import (
    LOG_PRIOR_SUM_TOL,
    LOG_ROOT_TWO_PI,
    MAX_LOG_PRIOR,
    MAX_PROBABILITY_EPSILON,
    MIN_FINITE_LOG_DENSITY,
    OUTPUT_ABS_TOL,
    OUTPUT_REL_TOL,
    ROUNDED_PI_LOG_TOL,
)
from nbkit.grading.report import Step
from solution import Row


class DensityForm(NamedTuple):
    """An accepted representation of step 3's output."""

    is_log: bool = True
    # The constant that is added to each feature's log density.
    log_offset: float = 0.0


LOG_DENSITY_FORM = DensityForm()
PLAIN_DENSITY_FORM = DensityForm(is_log=False)
# The term in 2 pi is the same for every class, so a solution may omit it.
UNNORMALIZED_LOG_FORM = DensityForm(log_offset=LOG_ROOT_TWO_PI)


class ParsedStepOutputs(NamedTuple):
    """The steps' outputs, assuming `class_order`. A field is None if it has the wrong shape."""

    class_order: list[Any]
    # Of shape (class_count, feature_count).
    means: list[Row] | None
    variances: list[Row] | None
    # Log priors are converted to priors.
    priors: Row | None
    # Step 3's unparsed output by test row and class; None if step 3 was not called.
    densities: list[list[Any]] | ExceptionInfo | None


def parse_step_outputs(case: Case, run: RunResult) -> list[ParsedStepOutputs]:
    """Return the outputs of steps 1 to 3 in `run`, parsed once for each possible interpretation.

    An interpretation combines a class order from `list_class_orders` with a meaning of step 3's
    `class_idx`: an index or, if the means are a dict, a label. Return [] unless both step 1 and
    step 2 ran.
    """
    if run.step_outputs.keys() != {Step.STATISTICS, Step.PRIORS}:
        return []
    interpretations = []
    for order in list_class_orders(case.y_train, list(run.stored_lists.values())):
        means, variances = (
            parse_class_matrix(table, order, len(case.x_train[0]))
            for table in get_statistics_pair(run)
        )
        priors = flatten_numbers(parse_class_matrix(run.step_outputs[Step.PRIORS], order, 1))
        if priors and is_log_distribution(priors):
            priors = list(map(math.exp, priors))
        # `run.densities` is keyed first by class index and then, if the means are a dict, by label.
        density_tables: list[Any] = [
            outputs
            if isinstance(outputs, ExceptionInfo)
            else list(map(list, zip(*(outputs[key] for key in keys))))
            for outputs, keys in zip(run.densities, [list(range(len(order))), order])
        ]
        interpretations += [
            ParsedStepOutputs(order, means, variances, priors, densities)
            for densities in density_tables or [None]
        ]
    return interpretations


def get_statistics_pair(run: RunResult) -> list[Any]:
    """Return step 1's output in `run` if it has two items, like [means, variances].

    Otherwise return [None, None].
    """
    statistics = run.step_outputs.get(Step.STATISTICS)
    return statistics if isinstance(statistics, list) and len(statistics) == 2 else [None, None]


def list_class_orders(labels: list[Any], stored_lists: list[list[Any]]) -> list[list[Any]]:
    """Return the distinct orders in which a program may store the classes of `labels`.

    These are sorted order, order of first appearance, set order, and each of `stored_lists` that
    is a permutation of the classes.
    """
    classes = sorted(set(labels))
    orders = [classes, list(dict.fromkeys(labels)), list(set(labels))]
    orders += [
        items
        for items in stored_lists
        if len(items) == len(classes)
        and all(any(is_same_label(item, label) for item in items) for label in classes)
    ]
    return [order for index, order in enumerate(orders) if order not in orders[:index]]


def is_log_distribution(values: Row | None) -> bool:
    """Return whether `values` are the logs of probabilities that sum to 1; False for None."""
    total = sum(map(compute_saturating_exp, values or []))
    return abs(total - 1) < LOG_PRIOR_SUM_TOL and max(values or []) <= MAX_LOG_PRIOR


def flatten_numbers(value: Any) -> Row | None:
    """Return a flat list of floats from `value`: a number, or nested lists and dicts of numbers.

    Return None if any item is not a number.
    """
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        if set(map(type, value)) <= {float}:
            return value
        parts = [part for item in value if (part := flatten_numbers(item)) is not None]
        return [number for part in parts for number in part] if len(parts) == len(value) else None
    try:
        return None if isinstance(value, str) else [float(value)]
    except TypeError, ValueError, OverflowError:
        return None


def is_same_label(actual: Any, expected: Any) -> bool:
    """Return whether two labels are equal. An array, which compares elementwise, equals none."""
    return (actual == expected) is True


def parse_class_matrix(value: Any, class_order: list[Any], column_count: int) -> list[Row] | None:
    """Return `value` as one row of `column_count` floats per class, or None for another shape.

    `value` is a list, a dict keyed by the labels in `class_order`, or a dict keyed by class index.

    A row with only one number is repeated to fill `column_count` columns.
    """
    if isinstance(value, dict):
        keys = class_order if value.keys() == set(class_order) else range(len(value))
        value = [value.get(key) for key in keys]
    if not isinstance(value, list) or len(value) != len(class_order):
        return None
    rows = [flatten_numbers(row) or [] for row in value]
    # A missing `axis` argument gives one number per class, which NumPy broadcasts.
    rows = [row * column_count if len(row) == 1 else row for row in rows]
    return rows if set(map(len, rows)) == {column_count} else None


def is_within_intervals(values: Row, intervals: list[Interval]) -> bool:
    """Return whether there is one of `values` for each of `intervals`, and each is inside it."""
    return len(values) == len(intervals) and all(map(is_within_interval, values, intervals))


def is_within_interval(value: float, interval: Interval) -> bool:
    """Return whether `value` is in `interval`, up to rounding error.

    NaN and infinity are in no interval. Minus infinity is accepted if the lower bound is at most
    `MIN_FINITE_LOG_DENSITY`, where correct code may overflow.
    """
    (low, high), tolerance = interval, OUTPUT_ABS_TOL + OUTPUT_REL_TOL * abs(value)
    is_overflow = value == -math.inf and low <= MIN_FINITE_LOG_DENSITY
    return is_overflow or (math.isfinite(value) and low - tolerance < value < high + tolerance)


def matches_density_form(values: Row, log_intervals: list[Interval], form: DensityForm) -> bool:
    """Return whether `values` represent, in `form`, log densities within `log_intervals`.

    `values` has one item per feature, or one item for all features combined.
    """
    low_shift, high_shift = (form.log_offset + sign * ROUNDED_PI_LOG_TOL for sign in (-1, 1))
    intervals = [(low + low_shift, high + high_shift) for low, high in log_intervals]
    if len(values) == 1:
        intervals = [(sum(low for low, _ in intervals), sum(high for _, high in intervals))]
    if not form.is_log:
        intervals = [
            (compute_saturating_exp(low), compute_saturating_exp(high) + MAX_PROBABILITY_EPSILON)
            for low, high in intervals
        ]
    return is_within_intervals(values, intervals)
