"""Detectors for mistakes in control flow and in state that outlives a call."""

import re

import numpy as np

from nbkit.grading import mistakes
from nbkit.grading.checks.program import ProgramUnderTest, has_distinct_labels
from nbkit.grading.checks.step_outputs import is_same_label
from nbkit.grading.diagnosis.detectors.registry import Detections, detector
from nbkit.grading.diagnosis.match_values import count_matching_values
from nbkit.grading.diagnosis.mutants import (
    compute_case_log_densities,
    compute_decision_scores,
    compute_scores,
)
from nbkit.grading.diagnosis.results import DiagnosedMistake, Diagnosis
from nbkit.grading.execution.options import RunOptions
from nbkit.grading.execution.results import ExceptionInfo, RunResult
from nbkit.grading.inputs.probes import ProbeSpec, build_probe_cases, build_small_probe
from nbkit.grading.inputs.transforms import build_setup_case, relabel_case
from nbkit.grading.report import SKELETON_STEPS, Step
from nbkit.grading.source.math_patterns import can_combine_features
from nbkit.grading.source.queries import has_early_loop_exit
from nbkit.grading.source.skeleton import find_functions_without_return, find_step_methods
from nbkit.reference.source import STEP_METHOD_NAMES

# A running maximum usually starts at 0 or -1. No epsilon moves these scores past either value.
MIN_HIGH_SCORE, MAX_HIGH_SCORE, MAX_LOW_SCORE = 0.05, 2, -1.05
# An epsilon may change the remaining predictions.
MIN_MATCHING_FRACTION = 0.9


@detector(mistakes.NO_RETURN)
def detect_missing_return(program: ProgramUnderTest, diagnosis: Diagnosis) -> Detections:
    """Yield a detection if a function of `program` lacks a return statement and a None results.

    In the skeleton, yield one for each of steps 3 and 4 that lacks the statement and returns None.
    If there is no such step, yield one without a step if the output or every prediction is None, or
    if an exception mentions NoneType. A detection has the line of the last statement of each
    function concerned.
    """
    if not (last_lines := find_functions_without_return(program.tree)):
        return
    case = build_small_probe(diagnosis.probe_spec)
    run = program.run(case)
    returns_none = {
        Step.DENSITY: "None" in repr(run.densities),
        Step.PREDICTION: program.extract_labels(run, case) == [None] * len(case.x_test),
    }
    in_steps = [
        DiagnosedMistake(mistakes.NO_RETURN, step, lines=(last_lines[STEP_METHOD_NAMES[step]],))
        for step in returns_none
        if returns_none[step] and STEP_METHOD_NAMES[step] in last_lines
    ]
    raises_on_none = any("NoneType" in exception.message for exception in run.exceptions.values())
    outputs_none = run.output is None and not run.exceptions
    if in_steps and program.conventions.uses_skeleton:
        yield from in_steps
    elif returns_none[Step.PREDICTION] or raises_on_none or outputs_none:
        yield DiagnosedMistake(mistakes.NO_RETURN, lines=tuple(last_lines.values()))


@detector(mistakes.FEATURES_UNCOMBINED)
def detect_uncombined_features(program: ProgramUnderTest, diagnosis: Diagnosis) -> Detections:
    """Yield a detection if `program` never combines the per-feature densities into one score.

    The evidence is a separate score for each feature, or a TypeError from arithmetic on the list
    that step 3 returns. Nothing is yielded while step 3 is unimplemented or raises.
    """
    run = program.run(build_small_probe(diagnosis.probe_spec))
    # Until step 3 works, it is unknown whether it combines the features itself.
    density_works = not (
        Step.DENSITY in program.conventions.unimplemented_steps or Step.DENSITY in run.exceptions
    )
    if density_works and (
        _has_score_per_feature(program, diagnosis) or _has_list_operand(program, run)
    ):
        yield DiagnosedMistake(mistakes.FEATURES_UNCOMBINED, Step.PREDICTION)


def _has_score_per_feature(program: ProgramUnderTest, diagnosis: Diagnosis) -> bool:
    """Return whether `program` computes a score for each feature, but never the combined score.

    The numbers that `program` computes on a case with several features are compared with the scores
    of the mutant in `diagnosis`. The result is False unless that mutant was matched on cases with
    one feature.
    """
    if not diagnosis.has_matching_mutant or diagnosis.probe_spec.feature_count != 1:
        return False
    feature_count, mutant = ProbeSpec().feature_count, diagnosis.mutant
    case = build_small_probe(
        diagnosis.probe_spec._replace(feature_count=feature_count), row_count=1
    )
    observed = program.trace_numbers(case, diagnosis.stubbed_steps)
    logs = compute_case_log_densities(mutant, case)
    separate = [compute_scores(mutant, case, logs[..., [index]]) for index in range(feature_count)]
    separate_count, combined_count = (
        count_matching_values(observed, [scores, np.exp(scores)])
        for scores in (np.array(separate), compute_scores(mutant, case, logs))
    )
    return separate_count >= feature_count and not combined_count


