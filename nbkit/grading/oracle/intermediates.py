"""The intermediate values that a correct calculation may produce, and its checkpoints."""

import ast
import itertools
import math
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nbkit.cases.model import Case
from nbkit.grading.oracle.tolerances import (
    INTERMEDIATE_REL_TOL,
    MAX_VARIANCE_EPSILON,
    ROUNDED_PI_TOL,
)
from nbkit.grading.report import Step
from nbkit.grading.source.math_patterns import collect_numeric_literals


class Checkpoint(NamedTuple):
    """A stage of the calculation, in `step`, that can be recognized by its values."""

    step: Step
    # The checkpoint is passed if the program computes all values of any one of these quantities.
    quantities: tuple[str, ...]
    # The checkpoints that passing this one implies, even if their values are never observed.
    prerequisites: tuple[str, ...] = ()


Array = NDArray[Any]


# In the order of the calculation.
CHECKPOINTS = {
    "mean": Checkpoint(Step.STATISTICS, ("mean",)),
    # NumPy's var computes its own mean, so a correct variance does not imply a correct mean.
    "variance": Checkpoint(Step.STATISTICS, ("variance", "standard deviation")),
    "prior": Checkpoint(Step.PRIORS, ("prior",)),
    "residual": Checkpoint(Step.DENSITY, ("residual", "squared residual"), ("mean",)),
    "distance": Checkpoint(
        Step.DENSITY, ("squared z", "sum of squared z"), ("residual", "variance")
    ),
    "exponent": Checkpoint(
        Step.DENSITY, ("exponent", "sum of exponents", "gaussian kernel"), ("distance",)
    ),
    "normalizer": Checkpoint(
        Step.DENSITY,
        (
            "normalizer",
            "inverse normalizer",
            "log normalizer",
            "sum of log normalizers",
            "log standard deviation",
        ),
        ("variance",),
    ),
    "density": Checkpoint(
        Step.DENSITY,
        ("log density", "unnormalized log density", "density"),
        ("exponent", "normalizer"),
    ),
    "log prior": Checkpoint(Step.PREDICTION, ("log prior", "log count"), ("prior",)),
    "likelihood": Checkpoint(
        Step.PREDICTION,
        ("log likelihood", "unnormalized log likelihood", "likelihood"),
        ("density",),
    ),
    "score": Checkpoint(
        Step.PREDICTION,
        ("score", "unnormalized score", "score by count", "joint", "joint by count", "posterior"),
        ("likelihood", "log prior"),
    ),
}


