"""Diagnose a skeleton program one step at a time, so that no step's mistake hides another's."""

from typing import Any

import numpy as np

from nbkit.grading import mistakes
from nbkit.grading.checks.program import ProgramUnderTest
from nbkit.grading.checks.step_checks import (
    CaseResult,
)
from nbkit.grading.checks.step_outputs import (
    flatten_numbers,
    get_statistics_pair,
    parse_class_matrix,
)
from nbkit.grading.diagnosis.match_outputs import NOMINAL_SPECS, diagnose_from_outputs
from nbkit.grading.diagnosis.mutants import (
    DENSITY_SITES,
    PREDICTION_SITES,
    STATISTICS_SITES,
    UNMUTATED,
    Mutant,
    build_mutant_table,
    build_single_mutant,
    compute_log_densities,
    compute_statistics,
    get_mistakes,
    get_site_values,
    merge_mutants,
    select_simplest_mutants,
)
from nbkit.grading.diagnosis.results import DiagnosedMistake, Diagnosis
from nbkit.grading.execution.options import RunOptions
from nbkit.grading.inputs.probes import ProbeSpec, build_small_probe
from nbkit.grading.mistakes import Mistake
from nbkit.grading.oracle.intermediates import Array
from nbkit.grading.oracle.tolerances import MAX_PROBABILITY_EPSILON, MAX_VARIANCE_EPSILON
from nbkit.grading.report import Step

PROBE_COUNT, TEST_ROW_COUNT = 3, 6
# Allows for the largest accepted epsilon in a variance.
STATISTICS_TOL = 2 * MAX_VARIANCE_EPSILON
# The effect of such an epsilon on a log density.
LOG_DENSITY_ABS_TOL, LOG_DENSITY_REL_TOL = 20 * MAX_VARIANCE_EPSILON, 5 * MAX_VARIANCE_EPSILON
# Below this, an epsilon that is added to a density could change its log by more than that.
MIN_COMPARED_DENSITY = MAX_PROBABILITY_EPSILON / LOG_DENSITY_ABS_TOL
# A mutant could match fewer values by chance.
MIN_COMPARED_VALUES = 13
# The sum of smoothed or rounded priors is within this of 1.
PRIOR_SUM_TOL = 0.02

# Step 1 may store its statistics in any form that step 3 reads correctly.
_COMPENSATED_STEPS = frozenset({Step.STATISTICS, Step.DENSITY})
# These are mistakes in step 4 only for one form of step 3's output, logs or densities.
_FORM_DEPENDENT_MISTAKES = (mistakes.DENSITIES_SUMMED, mistakes.LOGS_MULTIPLIED, mistakes.LOG_TWICE)


def diagnose_from_steps(program: ProgramUnderTest) -> Diagnosis:
    """Return the formula mistakes of a skeleton `program`, each with the step that makes it.

    The outputs of steps 1 and 3 are matched to mutants (variants of the reference formula), and the
    priors are tested directly. Step 4 is diagnosed from its predictions, with reference stubs for
    step 3 and for a failing step 1 or 2. If the output of step 1 has a nonstandard shape and a
    mutant matches the predictions of the whole program, return that diagnosis instead, whose
    mistakes have no step.
    """
    spec = min(NOMINAL_SPECS, key=lambda spec: _compute_spec_sort_key(program, spec))
    cases = [build_small_probe(spec, index, TEST_ROW_COUNT) for index in range(PROBE_COUNT)]
    results = [program.check_case(case) for case in cases]
    failures = {
        step: mismatch
        for result in results
        for step, mismatch in result.step_checks.items()
        if mismatch
    }
    statistics_failure = failures.get(Step.STATISTICS)
    if statistics_failure and statistics_failure.has_wrong_shape:
        diagnosis = diagnose_from_outputs(program, (spec,))
        if diagnosis.has_matching_mutant and diagnosis.probe_spec == spec:
            return diagnosis._replace(compensated_steps=_COMPENSATED_STEPS)

    statistics_mutant = _match_statistics(results) if statistics_failure else UNMUTATED
    if statistics_failure and Step.DENSITY not in results[0].step_checks:
        # Step 3 could not be checked on the output of step 1, such as a negative variance.
        options = RunOptions(frozenset({Step.STATISTICS}))
        results = [program.check_case(case, options) for case in cases]
    density_fails = any(result.step_checks.get(Step.DENSITY) for result in results)
    density_mutant = _match_densities(results) if density_fails else UNMUTATED
    failed_fit_steps = frozenset(failures.keys() & {Step.STATISTICS, Step.PRIORS})
    diagnosis = _diagnose_prediction(program, spec, failed_fit_steps, results[0].run.used_step_3)

    mistakes_by_step = {
        Step.STATISTICS: get_mistakes(statistics_mutant),
        Step.PRIORS: _diagnose_priors(results) if Step.PRIORS in failures else set(),
        Step.DENSITY: get_mistakes(density_mutant),
        Step.PREDICTION: diagnosis.mistakes,
    }
    diagnosed = tuple(
        DiagnosedMistake(mistake, step)
        for step, step_mistakes in mistakes_by_step.items()
        for mistake in step_mistakes
    )
    mutant = merge_mutants(statistics_mutant, density_mutant, diagnosis.mutant)
    return _cancel_inverse_powers(diagnosis._replace(diagnosed_mistakes=diagnosed, mutant=mutant))