def _has_list_operand(program: ProgramUnderTest, run: RunResult) -> bool:
    """Return whether step 4 appears to do arithmetic on the list that step 3 returns in `run`.

    This holds if step 4 calls step 3, raises a TypeError that mentions a list, and contains no code
    that could combine the features.
    """
    match run.exceptions.get(Step.PREDICTION):
        case ExceptionInfo("TypeError", message) if run.used_step_3 and re.search(
            "list|sequence", message
        ):
            return not can_combine_features(
                find_step_methods(program.tree).get(Step.PREDICTION, program.tree)
            )
    return False


@detector(mistakes.BEST_STARTS_AT_ZERO, suppressed_by=(mistakes.LOG_TWICE,))
def detect_high_initial_maximum(program: ProgramUnderTest, diagnosis: Diagnosis) -> Detections:
    """Yield a detection if the search for the best score appears to start at 0 or -1, not at -inf.

    The evidence is that `program` predicts as the mutant in `diagnosis` does on most rows whose
    best score is from `MIN_HIGH_SCORE` to `MAX_HIGH_SCORE`, but gives at most one distinct label to
    the rows whose best score is below -1. Nothing is yielded unless that mutant was matched on
    low-variance cases.
    """
    spec = diagnosis.probe_spec
    if not diagnosis.has_matching_mutant or not spec.low_variance:
        return
    case = build_probe_cases(spec)[0]
    # The classes are near the origin, so scaling a row lowers its scores.
    rows = np.array([np.multiply(row, scale) for row in case.x_test for scale in (1.5, 2, 3, 5)])
    scores = compute_decision_scores(diagnosis.mutant, case._replace(x_test=rows.tolist()))[0]
    best_scores, expected = scores.max(axis=-1), scores.argmax(axis=-1) + spec.first_label
    is_high = (best_scores > MIN_HIGH_SCORE) & (best_scores < MAX_HIGH_SCORE)
    is_low = best_scores < MAX_LOW_SCORE
    high_labels, low_labels = (
        program.predict_labels(case._replace(x_test=rows[mask].tolist()), diagnosis.stubbed_steps)
        for mask in (is_high, is_low)
    )
    match_count = sum(map(is_same_label, high_labels or [], expected[is_high].tolist()))
    follows_mutant = match_count > MIN_MATCHING_FRACTION * is_high.sum()
    if follows_mutant and is_low.any() and not has_distinct_labels(low_labels):
        yield DiagnosedMistake(mistakes.BEST_STARTS_AT_ZERO, Step.PREDICTION)


@detector(mistakes.FIRST_CLASS_ONLY)
def detect_first_class_only(program: ProgramUnderTest, diagnosis: Diagnosis) -> Detections:
    """Yield a detection if `program` exits a loop early and always predicts the first class.

    In the skeleton, the loop must be in step 4. Nothing is yielded if a run issues a warning,
    because NaN scores have the same symptom.
    """
    spec, uses_skeleton = diagnosis.probe_spec, program.conventions.uses_skeleton
    scope = find_step_methods(program.tree).get(Step.PREDICTION) if uses_skeleton else program.tree
    if diagnosis.predictions_vary or not scope or not has_early_loop_exit(scope):
        return
    cases = build_probe_cases(spec)[:2] + build_probe_cases(spec._replace(low_variance=True))[:1]
    # The first class of a probe is also the largest, so add a case in which it is the smallest.
    flipped = relabel_case(cases[0], spec.labels[::-1])
    cases.append(flipped._replace(x_train=flipped.x_train[::-1], y_train=flipped.y_train[::-1]))
    for case in cases:
        run = program.run(case, RunOptions(diagnosis.stubbed_steps))
        # A warning indicates NaN scores, for which argmax also returns the first class.
        if run.warnings or program.extract_labels(run, case) != spec.labels[:1] * len(case.x_test):
            return
    yield DiagnosedMistake(mistakes.FIRST_CLASS_ONLY, Step.PREDICTION)


@detector(mistakes.STATE_KEPT)
def detect_leaked_state(program: ProgramUnderTest, diagnosis: Diagnosis) -> Detections:
    """Yield a detection if an earlier call of `solution` changes the results of a later call.

    The detection has the input of the earlier call, and the first skeleton step that fails because
    of that call, if any.
    """
    if program.leaks_state:
        setup_case = build_setup_case(build_small_probe())
        result = program.check_case(build_small_probe(), RunOptions(setup_case=setup_case))
        step = next(filter(result.step_checks.get, SKELETON_STEPS), None)
        yield DiagnosedMistake(mistakes.STATE_KEPT, step, setup_case=setup_case)
