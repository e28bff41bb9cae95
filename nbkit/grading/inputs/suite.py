"""The grading suite: the built-in cases, and generated cases that are the same on every run."""

import functools
import random

from nbkit.cases.loader import load_bundled_cases
from nbkit.cases.model import LEVELS, Case
from nbkit.grading.inputs.probes import find_boundary_point
from nbkit.grading.inputs.transforms import build_case_from_groups
from nbkit.grading.oracle.reference import (
    LogDensityBounds,
    compute_reference_parameters,
    mask_ambiguous_rows,
)
from nbkit.grading.oracle.tolerances import SCORE_MARGIN, ZERO_VARIANCE_MARGIN
from solution import Table

# Case n uses entry n of each table below, cyclically. The lengths of the tables differ, so that
# many combinations of entries occur.

# The row count of each class, and the feature count.
SMALL_SIZES = [
    ([2, 2], 1),
    ([2, 5], 1),
    ([3, 2, 4], 1),
    ([3, 3], 2),
    ([2, 9], 2),
    ([4, 3, 7], 3),
    ([2, 2], 4),
    ([6, 4, 4], 4),
    ([3, 8, 2, 5], 2),
    ([5, 3, 4, 9, 2], 5),
    ([12, 3, 6], 7),
]
# Some faults show only with many classes, features or rows.
LARGE_SIZES = [
    ([2, 3, 4] * 4, 3),
    ([9, 14], 40),
    ([130, 3], 2),
    ([45, 70, 25], 12),
    ([800, 290], 2),
]
# The typical standard deviation of a feature, and the number of decimals in its values.
SCALES = [(1, 1), (3, 0), (1, 6), (0.15, 4), (30, 2), (1, 1), (3000, 0)]
# The first of consecutive labels, as in the problem statement, or a range to sample labels from.
LABELS: list[int | range] = [0, 1, range(-8, 25), 0, range(300, 2000)]
PERTURBATIONS = [None, None, "repeated row", "exact zero", None, "outlier", None, "zero variance"]
SHUFFLED = [False, True, True, True]
ALLOWS_OUTLIERS = [False, False, True]
ONE_TEST_ROW = [False] * 12 + [True]


@functools.cache
def build_suite(strict: bool) -> list[Case]:
    """Return the cases on which an attempt is graded: built-in ones, then generated ones.

    The built-in cases of level "extreme" are included only if `strict` is true. An item of a case's
    `expected` is None where correct solutions may disagree. The list is cached.
    """
    levels = LEVELS if strict else LEVELS[:2]
    return [*map(mask_ambiguous_rows, load_bundled_cases(levels)), *generate_cases()]


@functools.cache
def generate_cases() -> list[Case]:
    """Return the randomly generated cases of the suite, which are seeded and cached.

    Every accepted epsilon gives the same label on each test row. A case has the level "basic" only
    if it has consecutive labels from 0 or 1, no zero variance and no outliers, and otherwise
    "edge".
    """
    rng = random.Random(2027)
    sizes = SMALL_SIZES * 4 + LARGE_SIZES
    cases = [_generate_case(rng, index, *size) for index, size in enumerate(sizes)]
    return [case for case in cases if case.x_test]


