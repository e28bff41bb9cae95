"""Diagnose a program's formula by finding the simplest mutant that behaves as the program does.

A mutant is a variant of the reference formula, and a probe is a generated test case. For each
`ProbeSpec`, ordinary ones first: collect the program's predictions on the probes, keep the mutants
that have its class scores and make those predictions, and report the mistakes that they share.
"""

import math
from collections import Counter

import numpy as np

import solution
from nbkit.cases.model import Case
from nbkit.grading import mistakes
from nbkit.grading.checks.program import ProgramUnderTest
from nbkit.grading.checks.step_outputs import is_same_label
from nbkit.grading.diagnosis.match_values import (
    LOOSE_TOLERANCE,
    STRICT_TOLERANCE,
    TracedScores,
    count_matching_values,
    filter_by_scores,
    trace_class_scores,
)
from nbkit.grading.diagnosis.mutants import (
    OUTPUT_SITES,
    UNMUTATED,
    Mutant,
    MutantTable,
    build_mutant_table,
    compute_decision_scores,
    count_mistakes,
    get_mistakes,
    has_mistake,
    select_simplest_mutants,
)
from nbkit.grading.diagnosis.results import DiagnosedMistake, Diagnosis
from nbkit.grading.inputs.probes import ProbeSpec, build_probe_cases, build_small_probe
from nbkit.grading.inputs.transforms import relabel_case
from nbkit.grading.oracle.tolerances import MAX_VARIANCE_EPSILON
from nbkit.grading.report import NO_STEPS, Step
from nbkit.grading.source.math_patterns import collect_numeric_literals

# A program that uses labels as indices works only if they start at 0, or only if they start at 1.
NOMINAL_SPECS = (ProbeSpec(), ProbeSpec(first_label=1))
TWO_CLASS_SPECS = (ProbeSpec(class_count=2), ProbeSpec(class_count=2, first_label=1))
# Of 250 test rows. An epsilon can change a prediction near the decision boundary.
MAX_MISMATCHED_ROWS = 4
# If fewer rows than this differ from the most frequent prediction, almost any mutant matches.
MIN_INFORMATIVE_ROWS = 10
# An epsilon up to this size keeps the scores within the strict tolerance.
MAX_NEGLIGIBLE_EPSILON = 1e-7

# Each probe, with the class index that the program predicts for each of its test rows.
ProbePredictions = list[tuple[Case, list[int]]]


def diagnose_from_outputs(
    program: ProgramUnderTest,
    specs: tuple[ProbeSpec, ...] = NOMINAL_SPECS + TWO_CLASS_SPECS,
    sites: tuple[str, ...] = OUTPUT_SITES,
    stubbed_steps: frozenset[Step] = NO_STEPS,
) -> Diagnosis:
    """Return the diagnosis from the simplest formula mutants that behave as `program` does.

    Only mutations at `sites` are considered. `program` runs on the generated cases of each of
    `specs`, and then on variants with low variances or fewer features, until some mutants reproduce
    its class scores and predictions. `stubbed_steps` are replaced with reference stubs in every
    run.

    The diagnosis has the mistakes that all of those mutants share. A dropped prior is reported as
    equal priors if `program` appears to compute a uniform prior. If no mutant matches, the
    diagnosis has no mistakes, and its spec is the first one that gave usable predictions, or else
    `specs[0]`.
    """
    # Low variances make log densities positive, 3 features make the statistics square, and 1
    # feature needs no reduction. Each lets a program with some mistake make usable predictions.
    special_specs = [spec._replace(low_variance=True) for spec in specs[:2]]
    special_specs += [spec._replace(feature_count=n) for n in (3, 2, 1) for spec in specs[:2]]
    # The first spec with usable predictions that no mutant matches, and those predictions.
    unmatched: tuple[ProbeSpec, ProbePredictions] | None = None
    for spec in (*specs, *special_specs):
        is_promising = not unmatched or _is_spec_worth_trying(program, spec, *unmatched)
        predictions = _collect_predictions(program, spec, stubbed_steps) if is_promising else []
        if not predictions:
            continue
        table = build_mutant_table(sites)
        if unmatched and spec not in specs:
            # The program works on nominal probes, so only a transposition explains a difference.
            table = table[has_mistake(table, mistakes.TRANSPOSED)]
        elif spec.low_variance:
            # The log of a product of logs is log-twice's score, but it works on nominal probes.
            table = table[~has_mistake(table, mistakes.LOGS_MULTIPLIED)]
        scores = trace_class_scores(program, spec, stubbed_steps)
        if mutants := _find_matching_mutants(program, table, scores, predictions):
            shared = set.intersection(*map(get_mistakes, mutants))
            if mistakes.PRIOR_DROPPED in shared and _appears_to_compute_uniform_prior(
                program, spec, stubbed_steps
            ):
                shared = shared - {mistakes.PRIOR_DROPPED} | {mistakes.EQUAL_PRIORS}
            return Diagnosis(
                tuple(map(DiagnosedMistake, shared)),
                spec,
                mutants[0],
                has_matching_mutant=True,
                stubbed_steps=stubbed_steps,
            )
        unmatched = unmatched or (spec, predictions)
    return Diagnosis(
        probe_spec=unmatched[0] if unmatched else specs[0],
        predictions_vary=bool(unmatched),
        stubbed_steps=stubbed_steps,
    )


