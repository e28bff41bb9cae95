"""Compare the numbers that a program computes with those of mutants.

Many mutants make the same predictions by chance, so a match also needs the same class scores.
"""

from typing import Any, NamedTuple

import numpy as np

import solution
from nbkit.cases.model import Case
from nbkit.grading.checks.program import ProgramUnderTest
from nbkit.grading.diagnosis.mutants import (
    MutantTable,
    compute_case_log_densities,
    compute_scores,
    count_mistakes,
    has_mistake,
    has_product_score,
)
from nbkit.grading.execution.instrumentation import find_class_scores
from nbkit.grading.inputs.probes import ProbeSpec, build_small_probe
from nbkit.grading.mistakes import ARGMIN, PRIOR_DROPPED
from nbkit.grading.oracle.intermediates import Array
from nbkit.grading.oracle.tolerances import LOG_ROOT_TWO_PI, MAX_VARIANCE_EPSILON
from nbkit.grading.report import Step

# Three classes give only two score differences per row, so one row is too little evidence.
TRACED_ROW_COUNT = 3
VALUE_REL_TOL = 2e-5
# Any computation that underflows contains a 0, so smaller values identify nothing.
MIN_DISTINCTIVE_VALUE = 1e-30

# For each traced test row: its case, and the distinct score vectors of shape (classes, 1) that the
# program computes for it, in reverse order. The program predicts from the first of them.
TracedScores = list[tuple[Case, list[Array]]]


class ScoreTolerance(NamedTuple):
    """The allowed error in score differences: a constant plus a fraction of the scores' range."""

    absolute: float
    relative: float


# Allows for an epsilon of up to 1e-6. Only this tolerance separates similar mutants.
STRICT_TOLERANCE = ScoreTolerance(absolute=1e-3, relative=1e-3)
# Allows for the largest accepted epsilon.
LOOSE_TOLERANCE = ScoreTolerance(
    absolute=20 * MAX_VARIANCE_EPSILON, relative=10 * MAX_VARIANCE_EPSILON
)


def count_matching_values(observed: Any, expected: Any, rel_tol: float = VALUE_REL_TOL) -> int:
    """Return how many distinct, finite, nonzero values of `expected` occur in `observed`.

    `observed` is a flat sequence, and `expected` may have any shape. Two values match if they are
    within the relative tolerance `rel_tol`.
    """
    values = np.unique(expected)
    values = values[np.isfinite(values) & (abs(values) > MIN_DISTINCTIVE_VALUE)]
    return int(np.isclose(values[:, None], observed, rtol=rel_tol, atol=0).any(axis=1).sum())


def trace_class_scores(
    program: ProgramUnderTest, spec: ProbeSpec, stubbed_steps: frozenset[Step]
) -> TracedScores:
    """Return (one-row case, score vectors) for the first test rows of a generated case of `spec`.

    The vectors are the distinct candidates for the class scores that `program` computes for that
    row, last computed first, each of shape (classes, 1). With two classes, each vector is also
    included in reverse class order. `stubbed_steps` are replaced with reference stubs.
    """
    case, traced = build_small_probe(spec, row_count=TRACED_ROW_COUNT), []
    for row in case.x_test:
        scores_by_node = find_class_scores(program.value_tracer, case, row, stubbed_steps)
        distinct = dict.fromkeys(map(tuple, reversed(scores_by_node.values())))
        # `1 if score(1) > score(0) else 0` computes the scores in reverse class order.
        directions = (1, -1) if spec.class_count == 2 else (1,)
        vectors = [
            np.array(scores)[::direction, None] for direction in directions for scores in distinct
        ]
        traced.append((case._replace(x_test=[row]), vectors))
    return traced


def filter_by_scores(
    table: MutantTable, traced: TracedScores, tolerance: ScoreTolerance
) -> MutantTable:
    """Return the mutants in `table` whose class scores match a traced vector on every `traced` row.

    The scores must match up to a constant, within `tolerance`. The result is empty if a row has no
    vectors.
    """
    for case, vectors in traced:
        if not vectors or not len(table):
            return table[:0]
        table = table[_match_row_scores(table, case, vectors, tolerance)]
    return table


def _match_row_scores(
    table: MutantTable, case: Case, vectors: list[Array], tolerance: ScoreTolerance
) -> Array:
    """Return a mask of the mutants in `table` whose scores on `case` match one of the `vectors`.

    `case` has one test row. A vector matches if it, its log or its negation differs from the
    mutant's log-scale scores by a constant, within `tolerance`. A mutant with at most one mistake
    also matches a doubled negation. A mutant that takes the argmin matches only `vectors[0]` or its
    log. A mutant without a prior is rejected if `vectors[0]` adds the log prior of one class to
    every score.
    """
    matches, adds_fixed_prior = np.zeros((2, len(table)), bool)
    is_product, has_argmin = has_product_score(table), has_mistake(table, ARGMIN)
    # With two mistakes, a factor of 2 could make a mutant match a program that has a third.
    may_be_doubled = count_mistakes(table) <= 1
    logs = compute_case_log_densities(table, case)
    # Omitting 2 * pi is valid, but it changes the scores of some mutants, such as a log product.
    for log_densities in (logs, logs + LOG_ROOT_TWO_PI):
        # The shape is (classes, mutants), because NumPy is slow along a short last axis.
        scores = np.ascontiguousarray(compute_scores(table, case, log_densities)[:, 0].T)
        expected = np.where(is_product, np.log(abs(scores)), scores)
        max_error = tolerance.absolute + tolerance.relative * np.ptp(expected, axis=0)
        for vector in vectors:
            # A program may minimize a cost: the negated score, doubled to remove the factors 1/2.
            is_score, is_probability, is_cost, is_doubled_cost = (
                np.ptp(form - expected, axis=0) <= max_error
                for form in (vector, np.log(abs(vector)), -vector, -vector / 2)
            )
            is_direct = is_score | is_probability
            matches |= (is_direct | is_cost | (is_doubled_cost & may_be_doubled)) & ~has_argmin
            if vector is vectors[0]:
                # argmin is a mistake only if it is applied to the scores, not to costs.
                matches |= is_direct & (vector.argmin() == scores.argmin(axis=0))
        adds_fixed_prior |= _has_fixed_prior(vectors[0], expected, case)
    return np.asarray(matches & ~(adds_fixed_prior & has_mistake(table, PRIOR_DROPPED)))


def _has_fixed_prior(vector: Array, expected: Array, case: Case) -> Array:
    """Return, for each mutant, whether `vector` is its scores plus the log prior of a single class.

    `expected` holds the scores, of shape (classes, mutants). `vector` is tested both as it is and
    as its log. The priors come from `case`, and those close to uniform are ignored. A program that
    adds `log(prior[0])` to every score predicts as if it had no prior, but its fault is the index.
    """
    priors, max_error = np.array(solution.priors(case.y_train)), LOOSE_TOLERANCE.absolute
    # A uniform prior is equivalent to none.
    log_priors = np.log(priors[abs(priors - 1 / len(priors)) > max_error])
    # The shape is (forms, priors, classes, mutants).
    errors = np.array([vector, np.log(vector)])[:, None] - expected - log_priors[:, None, None]
    return np.asarray((abs(errors) <= max_error).all(axis=2).any(axis=(0, 1)))