class IntermediateOracle:
    """The values that a correct calculation on `case` produces with the constants in `tree`.

    The epsilon is the largest literal in `tree` that is an accepted epsilon, or 0. Pi is the first
    literal close to pi, such as 3.14, or `math.pi`.

    Values are compared by magnitude, because a term may be added or subtracted. Only the
    checkpoints that are sums of logs also require the correct sign.
    """

    @np.errstate(all="ignore")
    def __init__(self, tree: ast.Module, case: Case) -> None:
        literals = collect_numeric_literals(tree)
        epsilon = max(
            (value for value in literals if 0 < value <= MAX_VARIANCE_EPSILON), default=0.0
        )
        pi = next((value for value in literals if abs(value - math.pi) < ROUNDED_PI_TOL), math.pi)
        groups = [np.array(rows, float) for rows in case.group_by_class()]
        x_test = np.array(case.x_test, float).reshape(-1, groups[0].shape[1])
        self._max_count = max(len(case.x_train), len(x_test)) * groups[0].shape[1]
        self.quantities = _compute_quantities(groups, x_test, epsilon, pi)
        arrays = [
            *self.quantities.values(),
            *_list_fitting_values(groups),
            *_list_scoring_values(self.quantities, pi),
        ]
        valid = np.concatenate(list(map(np.ravel, arrays)))
        # -z^2 / 2 may be built as z^2 first, and log(v) / 2 as log(v).
        self._valid_magnitudes = _sort_magnitudes([valid, 2 * valid, valid / 2])
        self._rescaled_data = list(map(_sort_magnitudes, _list_rescalings(np.concatenate(groups))))
        self._magnitudes = {
            name: _sort_magnitudes(values) for name, values in self.quantities.items()
        }
        # A sum of logs with the wrong sign is not progress toward a correct score.
        self._negative_quantities = {
            name
            for checkpoint in ("density", "likelihood", "score")
            for name in CHECKPOINTS[checkpoint].quantities
            if (self.quantities[name] < 0).all()
        }
        # For an outlier, densities round to 0 and posteriors to 1, whether or not they are correct.
        self._uninformative_quantities = {
            name
            for name in (
                "gaussian kernel",
                "density",
                "likelihood",
                "joint",
                "joint by count",
                "posterior",
            )
            if np.isin(self.quantities[name], (0, 1)).any()
        }

    def match_valid_values(self, numbers: Array | list[float]) -> Array:
        """Return a Boolean array that is True for each of `numbers` that may be correct.

        Signs are ignored. A number may be correct if it is an intermediate value of a correct
        calculation, an integer small enough to be a count, or infinite.
        """
        magnitudes = np.abs(numbers)
        is_count = (magnitudes <= self._max_count) & (magnitudes == np.round(magnitudes))
        # A running maximum starts at minus infinity.
        return np.asarray(
            match_magnitudes(magnitudes, self._valid_magnitudes) | is_count | np.isinf(magnitudes)
        )

    def matches_quantity(self, numbers: list[float], *quantities: str) -> bool:
        """Return whether `numbers` is nonempty and has only correct values of one of `quantities`.

        These are keys of `self.quantities`, such as "variance". Signs and rounding errors are
        ignored.
        """
        magnitudes = np.abs(numbers)
        return any(_contains_all(self._magnitudes[name], magnitudes) for name in quantities)

    def find_passed_checkpoints(
        self, numbers: list[float], excluded: Collection[str] = ()
    ) -> set[str]:
        """Return the keys of `CHECKPOINTS` that a run passed, given all `numbers` that it computed.

        A checkpoint is passed if `numbers` contains every correct value of one of its quantities,
        or if it is a prerequisite of a passed checkpoint. A checkpoint in `excluded` is not tested
        and does not imply its prerequisites, but is still returned if a passed checkpoint implies
        it.
        """
        values = np.array(numbers)
        all_magnitudes, negative_magnitudes = np.sort(abs(values)), np.sort(-values[values < 0])
        passed: set[str] = set()
        for name, checkpoint in reversed(CHECKPOINTS.items()):
            is_computed = name in passed or any(
                _contains_all(
                    negative_magnitudes
                    if quantity in self._negative_quantities
                    else all_magnitudes,
                    self._magnitudes[quantity],
                )
                for quantity in checkpoint.quantities
                if quantity not in self._uninformative_quantities
            )
            if is_computed and name not in excluded:
                passed |= {name, *checkpoint.prerequisites}
        return passed

    def detect_rescaling(self, numbers: list[float]) -> bool:
        """Return whether `numbers` contains the training data standardized or min-max scaled.

        The intermediate values of such a program differ from this oracle even if it is correct.
        """
        observed = np.sort(np.abs(numbers))
        return any(_contains_all(observed, magnitudes) for magnitudes in self._rescaled_data)


def _contains_all(sorted_magnitudes: Array, magnitudes: Array) -> bool:
    """Return whether `magnitudes` is nonempty and each of its items is in `sorted_magnitudes`.

    The comparison allows a relative error of `INTERMEDIATE_REL_TOL`.
    """
    if not len(magnitudes):
        return False
    # Most queries fail on the first value, and a scalar search is much faster than an array's.
    index = sorted_magnitudes.searchsorted(magnitudes[0] * (1 - INTERMEDIATE_REL_TOL))
    has_first = index < len(sorted_magnitudes) and sorted_magnitudes[index] <= magnitudes[0] * (
        1 + INTERMEDIATE_REL_TOL
    )
    return bool(has_first and match_magnitudes(magnitudes, sorted_magnitudes).all())


