"""Well-conditioned cases for diagnosis, on which only an error in the formula changes a label."""

import functools
import math
import random
from typing import Any, NamedTuple

from naive_bayes_math import fitted
from nbkit.cases.model import Case
from nbkit.grading.inputs.transforms import build_case_from_groups
from nbkit.grading.oracle.reference import LogDensityBounds, compute_reference_parameters
from solution import Row, Table, compute_joint_log_likelihood, mean, variance

BISECTION_STEP_COUNT = 12
# Labels that are not class indices, and whose set order is their sorted order.
NON_CONTIGUOUS_LABELS = [(2, 4, 7), (-4, 5, 6)]
# Labels whose set order is the reverse of their sorted order.
SET_REORDERED_LABELS = (3, 9, 16)
# The class sizes of each probe. They descend, so that ordering the classes by label, by first row
# and by frequency gives the same result.
_CLASS_SIZES = [(9, 4, 3), (5, 4, 3), (12, 5, 2), (6, 5, 4), (7, 3, 2)]


class ProbeSpec(NamedTuple):
    """The dimensions and labels of a family of probe cases. `class_count` is 2 or 3.

    A probe case is a generated input without outliers or zero variances, on which the grader runs
    an attempt to observe its behavior.
    """

    class_count: int = 3
    feature_count: int = 4
    first_label: int = 0
    # The variances are so small that every log density, and every best score, is positive.
    low_variance: bool = False

    @property
    def labels(self) -> list[int]:
        """The consecutive labels of the classes."""
        return list(range(self.first_label, self.first_label + self.class_count))

    def has_labels(self, predictions: list[Any] | None) -> bool:
        """Return whether `predictions` is nonempty and contains only items of `labels`."""
        return bool(predictions) and all(label in self.labels for label in predictions or [])

    def with_default_features(self) -> ProbeSpec:
        """Return a spec with these labels, the default `feature_count` and no `low_variance`."""
        return ProbeSpec(class_count=self.class_count, first_label=self.first_label)


DEFAULT_SPEC = ProbeSpec()


@functools.cache
def build_probe_cases(spec: ProbeSpec) -> list[Case]:
    """Return five generated cases with the dimensions and labels of `spec`, cached and seeded.

    Each has overlapping classes of unequal size, and 50 test rows without outliers.
    """
    rng = random.Random(7)
    # Low-variance classes differ so little that very unequal priors would decide every row.
    extra_row_counts = (0, 20, 30, 40, 0) if spec.low_variance else (0,) * len(_CLASS_SIZES)
    size_lists = [sizes if spec.class_count == 3 else sizes[::2] for sizes in _CLASS_SIZES]
    return [
        _generate_probe(rng, spec, [size + extra for size in sizes])
        for sizes, extra in zip(size_lists, extra_row_counts)
    ]


def build_small_probe(spec: ProbeSpec = DEFAULT_SPEC, index: int = 0, row_count: int = 12) -> Case:
    """Return case `index` of `build_probe_cases(spec)`, with its first `row_count` test rows."""
    case = build_probe_cases(spec)[index]
    return case._replace(x_test=case.x_test[:row_count])


@functools.cache
def build_localization_cases(spec: ProbeSpec) -> tuple[Case, Case]:
    """Return the case on which intermediate values are traced, and a case to validate patches.

    All counts in the first case differ (3 classes of 9, 7 and 6 rows, 4 features, 5 test rows), so
    that using the wrong one changes a value. Its variances are so large that no accepted epsilon
    matters. The second case has the same training rows, and test rows near the decision boundary.
    """
    rng = random.Random(11)
    distributions = [
        [(rng.uniform(-60, 160), rng.uniform(35, 80)) for _ in range(4)] for _ in range(3)
    ]
    # The classes are interleaved, but first appear in sorted order and descend in size. The first
    # three are not 0, 1, 2, so that indexing `y_train` instead of the classes gives wrong labels.
    classes = [0, 0, 1, 2, 0, 1, 2, 1, 0, 2, 0, 1, 2, 0, 1, 2, 2, 1, 0, 1, 0, 0]
    classes = [index for index in classes if index < spec.class_count]

    def sample_row(index: int) -> Row:
        """Return a random row from the distributions of the class at `index`."""
        return [round(rng.gauss(*distribution), 3) for distribution in distributions[index]]

    case = Case(list(map(sample_row, classes)), [spec.labels[index] for index in classes], [])
    model = fitted(case.x_train, case.y_train)
    rows = [sample_row(rng.randrange(spec.class_count)) for _ in range(100)]

    def compute_sorted_scores(x: Row) -> Row:
        """Return the correct log score of each class for the row `x`, highest first."""
        return sorted(compute_joint_log_likelihood(model, x), reverse=True)

    # Each row's best score is lower than the previous one, to expose a maximum that is not reset.
    x_test: Table = []
    for index in (2, 0, 1, 2, 1):
        max_score = compute_sorted_scores(x_test[-1])[0] - 0.3 if x_test else math.inf
        label = spec.labels[index % spec.class_count]
        class_rows = [x for x in rows if model.get_prediction(x) == label]
        x_test.append(
            max(
                (x for x in class_rows if compute_sorted_scores(x)[0] < max_score),
                key=compute_sorted_scores,
            )
        )
    bounds = LogDensityBounds(compute_reference_parameters(case))
    pairs = [
        (a, b)
        for a, b in zip(rows, rows[1:])
        if bounds.find_unambiguous_label(a) != bounds.find_unambiguous_label(b)
    ][:8]
    near_ties = [find_boundary_point(bounds, *ends) for a, b in pairs for ends in ((a, b), (b, a))]
    # The training rows are reordered, so that no patch passes because of their order.
    validation_case = build_case_from_groups(
        case.group_by_class(), spec.labels, near_ties + rows[:8]
    )
    return case._replace(x_test=x_test), validation_case


