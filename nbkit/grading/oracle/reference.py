"""Reference parameters, and the results on which every accepted epsilon and tie rule agrees."""

import itertools
import math
from typing import Any, NamedTuple

from naive_bayes_math import bell_curve
from nbkit.cases.model import Case
from nbkit.grading.oracle.tolerances import (
    MAX_EXP_ARGUMENT,
    MAX_RELATIVE_EPSILON,
    MAX_STD_EPSILON,
    MAX_VARIANCE_EPSILON,
    MIN_POSITIVE_VARIANCE,
    OUTLIER_LOG_LIKELIHOOD,
    SCORE_MARGIN,
    SCORE_REL_TOL,
    ZERO_VARIANCE_TOL,
)
from solution import Row, compute_variance_with_tolerance, mean, priors

# A lower and an upper bound.
Interval = tuple[float, float]


class ModelParameters(NamedTuple):
    """The results of steps 1 and 2 without any epsilon, in the order of `classes`."""

    classes: list[Any]
    # Of shape (class_count, feature_count).
    mean: list[Row]
    variance: list[Row]
    prior: list[float]
    # Each feature's variance over all training rows.
    overall_variance: Row

    def compute_variance_intervals(self, class_index: int) -> list[Interval]:
        """Return the (lowest, highest) accepted variance of each feature in class `class_index`.

        The lowest is the exact variance, and the highest includes every largest accepted epsilon.
        """
        max_epsilon = MAX_VARIANCE_EPSILON + MAX_RELATIVE_EPSILON * max(self.overall_variance)
        return [
            (v, (math.sqrt(v) + MAX_STD_EPSILON) ** 2 + max_epsilon)
            for v in self.variance[class_index]
        ]

    def compute_max_z_score(self, x: Row) -> float:
        """Return the largest absolute z-score of the row `x` over all classes and features.

        Zero variances are skipped. Return 0.0 if every variance is zero.
        """
        z_scores = (
            abs(value - mu) / math.sqrt(var)
            for means, variances in zip(self.mean, self.variance)
            for value, mu, var in zip(x, means, variances)
            if var
        )
        return max(z_scores, default=0.0)

    def has_zero_variance(self) -> bool:
        """Return whether any variance is zero up to rounding error."""
        return min(map(min, self.variance)) < ZERO_VARIANCE_TOL


def compute_reference_parameters(case: Case) -> ModelParameters:
    """Return the correct parameters for the training data of `case`, in sorted label order."""
    groups = [list(zip(*rows)) for rows in case.group_by_class()]
    variances = [list(map(compute_variance_with_tolerance, columns)) for columns in groups]
    # The mean of three 0.1s is not exactly 0.1, and a variance of 0 would magnify the error.
    means = [
        [mean(column) if var else column[0] for column, var in zip(columns, class_variances)]
        for columns, class_variances in zip(groups, variances)
    ]
    overall_variance = list(map(compute_variance_with_tolerance, zip(*case.x_train)))
    return ModelParameters(
        sorted(set(case.y_train)), means, variances, priors(case.y_train), overall_variance
    )


class LogDensityBounds:
    """The lowest and highest log densities that `parameters` give with any accepted epsilon."""

    def __init__(self, parameters: ModelParameters) -> None:
        self.parameters = parameters
        self._constant_features = [
            j for j, var in enumerate(parameters.overall_variance) if var == 0
        ]
        # By class and feature: the mean, and the curves of the smallest and the largest variance.
        self._curves = [
            [
                (
                    mu,
                    *bell_curve(max(min_variance, MIN_POSITIVE_VARIANCE)),
                    *bell_curve(max_variance),
                )
                for mu, (min_variance, max_variance) in zip(
                    means, parameters.compute_variance_intervals(class_index)
                )
            ]
            for class_index, means in enumerate(parameters.mean)
        ]

    def compute_intervals(self, class_index: int, x: Row) -> list[Interval]:
        """Return the (lowest, highest) log density of each feature of `x` in class `class_index`.

        The bounds allow any accepted epsilon in the normalizer, in the exponent, or in both.
        """
        intervals = []
        for value, (mu, max_peak, max_scale, min_peak, min_scale) in zip(
            x, self._curves[class_index]
        ):
            max_z, min_z = (value - mu) * max_scale, (value - mu) * min_scale
            intervals.append((min_peak - max_z * max_z, max_peak - min_z * min_z))
        return intervals

    def is_outlier(self, x: Row) -> bool:
        """Return whether the likelihood of the row `x` is close to underflow in any class."""
        return any(
            sum(min(low, 0) for low, _ in self.compute_intervals(i, x)) < OUTLIER_LOG_LIKELIHOOD
            for i in range(len(self._curves))
        )

    def find_unambiguous_label(self, x: Row, margin: float = SCORE_MARGIN) -> Any:
        """Return the label that every correct solution predicts for the row `x`, or None.

        The label's log score must exceed all others by `margin` with every accepted epsilon. Also
        return None if `x` has a different value in a feature that is constant over all training
        rows, unless there is only one class.
        """
        classes, means = self.parameters.classes, self.parameters.mean[0]
        # If `x` differs in a constant feature, that term's rounding error outweighs all others.
        if len(classes) > 1 and any(x[j] != means[j] for j in self._constant_features):
            return None
        scores = []
        for class_index, prior in enumerate(self.parameters.prior):
            # Constant features add the same term to every score, so they are left out.
            intervals = itertools.compress(
                self.compute_intervals(class_index, x), self.parameters.overall_variance
            )
            lows, highs = zip((math.log(prior),) * 2, *intervals)
            scores.append((sum(lows), sum(highs)))
        best_index = find_dominant_index(scores, margin)
        return None if best_index is None else classes[best_index]


def find_dominant_index(scores: list[Interval], margin: float = SCORE_MARGIN) -> int | None:
    """Return the index of the interval in `scores` that is clearly the highest, or None.

    Its lower bound must exceed every other upper bound by `margin` plus rounding error.
    """
    best_index = scores.index(max(scores))
    threshold = scores[best_index][0] - margin - SCORE_REL_TOL * abs(scores[best_index][0])
    return (
        best_index
        if all(high < threshold for i, (_, high) in enumerate(scores) if i != best_index)
        else None
    )


def compute_saturating_exp(value: float) -> float:
    """Return exp(`value`), or infinity where `math.exp` would raise OverflowError."""
    return math.exp(value) if value < MAX_EXP_ARGUMENT else math.inf


def mask_ambiguous_rows(case: Case) -> Case:
    """Return `case` with `expected` set to its correct labels, and None for ambiguous rows.

    A test row is ambiguous if its label depends on the epsilon or the tie rule, so that correct
    solutions may disagree. The labels come from `case.expected` or, if that is None, from the
    reference solution. In a case of level "extreme", no label is replaced with None.
    """
    expected = case.predict_labels() if case.expected is None else case.expected
    if case.level != "extreme":
        bounds = LogDensityBounds(compute_reference_parameters(case))
        winners = map(bounds.find_unambiguous_label, case.x_test)
        expected = [None if winner is None else label for winner, label in zip(winners, expected)]
    return case._replace(expected=expected)