def _sort_magnitudes(values: Any) -> Array:
    """Return the absolute values of `values` as a sorted vector, without 0, infinity and NaN."""
    magnitudes = np.abs(np.ravel(values))
    return np.sort(magnitudes[(magnitudes > 0) & np.isfinite(magnitudes)])


def match_magnitudes(magnitudes: Array, sorted_magnitudes: Array) -> Array:
    """Return a boolean array that marks the `magnitudes` that are in `sorted_magnitudes`.

    The comparison allows a relative error of `INTERMEDIATE_REL_TOL`.
    """
    start_indices = sorted_magnitudes.searchsorted(
        magnitudes * (1 - INTERMEDIATE_REL_TOL), side="left"
    )
    end_indices = sorted_magnitudes.searchsorted(
        magnitudes * (1 + INTERMEDIATE_REL_TOL), side="right"
    )
    return np.asarray((end_indices > start_indices) & ~np.isnan(magnitudes))


def _compute_quantities(
    groups: list[Array], x_test: Array, epsilon: float, pi: float
) -> dict[str, Array]:
    """Return the correct values of each quantity, such as "mean" or "score", by its name.

    `groups` has the training rows of each class, and `epsilon` is added to every variance. The axes
    of each array are test row, class and feature, without those on which the quantity does not
    depend. Only "training residual" has the axes training row and feature.
    """
    counts = np.array([len(rows) for rows in groups], float)
    prior = counts / counts.sum()
    mean = np.array([rows.mean(axis=0) for rows in groups])
    variance = np.array([rows.var(axis=0) for rows in groups]) + epsilon
    normalizer = np.sqrt(2 * pi * variance)
    residual = x_test[:, None, :] - mean
    squared_z = residual**2 / variance
    log_density = -np.log(normalizer) - squared_z / 2
    log_likelihood = log_density.sum(axis=-1)
    score = np.log(prior) + log_likelihood
    odds = np.exp(score - score.max(axis=-1, keepdims=True))
    log_root_two_pi = math.log(2 * pi) / 2
    feature_count = mean.shape[1]
    return {
        "mean": mean,
        "variance": variance,
        "standard deviation": np.sqrt(variance),
        "count": counts,
        "prior": prior,
        "log prior": np.log(prior),
        "log count": np.log(counts),
        "training residual": np.concatenate([rows - rows.mean(axis=0) for rows in groups]),
        "residual": residual,
        "squared residual": residual**2,
        "z": residual / np.sqrt(variance),
        "squared z": squared_z,
        "sum of squared z": squared_z.sum(axis=-1),
        "exponent": squared_z / 2,
        "sum of exponents": squared_z.sum(axis=-1) / 2,
        "gaussian kernel": np.exp(-squared_z / 2),
        "normalizer": normalizer,
        "inverse normalizer": 1 / normalizer,
        "log normalizer": np.log(normalizer),
        "sum of log normalizers": np.log(normalizer).sum(axis=-1),
        "log standard deviation": np.log(variance) / 2,
        "log density": log_density,
        "unnormalized log density": log_density + log_root_two_pi,
        "density": np.exp(log_density),
        "log likelihood": log_likelihood,
        "unnormalized log likelihood": log_likelihood + feature_count * log_root_two_pi,
        "likelihood": np.exp(log_likelihood),
        "score": score,
        "unnormalized score": score + feature_count * log_root_two_pi,
        "score by count": np.log(counts) + log_likelihood,
        "joint": np.exp(score),
        "joint by count": counts * np.exp(log_likelihood),
        "posterior": odds / odds.sum(axis=-1, keepdims=True),
    }