def _generate_case(rng: random.Random, index: int, sizes: list[int], feature_count: int) -> Case:
    """Return a random case with about `sizes[i]` training rows in class i, and expected labels.

    `index` selects the scale, labels, perturbation and row order from this module's tables, which
    also determine the level. Test rows on which correct solutions may disagree are dropped, so the
    case may have none.
    """
    scale, decimals = SCALES[index % len(SCALES)]
    label_source = LABELS[index % len(LABELS)]
    groups = _generate_groups(rng, sizes, feature_count, scale, decimals)
    _apply_perturbation(rng, PERTURBATIONS[index % len(PERTURBATIONS)], groups)
    label_pool = (
        range(label_source, label_source + len(sizes))
        if isinstance(label_source, int)
        else label_source
    )
    case = build_case_from_groups(groups, rng.sample(label_pool, len(sizes)), [])
    if SHUFFLED[index % len(SHUFFLED)]:
        case = _shuffle_training_rows(rng, case)

    bounds = LogDensityBounds(compute_reference_parameters(case))
    has_zero_variance = bounds.parameters.has_zero_variance()
    rows = _generate_test_rows(rng, case, groups, scale, decimals)
    if not has_zero_variance:
        pairs = list(zip(rows, rows[1:]))[:3]
        rows += [
            find_boundary_point(bounds, *ends) for pair in pairs for ends in (pair, pair[::-1])
        ]
    rng.shuffle(rows)

    inliers = [x for x in rows if not bounds.is_outlier(x)]
    is_edge_case = has_zero_variance or ALLOWS_OUTLIERS[index % len(ALLOWS_OUTLIERS)]
    is_basic = inliers and isinstance(label_source, int) and not is_edge_case
    margin = ZERO_VARIANCE_MARGIN if has_zero_variance else SCORE_MARGIN
    max_row_count = 1 if ONE_TEST_ROW[index % len(ONE_TEST_ROW)] else None
    labeled_rows = [
        (x, label)
        for x in (inliers if is_basic else rows)
        if (label := bounds.find_unambiguous_label(x, margin)) is not None
    ][:max_row_count]
    return case._replace(
        x_test=[x for x, _ in labeled_rows],
        expected=[label for _, label in labeled_rows],
        level="basic" if is_basic else "edge",
    )


def _generate_groups(
    rng: random.Random, sizes: list[int], feature_count: int, scale: float, decimals: int
) -> list[Table]:
    """Return the random training rows of each class: `sizes[i]` rows for class i.

    The classes overlap, their standard deviations are of the order of `scale`, and the values are
    rounded to `decimals` digits.
    """
    stds = [scale * rng.choice([1, 1, 1, 0.4, 8]) for _ in range(feature_count)]
    offset = scale * rng.choice([0, 0, 0, 500, -60])
    groups = []
    for size in sizes:
        distributions = [(offset + rng.gauss(0, s), s * rng.uniform(0.5, 2)) for s in stds]
        groups.append(
            [
                [round(rng.gauss(*distribution), decimals) for distribution in distributions]
                for _ in range(size)
            ]
        )
    return groups


def _apply_perturbation(rng: random.Random, perturbation: str | None, groups: list[Table]) -> None:
    """Modify one random class of `groups` in place, as `perturbation` says; None changes nothing.

    "repeated row" duplicates the first row. In one random feature, "exact zero" sets the first
    value to 0, "outlier" moves the first value far away, and "zero variance" makes all values
    equal.
    """
    rows, feature = rng.choice(groups), rng.randrange(len(groups[0][0]))
    match perturbation:
        case "repeated row":
            rows.append(list(rows[0]))
        case "exact zero":
            rows[0][feature] = 0.0
        case "outlier":
            rows[0][feature] += 30 * (rows[0][feature] - rows[1][feature])
        case "zero variance":
            for row in rows:
                row[feature] = float(round(rows[0][feature]))


def _shuffle_training_rows(rng: random.Random, case: Case) -> Case:
    """Return a case with the labeled training rows of `case` shuffled, and no test rows."""
    pairs = list(zip(case.x_train, case.y_train))
    rng.shuffle(pairs)
    return Case([row for row, _ in pairs], [label for _, label in pairs], [])


def _generate_test_rows(
    rng: random.Random, case: Case, groups: list[Table], scale: float, decimals: int
) -> Table:
    """Return test rows for `case`, whose training rows by class are `groups`.

    They are one training row per class, further random training rows, three copies of the first row
    with noise of 1, 3 and 10 times `scale`, and a row of zeros.
    """
    rows = [rng.choice(group) for group in groups]
    # The largest case also has many test rows, to expose faults in code that predicts in batches.
    rows += rng.choices(case.x_train, k=300 if len(case.x_train) > 1000 else 2)
    rows += [
        [round(rng.gauss(value, scale * distance), decimals) for value in rows[0]]
        for distance in (1, 3, 10)
    ]
    return [*rows, [0.0] * len(rows[0])]