def _cancel_inverse_powers(diagnosis: Diagnosis) -> Diagnosis:
    """Return `diagnosis` without a power of the variance in step 1 that step 3 undoes.

    For example, step 1 may store standard deviations if step 3 squares them. In that situation,
    both mutations and their mistakes are removed, and steps 1 and 3 are marked as compensating each
    other. Otherwise `diagnosis` is returned unchanged.
    """
    mutant = diagnosis.mutant.copy()
    stored_power = get_site_values(mutant, "stored_power")
    if stored_power == 1 or (stored_power * get_site_values(mutant, "powers") != 1).any():
        return diagnosis
    mutant["stored_power"] = mutant["powers"] = 0
    diagnosis = diagnosis._replace(mutant=mutant, compensated_steps=_COMPENSATED_STEPS)
    return diagnosis.remove_mistakes(
        mistakes.DEVIATION_FOR_VARIANCE, mistakes.VARIANCE_FOR_DEVIATION
    )


def _compute_spec_sort_key(program: ProgramUnderTest, spec: ProbeSpec) -> tuple[int, int]:
    """Return a key that is lower the better `program` works on a small generated case of `spec`.

    The key is (-number of checked steps with usable output, number of failed steps). An output is
    unusable if the step raises, returns the wrong shape or returns NaN.
    """
    step_checks = program.check_case(build_small_probe(spec)).step_checks
    mismatches = list(filter(None, step_checks.values()))
    unusable_count = sum(
        bool(mismatch.exception) or mismatch.has_wrong_shape or "nan" in repr(mismatch.actual)
        for mismatch in mismatches
    )
    return unusable_count - len(step_checks), len(mismatches)


def _match_statistics(results: list[CaseResult]) -> Mutant:
    """Return the simplest mutant that computes the means and variances of step 1 in `results`.

    If step 1 returned one row per feature instead of one per class, the mutant also has the
    transposition mistake. Return `UNMUTATED` if the output cannot be parsed or no mutant matches.
    """
    table, layout = build_mutant_table(STATISTICS_SITES), UNMUTATED
    for result in results:
        outputs = result.parsed_outputs
        actual: list[Any] = [outputs.means, outputs.variances] if outputs else [None]
        if not all(actual):
            features, class_count = (
                list(range(len(result.case.x_train[0]))),
                len(result.reference.classes),
            )
            actual = [
                parse_class_matrix(item, features, class_count)
                for item in get_statistics_pair(result.run)
            ]
            if not all(actual):
                return UNMUTATED
            actual, layout = (
                list(map(np.transpose, actual)),
                build_single_mutant("estimator", mistakes.TRANSPOSED),
            )
        expected = np.stack(compute_statistics(table, result.case), axis=1)
        is_close = np.isclose(expected, np.array(actual), rtol=STATISTICS_TOL, atol=STATISTICS_TOL)
        table = table[is_close.all(axis=(1, 2, 3))]
    return merge_mutants(select_simplest_mutants(table)[0], layout) if len(table) else UNMUTATED


def _diagnose_priors(results: list[CaseResult]) -> set[Mistake]:
    """Return the set of mistakes that explain the priors that step 2 returned in all `results`.

    The priors may be equal for all classes, inversely proportional to the true priors, or
    proportional to them without summing to 1. The set is empty if none of these holds, or if a
    prior is missing or not positive.
    """
    rows = [result.parsed_outputs and result.parsed_outputs.priors for result in results]
    if not all(priors and min(priors) > 0 for priors in rows):
        return set()
    actual, expected = np.array(rows), np.array([result.reference.prior for result in results])
    # Each mistake makes one quantity the same for all classes.
    invariants = {mistakes.EQUAL_PRIORS: actual, mistakes.PRIOR_DIVIDED: actual * expected}
    if not np.isclose(actual.sum(axis=1), 1, atol=PRIOR_SUM_TOL).any():
        invariants[mistakes.PRIOR_NOT_A_SHARE] = actual / expected
    return {mistake for mistake, values in invariants.items() if np.allclose(values, values[:, :1])}