def find_boundary_point(bounds: LogDensityBounds, inside: Row, outside: Row) -> Row:
    """Return a row between the rows `inside` and `outside` that is near the decision boundary.

    Bisection finds the point closest to `outside` for which `bounds` still gives the label of
    `inside`. If both rows have the same label, return `inside`.
    """
    label = bounds.find_unambiguous_label(inside)
    if label == bounds.find_unambiguous_label(outside):
        return inside
    for _ in range(BISECTION_STEP_COUNT):
        midpoint = [round((a + b) / 2, 6) for a, b in zip(inside, outside)]
        if bounds.find_unambiguous_label(midpoint) == label:
            inside = midpoint
        else:
            outside = midpoint
    return inside


def build_outlier_probe(labels: list[int], feature_count: int, z_score: float) -> Case:
    """Return a case with two test rows, one below and one above all classes of `labels`.

    In each of the `feature_count` columns, a test row is `z_score` standard deviations from the
    nearest class mean. The classes have equal sizes and variance 1, so that few errors in the
    formula change a prediction.
    """
    groups = [[[i + side] * feature_count for side in (-1.0, 1.0) * 2] for i in range(len(labels))]
    x_test = [[-z_score] * feature_count, [len(labels) - 1 + z_score] * feature_count]
    return build_case_from_groups(groups, labels, x_test)


def _generate_probe(rng: random.Random, spec: ProbeSpec, sizes: list[int]) -> Case:
    """Return a random case for `spec`: `sizes[i]` training rows in class i, and 50 test rows."""
    # The standard deviation of the class means, and the largest z-score of a test row.
    mean_std, max_z_score = (0.007, 1.7) if spec.low_variance else (0.6, 3.5)
    columns, test_columns = [], []
    for feature in range(spec.feature_count):
        offset = rng.gauss(0, mean_std)
        # From 0.55 to 1.8: far above any epsilon, and unequal enough to expose a wrong exponent.
        stds = [0.55 * 3.3 ** rng.random() for _ in sizes]
        if spec.low_variance:
            stds = [0.015 * 1.2 ** ((i + feature) % 3) for i in range(len(sizes))]
        distributions = [(rng.gauss(offset, mean_std), std) for std in stds]
        columns.append(
            [
                _sample_column(rng, size, *distribution)
                for size, distribution in zip(sizes, distributions)
            ]
        )
        low = max(mu - max_z_score * std for mu, std in distributions)
        high = min(mu + max_z_score * std for mu, std in distributions)
        test_columns.append([round(rng.triangular(low, high), 5) for _ in range(50)])
    groups = [[list(row) for row in zip(*class_columns)] for class_columns in zip(*columns)]
    return build_case_from_groups(groups, spec.labels, [list(row) for row in zip(*test_columns)])


def _sample_column(rng: random.Random, size: int, mu: float, std: float) -> Row:
    """Return `size` random values whose mean is `mu` and whose standard deviation is `std`."""
    samples = tuple(rng.gauss(0, 1) for _ in range(size))
    sample_mean, scale = mean(samples), std / math.sqrt(variance(samples))
    return [round(mu + (value - sample_mean) * scale, 5) for value in samples]