def _list_rescalings(rows: Array) -> list[Array]:
    """Return three rescaled copies of the matrix `rows`, each rescaled column by column.

    They are the z-scores with the population standard deviation, the z-scores with the sample
    standard deviation, and the values min-max scaled to the range 0 to 1.
    """
    centered = rows - rows.mean(axis=0)
    sample_std = np.sqrt((centered**2).sum(axis=0) / (len(rows) - 1))
    return [
        centered / rows.std(axis=0),
        centered / sample_std,
        (rows - rows.min(axis=0)) / np.ptp(rows, axis=0),
    ]


def _list_fitting_values(groups: list[Array]) -> list[Array]:
    """Return arrays of the values that correct code may compute on the way to the parameters.

    `groups` has the training rows of each class. The values include the rows themselves, their
    residuals, squares and running sums, and fractions of the row count.
    """
    all_rows = np.concatenate(groups)
    row_count, feature_count = all_rows.shape
    values = [
        all_rows,
        # scikit-learn's epsilon is a fraction of the largest variance over all rows.
        all_rows.var(axis=0),
        np.arange(1, row_count + 1) / row_count,
        np.array([math.log(row_count), 1 / feature_count, math.e]),
    ]
    for rows in groups:
        n, mean = len(rows), rows.mean(axis=0)
        values += [
            rows - mean,
            np.array([1 / n]),
            rows.var(axis=0),
            rows.std(axis=0),
            mean**2,
            (n * mean) ** 2,
            n * mean**2,
        ]
        for terms in (rows, (rows - mean) ** 2, rows**2):
            values += [terms, terms / n, terms.cumsum(axis=0), terms.cumsum(axis=0) / n]
    return values


def _list_scoring_values(quantities: dict[str, Array], pi: float) -> list[Array]:
    """Return arrays of the values that correct code may compute on the way to the class scores.

    They are constants, single terms, running sums and running products, derived from `quantities`,
    which is the result of `_compute_quantities`.
    """
    variance, residual, score = quantities["variance"], quantities["residual"], quantities["score"]
    exponent, log_normalizer = quantities["exponent"], quantities["log normalizer"]
    log_prior, log_two_pi = quantities["log prior"][:, None], math.log(2 * pi)
    constants = np.array([pi, math.sqrt(2 * pi), math.sqrt(pi), math.sqrt(2), math.log(2)])
    shifted_score = score - score.max(axis=-1, keepdims=True)
    odds, evidence = np.exp(shifted_score), quantities["joint"].cumsum(axis=-1)
    values = [
        constants,
        1 / constants,
        np.log(constants),
        log_two_pi * np.arange(1, variance.shape[1] + 1),
        residual + quantities["mean"],
        residual / variance,
        quantities["z"] / math.sqrt(2),
        quantities["squared z"].cumsum(axis=-1),
        quantities["gaussian kernel"] / math.sqrt(2 * pi),
        exponent + log_two_pi / 2,
        log_prior - exponent.cumsum(axis=-1),
        shifted_score,
        odds,
        odds.cumsum(axis=-1),
        np.log(odds.sum(axis=-1)),
        evidence,
        np.log(evidence),
        np.log(quantities["posterior"]),
    ]
    for scaled_variance in (variance, pi * variance, 2 * pi * variance):
        log_sums = np.log(scaled_variance).cumsum(axis=-1)
        values += [scaled_variance**power for power in (1, -1, 0.5, -0.5)]
        values += [np.log(scaled_variance), log_sums, log_prior - log_sums / 2]
    for name, start in itertools.product(
        ("log density", "unnormalized log density"), (0, log_prior)
    ):
        running = start + quantities[name].cumsum(axis=-1)
        # A loop may add a feature's two terms separately, in either order.
        values += [running, running + exponent, running + log_normalizer, np.exp(running)]
    return values