def _match_densities(results: list[CaseResult]) -> Mutant:
    """Return the simplest mutant that computes the outputs of step 3 in `results`.

    The mutants use the program's own means and variances, and their log densities may differ from
    the program's by a constant. Step 3 may return one value per feature, their product or their
    sum; for the sum, the mutant also has the summed-densities mistake. Return `UNMUTATED` if the
    outputs cannot be parsed or no mutant matches.
    """
    table, outputs, logs_by_case = build_mutant_table(DENSITY_SITES), [], []
    for result in results:
        parsed = result.parsed_outputs
        if not (
            parsed
            and parsed.means
            and parsed.variances
            and (values := flatten_numbers(parsed.densities))
        ):
            return UNMUTATED
        outputs += values
        means, variances = np.array([parsed.means]), np.array([parsed.variances])
        logs_by_case.append(compute_log_densities(table, means, variances, result.case.x_test))
    logs, actual = np.concatenate(logs_by_case, axis=1), np.array(outputs)
    if not results[0].conventions.returns_log_densities:
        actual = np.log(np.where(actual > MIN_COMPARED_DENSITY, actual, np.nan))
    # Step 3 may return one value per feature, their product or, by mistake, their sum.
    for expected, reduction in (
        (logs, UNMUTATED),
        (logs.sum(axis=-1), UNMUTATED),
        (
            np.log(np.exp(logs).sum(axis=-1)),
            build_single_mutant("reduction", mistakes.DENSITIES_SUMMED),
        ),
    ):
        if len(matches := table[_match_up_to_constant(expected.reshape(len(table), -1), actual)]):
            return merge_mutants(select_simplest_mutants(matches)[0], reduction)
    return UNMUTATED


def _match_up_to_constant(expected: Array, actual: Array) -> Array:
    """Return, for each row of `expected`, whether it is close to `actual` plus a constant.

    Only the finite elements of `actual` are compared. The result is all False if the lengths
    differ, or if there are fewer than `MIN_COMPARED_VALUES` finite elements.
    """
    is_finite = np.isfinite(actual)
    if expected.shape[1] != len(actual) or is_finite.sum() < MIN_COMPARED_VALUES:
        return np.zeros(len(expected), bool)
    errors = (expected - actual)[:, is_finite]
    errors -= np.median(errors, axis=1, keepdims=True)
    max_errors = LOG_DENSITY_ABS_TOL + LOG_DENSITY_REL_TOL * abs(actual[is_finite])
    return (abs(errors) < max_errors).all(axis=1)


def _diagnose_prediction(
    program: ProgramUnderTest, spec: ProbeSpec, failed_steps: frozenset[Step], calls_step_3: bool
) -> Diagnosis:
    """Return the diagnosis of step 4, from its predictions on the generated cases of `spec`.

    Reference stubs replace `failed_steps` and, if `calls_step_3`, step 3. Otherwise step 4 computes
    its own densities, which are then diagnosed too. A blank step 4 has no mistakes, except that
    summed densities are reported if a drill supplies the reference step 4 and step 3 returns
    densities instead of logs. While step 3 is unimplemented, mistakes that depend on whether it
    returns logs are omitted.
    """
    conventions = program.conventions
    returns_densities = not (conventions.returns_log_densities or conventions.step_3_fails)
    # A one-step drill supplies the reference step 4, which sums what step 3 returns.
    if Step.PREDICTION in conventions.excluded_steps and returns_densities:
        return Diagnosis((DiagnosedMistake(mistakes.DENSITIES_SUMMED, Step.PREDICTION),), spec)
    if Step.PREDICTION in conventions.steps_without_code:
        return Diagnosis(probe_spec=spec)
    sites = PREDICTION_SITES if calls_step_3 else DENSITY_SITES + PREDICTION_SITES
    stubbed_steps = failed_steps | {Step.DENSITY} if calls_step_3 else failed_steps
    diagnosis = diagnose_from_outputs(program, (spec,), sites, stubbed_steps)
    is_form_unknown = Step.DENSITY in conventions.unimplemented_steps
    return diagnosis.remove_mistakes(*_FORM_DEPENDENT_MISTAKES) if is_form_unknown else diagnosis