def _is_spec_worth_trying(
    program: ProgramUnderTest, spec: ProbeSpec, unmatched: ProbeSpec, predictions: ProbePredictions
) -> bool:
    """Return whether to try `spec` after no mutant matched the `predictions` for spec `unmatched`.

    The result is True in three situations. `spec` only starts the labels at 1, and that does more
    than add 1 to each prediction. `spec` is an ordinary two-class spec, and `program` never
    predicted the third class. Or `spec` only changes the feature count to 3, which makes transposed
    statistics usable, and `program` does not use the skeleton.
    """
    if spec == unmatched._replace(first_label=1):
        # Only if labels from 1 do more than shift the predictions.
        case, class_indices = predictions[0]
        shifted = [index + 1 for index in class_indices]
        return program.predict_labels(relabel_case(case, spec.labels)) != shifted
    if spec.class_count < unmatched.class_count:
        ignores_last_class = all(spec.class_count not in indices for _, indices in predictions)
        return ignores_last_class and spec in TWO_CLASS_SPECS
    # In the skeleton, the output of step 1 already shows a transposition.
    return spec == unmatched._replace(feature_count=3) and not program.conventions.uses_skeleton


def _collect_predictions(
    program: ProgramUnderTest, spec: ProbeSpec, stubbed_steps: frozenset[Step]
) -> ProbePredictions:
    """Return (case, predicted class index of each test row) for each generated case of `spec`.

    `program` runs with `stubbed_steps` replaced by reference stubs. If the predictions on the first
    two cases are correct, only those two are returned. Return [] if a test row gets no valid label,
    or if in total fewer than `MIN_INFORMATIVE_ROWS` rows differ from the most frequent prediction
    of their case.
    """
    predictions: ProbePredictions = []
    for case in build_probe_cases(spec):
        class_indices = [
            index
            for output in program.predict_labels(case, stubbed_steps) or []
            for index, label in enumerate(spec.labels)
            # A program that does not combine the features returns one label per feature.
            if is_same_label(output, label) or (spec.feature_count == 1 and output == [label])
        ]
        if len(class_indices) != len(case.x_test):
            return []
        predictions.append((case, class_indices))
        if len(predictions) == 2 and _has_correct_predictions(predictions):
            return predictions
    informative_count = sum(len(row) - max(Counter(row).values()) for _, row in predictions)
    return predictions if informative_count >= MIN_INFORMATIVE_ROWS else []


def _find_matching_mutants(
    program: ProgramUnderTest,
    table: MutantTable,
    scores: TracedScores,
    predictions: ProbePredictions,
) -> list[Mutant]:
    """Return the simplest mutants in `table` that reproduce the traced `scores` and `predictions`.

    Mutants with at most two mistakes are tried first. Those that match the scores within the strict
    tolerance take precedence over looser matches, and those without an `UNLISTED` mutation win a
    tie. If none of the mutants with at most two mistakes matches but the predictions are correct,
    return `[UNMUTATED]`. Return [] if no mutant matches. The literals of `program` decide the
    tolerance for mutants with more mistakes.
    """
    has_large_epsilon = any(
        MAX_NEGLIGIBLE_EPSILON < n <= MAX_VARIANCE_EPSILON
        for n in collect_numeric_literals(program.tree)
    )
    # The few mutants with up to two mistakes match most programs. Among the thousands of others,
    # one may be close by chance, so the loose tolerance needs an epsilon that justifies it.
    is_simple = count_mistakes(table) <= 2
    for candidates, tolerance in (
        (table[is_simple], LOOSE_TOLERANCE),
        (table[~is_simple], LOOSE_TOLERANCE if has_large_epsilon else STRICT_TOLERANCE),
    ):
        close = filter_by_scores(candidates, scores, tolerance)
        closest = filter_by_scores(close, scores, STRICT_TOLERANCE)
        if len(matches := _filter_by_predictions(closest if len(closest) else close, predictions)):
            return select_simplest_mutants(matches)
        if _has_correct_predictions(predictions):
            return [UNMUTATED]
    return []


def _has_correct_predictions(predictions: ProbePredictions) -> bool:
    """Return whether the reference formula makes exactly these `predictions`."""
    return len(_filter_by_predictions(UNMUTATED, predictions, max_mismatches=0)) > 0


def _filter_by_predictions(
    table: MutantTable, predictions: ProbePredictions, max_mismatches: int = MAX_MISMATCHED_ROWS
) -> MutantTable:
    """Return the mutants in `table` that reproduce `predictions`, except on `max_mismatches` rows.

    The limit applies to the total over all cases. A row with a NaN score counts as a mismatch.
    """
    counts = np.zeros(len(table), int)
    for case, class_indices in predictions:
        if len(table):
            scores = compute_decision_scores(table, case)
            counts += (
                (scores.argmax(axis=-1) != class_indices) | np.isnan(scores).any(axis=-1)
            ).sum(axis=1)
            table, counts = table[counts <= max_mismatches], counts[counts <= max_mismatches]
    return table


def _appears_to_compute_uniform_prior(
    program: ProgramUnderTest, spec: ProbeSpec, stubbed_steps: frozenset[Step]
) -> bool:
    """Guess from the numbers that `program` computes whether it gives all classes the same prior.

    This heuristic traces one test row of a generated case of `spec`, with `stubbed_steps` replaced
    by reference stubs. It returns True if some true prior is missing from the traced numbers and a
    typical uniform value, such as 1 / class_count, occurs in them. It always returns False for two
    classes, because 0.5 also occurs in the density formula.
    """
    # In this probe, no true prior or class size equals one of the uniform values.
    case, class_count = build_small_probe(spec, index=2, row_count=1), spec.class_count
    observed = program.trace_numbers(case, stubbed_steps)
    row_count = len(case.x_train)
    uniform = [1 / class_count, 1 / row_count, class_count / row_count, math.log(class_count)]
    return (
        # With two classes, the uniform prior 0.5 also occurs in the density.
        class_count > 2
        and count_matching_values(observed, solution.priors(case.y_train)) < class_count
        and count_matching_values(observed, uniform) > 0
    )
