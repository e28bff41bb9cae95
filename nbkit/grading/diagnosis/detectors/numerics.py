"""Detectors for numerical mistakes: wrong statistics, zero variances, rounding and underflow."""

import ast
import math
from collections import defaultdict

import numpy as np

from nbkit.cases.model import Case
from nbkit.grading import mistakes
from nbkit.grading.checks.program import ProgramUnderTest, has_distinct_labels
from nbkit.grading.checks.step_outputs import flatten_numbers
from nbkit.grading.diagnosis.detectors.registry import Detections, detector
from nbkit.grading.diagnosis.match_values import VALUE_REL_TOL, count_matching_values
from nbkit.grading.diagnosis.mutants import (
    STATISTICS_SITES,
    UNMUTATED,
    build_mutant_table,
    compute_statistics,
)
from nbkit.grading.diagnosis.results import DiagnosedMistake, Diagnosis
from nbkit.grading.execution.instrumentation import collect_floats
from nbkit.grading.execution.results import ExceptionInfo, RunResult
from nbkit.grading.inputs.probes import (
    ProbeSpec,
    build_outlier_probe,
    build_small_probe,
)
from nbkit.grading.inputs.transforms import (
    build_case_from_groups,
    make_features_constant,
    shift_features,
)
from nbkit.grading.oracle.tolerances import MAX_VARIANCE_EPSILON
from nbkit.grading.report import Step
from nbkit.grading.source.math_patterns import (
    FLOOR_FUNCTIONS,
    collect_numeric_literals,
    is_square_subtraction,
    uses_exp,
)
from nbkit.grading.source.parsed_module import Node, get_called_name
from nbkit.grading.source.queries import collect_identifiers, imports_numpy

# The typo 1e10 for 1e-10 must be detected. Added to a larger number, a variance loses its digits.
MAX_DETECTED_EPSILON = 1e10
# The standard deviation of the control for a constant feature: tiny, but safe to divide by.
CONTROL_STD = 1e-3
# The computed mean of three copies of each of these values differs from the value.
INEXACT_VALUES = (0.1, 0.2, 0.7)
# The squares of values near the large offset have no fractional digits.
CONTROL_OFFSET, LARGE_OFFSET = 100, 1e9
# The product of this many densities underflows at an ordinary z-score.
LARGE_FEATURE_COUNT, ORDINARY_Z_SCORE = 400, 3
CONTROL_FEATURE_COUNT, CONTROL_Z_SCORE = 12, 1
# At the first z-score each density is positive but a product of four is 0. At the second, exp is 0.
PRODUCT_UNDERFLOW_Z_SCORE, EXP_UNDERFLOW_Z_SCORE = 25, 90
LOG_FUNCTIONS = {"log", "log2", "log10"}


@detector(mistakes.ALL_ROWS)
def detect_statistics_of_all_rows(program: ProgramUnderTest, diagnosis: Diagnosis) -> Detections:
    """Yield a detection if `program` computes the means of all rows instead of those of each class.

    The traced numbers must include the overall mean of every feature, and almost none of the class
    means, whether raw, centered or standardized.
    """
    case = build_small_probe(diagnosis.probe_spec.with_default_features(), row_count=1)
    observed, overall_means = program.trace_numbers(case), np.mean(case.x_train, axis=0)
    class_means = compute_statistics(UNMUTATED, case)[0][0]
    # A correct program may center or standardize the features first.
    centered = class_means - overall_means
    valid_forms = [class_means, centered, centered / np.std(case.x_train, axis=0)]
    has_overall_means = count_matching_values(observed, overall_means) == len(overall_means)
    if has_overall_means and count_matching_values(observed, valid_forms) < len(overall_means):
        yield DiagnosedMistake(mistakes.ALL_ROWS, Step.STATISTICS)


@detector(mistakes.EPSILON_TOO_LARGE)
def detect_large_epsilon(program: ProgramUnderTest, diagnosis: Diagnosis) -> Detections:
    """Yield one detection if a literal above `MAX_VARIANCE_EPSILON` serves as the variance epsilon.

    The traced values must show that `program` adds the literal to every variance, or uses it as
    their minimum. The detection has the lines of the literal, and a small case on which a large
    epsilon changes the prediction.
    """
    # On this probe, any such epsilon exceeds every variance.
    case = build_small_probe(diagnosis.probe_spec._replace(low_variance=True), row_count=1)
    trace = program.trace_values(case)
    # The mutants include standard deviations, and variances that have another mistake.
    _, variances = compute_statistics(build_mutant_table(STATISTICS_SITES), case)
    variance_count, observed = variances[0].size, np.array(trace.numbers)
    clamped_variances = [
        flatten_numbers(values) or []
        for node, values in trace.values.items()
        if isinstance(node, ast.Call) and get_called_name(node) in FLOOR_FUNCTIONS
        if any(
            count_matching_values(collect_floats(trace.values[child]), variances) >= variance_count
            for child in ast.walk(node)
            if isinstance(child, ast.expr) and child in trace.values
        )
    ]
    literals = collect_numeric_literals(program.tree)
    for epsilon in {n for n in literals if MAX_VARIANCE_EPSILON < n <= MAX_DETECTED_EPSILON}:
        # Added to 1e9, a small variance keeps only a few digits.
        rel_tol = max(VALUE_REL_TOL, 1e-12 * epsilon)
        is_added = any(
            count_matching_values(observed - epsilon, matrix, rel_tol) == len(np.unique(matrix))
            for matrix in variances
        )
        if is_added or any(values.count(epsilon) >= variance_count for values in clamped_variances):
            constants = trace.module.find_all(ast.Constant)
            lines = tuple(node.lineno for node in constants if node.value == epsilon)
            # The second class is predicted until the variance of the first is tripled.
            groups = [[[-0.05], [0.05]], [[-0.5], [0.5]]]
            trigger = build_case_from_groups(groups, diagnosis.probe_spec.labels[:2], [[0.14]])
            yield DiagnosedMistake(mistakes.EPSILON_TOO_LARGE, Step.STATISTICS, trigger, lines)
            return


@detector(mistakes.ZERO_VARIANCE)
def detect_unhandled_zero_variance(program: ProgramUnderTest, diagnosis: Diagnosis) -> Detections:
    """Yield one detection if `program` fails on a constant feature but not a nearly constant one.

    Values are made constant for one feature in one class, then for one feature in all classes, then
    for all features in one class. A failure is a numerical error that affects the densities or the
    predictions, or skipping the constant feature. Nothing is yielded if the cause is an epsilon
    that is subtracted. The detection has the failing step and case.
    """
    spec, case = diagnosis.probe_spec, build_small_probe(diagnosis.probe_spec)
    one_variance = range(1, 2), range(1)
    # A pooled variance is 0 only for a whole feature, and a flattened one for a whole class.
    whole_feature = range(spec.class_count), range(1)
    whole_class = range(1, 2), range(spec.feature_count)
    for region in (one_variance, whole_feature, whole_class):
        constant, control = (
            make_features_constant(case, *region, 0.0, std) for std in (0.0, CONTROL_STD)
        )
        if _has_numerical_failure(program, control):
            continue
        if _has_numerical_failure(program, constant):
            if step := _find_zero_variance_step(program, constant, control, case):
                trigger = constant._replace(x_test=constant.x_test + case.x_test)
                yield DiagnosedMistake(mistakes.ZERO_VARIANCE, step, trigger)
                return
        elif region == one_variance and (skipped := _find_skipped_feature_case(program, spec)):
            yield DiagnosedMistake(mistakes.ZERO_VARIANCE, Step.DENSITY, skipped)
            return


def _find_zero_variance_step(
    program: ProgramUnderTest, constant: Case, control: Case, probe: Case
) -> Step | None:
    """Return the step to report for a numerical failure on the zero-variance case `constant`.

    The result is None if `program` subtracts its epsilon, which is another fault. It is step 3 if
    the densities are not finite. Otherwise it is None if `program` predicts as it does on
    `control`, whose variance is tiny but positive; step 1 if that step raises; and else step 4.
    Both cases are derived from `probe`, whose test rows are compared too.
    """
    trace = program.trace_values(constant._replace(x_test=constant.x_test[:1]))
    if any(
        -n in trace.numbers
        for n in collect_numeric_literals(program.tree)
        if 0 < n <= MAX_VARIANCE_EPSILON
    ):
        return None
    if _has_nonfinite_densities(program.run(constant)):
        return Step.DENSITY
    # The program may handle its own NaN correctly.
    predictions_differ = any(
        program.predict_labels(constant._replace(x_test=rows))
        != program.predict_labels(control._replace(x_test=rows))
        for rows in (constant.x_test, probe.x_test)
    )
    step = Step.STATISTICS if Step.STATISTICS in trace.run.exceptions else Step.PREDICTION
    return step if predictions_differ else None


def _find_skipped_feature_case(program: ProgramUnderTest, spec: ProbeSpec) -> Case | None:
    """Return a case that shows that `program` ignores a feature with zero variance, or None.

    In a generated case of `spec`, one feature of the first class is set to a constant far from
    every test row. The feature counts as ignored if `program` still predicts that class, but does
    not when the variance is tiny and positive.
    """
    probe = build_small_probe(spec)
    # Every test row is far from the first class's constant value, so it must never be predicted.
    constant, control = (
        make_features_constant(probe, range(1), range(1), 8.0, std)._replace(x_test=probe.x_test)
        for std in (0.0, CONTROL_STD)
    )
    actual, expected = (program.predict_labels(case) or [] for case in (constant, control))
    are_valid = spec.has_labels(actual) and spec.has_labels(expected)
    is_skipped = are_valid and spec.first_label in actual and spec.first_label not in expected
    return constant if is_skipped else None


@detector(mistakes.ROUNDED_ZERO_VARIANCE, suppressed_by=(mistakes.ZERO_VARIANCE,))
def detect_rounded_zero_variance(program: ProgramUnderTest, diagnosis: Diagnosis) -> Detections:
    """Yield a detection if rounding error in a constant feature's variance changes predictions.

    The first feature is set to each of `INEXACT_VALUES` in every row. For every one of them, the
    predictions must differ from those for a nearby value that is summed exactly, which must
    themselves be valid and not all equal.
    """
    spec = diagnosis.probe_spec
    case = build_small_probe(spec, index=1, row_count=20)

    def predict_with_constant(value: float) -> list[object] | None:
        """Return the predictions if the first feature is `value` in every row."""
        return program.predict_labels(
            make_features_constant(case, range(spec.class_count), range(1), value, 0.0)
        )

    for value in INEXACT_VALUES:
        # A nearby value with few binary digits is summed without rounding error.
        expected = predict_with_constant(round(value * 2**30) / 2**30)
        is_usable = spec.has_labels(expected) and has_distinct_labels(expected)
        if not is_usable or predict_with_constant(value) == expected:
            return
    groups = [[[0.1, 1.0], [0.1, 2.0], [0.1, 3.0]], [[0.1, 4.0], [0.1, 6.0]]]
    trigger = build_case_from_groups(groups, spec.labels[:2], [[0.1, 5.0]])
    yield DiagnosedMistake(mistakes.ROUNDED_ZERO_VARIANCE, Step.STATISTICS, trigger)


@detector(mistakes.ONE_PASS_VARIANCE)
def detect_one_pass_variance(program: ProgramUnderTest, diagnosis: Diagnosis) -> Detections:
    """Yield a detection if `program` computes a variance as a difference of squares that cancels.

    A subtraction such as mean(x^2) - mean(x)^2 must give the correct variances, or sums of squares,
    when the features are shifted by `CONTROL_OFFSET`, and wrong ones when they are shifted by
    `LARGE_OFFSET`.
    """
    if not any(map(is_square_subtraction, ast.walk(program.tree))):
        return
    case = build_small_probe(diagnosis.probe_spec, row_count=1)
    control, shifted = (
        _trace_numbers_by_node(program, shift_features(case, offset))
        for offset in (CONTROL_OFFSET, LARGE_OFFSET)
    )
    # The difference may be the variance, or the sum of squares before its division by n.
    variances = compute_statistics(UNMUTATED, case)[1][0]
    square_sums = variances * np.array([[len(rows)] for rows in case.group_by_class()])
    if any(
        count_matching_values(control[node], expected) == expected.size
        and count_matching_values(shifted[node], expected) < expected.size
        for node in filter(is_square_subtraction, control)
        for expected in (variances, square_sums)
    ):
        trigger = shift_features(build_small_probe(diagnosis.probe_spec), LARGE_OFFSET)
        yield DiagnosedMistake(mistakes.ONE_PASS_VARIANCE, Step.STATISTICS, trigger)


@detector(mistakes.INTEGER_ARRAY)
def detect_integer_array(program: ProgramUnderTest, diagnosis: Diagnosis) -> Detections:
    """Yield a detection if `program` imports NumPy and mispredicts only on integer features.

    The predictions on a fixed integer case are compared with those on the same values as floats.
    They differ if, for example, the means are stored in an integer array.
    """
    if not imports_numpy(program.tree):
        return
    groups = np.array([[[0, 5], [2, 7], [3, 8], [2, 7]], [[1, 4], [3, 6], [3, 6], [2, 8]]])
    x_test = np.array([[first, second] for first in range(4) for second in range(5, 9)])
    labels = diagnosis.probe_spec.labels[:2]
    integer_case, float_case = (
        build_case_from_groups(groups.astype(dtype).tolist(), labels, x_test.astype(dtype).tolist())
        for dtype in (int, float)
    )
    expected = program.predict_labels(float_case)
    if expected and program.predict_labels(integer_case) != expected:
        yield DiagnosedMistake(mistakes.INTEGER_ARRAY, Step.STATISTICS, integer_case)


@detector(mistakes.PRODUCT_UNDERFLOWS, suppressed_by=(mistakes.DENSITIES_SUMMED,))
def detect_likelihood_underflow(program: ProgramUnderTest, diagnosis: Diagnosis) -> Detections:
    """Yield a detection if the likelihood of a whole row underflows because it is not in log space.

    `program` must distinguish two opposite rows with few features, but not with
    `LARGE_FEATURE_COUNT` features, where no single density underflows. It must also underflow on a
    small case with outliers, which becomes the case of the detection.
    """
    spec = diagnosis.probe_spec
    wide = build_outlier_probe(spec.labels, LARGE_FEATURE_COUNT, ORDINARY_Z_SCORE)
    if (
        _uses_densities(program)
        and _handles_ordinary_rows(program, spec)
        and _fails_to_distinguish_rows(program, wide)
    ):
        # An outlier is a much smaller trigger. Prefer one on which only the product underflows.
        for z_score in (PRODUCT_UNDERFLOW_Z_SCORE, EXP_UNDERFLOW_Z_SCORE):
            outliers = build_outlier_probe(spec.labels, spec.feature_count, z_score)
            if _has_underflow(program, spec, outliers):
                yield DiagnosedMistake(mistakes.PRODUCT_UNDERFLOWS, Step.PREDICTION, outliers)
                return


@detector(
    mistakes.LOG_AFTER_EXP, suppressed_by=(mistakes.DENSITIES_SUMMED, mistakes.PRODUCT_UNDERFLOWS)
)
def detect_log_after_exp(program: ProgramUnderTest, diagnosis: Diagnosis) -> Detections:
    """Yield a detection if `program` takes the log of a density that has underflowed to 0.

    The detection is for step 3 if that step returns log densities that are finite on ordinary rows
    but not on outliers. Otherwise it is for step 4 if `program` uses a log, distinguishes two
    ordinary rows, and fails on two outliers because of an underflow.
    """
    if not _uses_densities(program):
        return
    spec, conventions = diagnosis.probe_spec, program.conventions
    control, outliers = (
        build_outlier_probe(spec.labels, spec.feature_count, z_score)
        for z_score in (CONTROL_Z_SCORE, EXP_UNDERFLOW_Z_SCORE)
    )
    if (
        conventions.uses_skeleton
        and conventions.returns_log_densities
        and _has_nonfinite_densities(program.run(outliers))
        and not _has_nonfinite_densities(program.run(control))
    ):
        yield DiagnosedMistake(mistakes.LOG_AFTER_EXP, Step.DENSITY, outliers)
    elif (
        collect_identifiers(program.tree) & LOG_FUNCTIONS
        and _handles_ordinary_rows(program, spec)
        and _has_underflow(program, spec, outliers, needs_log=True)
    ):
        yield DiagnosedMistake(mistakes.LOG_AFTER_EXP, Step.PREDICTION, outliers)


def _uses_densities(program: ProgramUnderTest) -> bool:
    """Return whether `program` uses exp, or has a step 3 not known to return log densities."""
    return not program.conventions.returns_log_densities or uses_exp(program.tree)


def _handles_ordinary_rows(program: ProgramUnderTest, spec: ProbeSpec) -> bool:
    """Return whether `program` works on generated cases of `spec` in which nothing underflows.

    It must give different labels to two opposite rows near the classes, and return predictions for
    a case with `CONTROL_FEATURE_COUNT` features.
    """
    ordinary, wider = (
        program.predict_labels(build_outlier_probe(spec.labels, feature_count, CONTROL_Z_SCORE))
        for feature_count in (spec.feature_count, CONTROL_FEATURE_COUNT)
    )
    return has_distinct_labels(ordinary) and bool(wider)


def _has_underflow(
    program: ProgramUnderTest, spec: ProbeSpec, outliers: Case, needs_log: bool = False
) -> bool:
    """Return whether `program` fails on the two rows of `outliers` because of the float range.

    The evidence is a numerical exception. It may also be that the rows do not get different labels,
    and an expression is 0 or infinite on `outliers` but not on ordinary rows of `spec`. With
    `needs_log`, the latter counts only if the result of a log call also differs between the two
    cases.
    """
    if not _fails_to_distinguish_rows(program, outliers):
        return False
    control = build_outlier_probe(spec.labels, spec.feature_count, CONTROL_Z_SCORE)
    before, after = (_trace_numbers_by_node(program, case) for case in (control, outliers))
    limits = {0, math.inf, -math.inf}
    # A stable softmax also underflows, but without harm: its largest value is exactly 1.
    reaches_limit = any(
        limits.intersection(numbers) and limits.isdisjoint(before[node]) and 1 not in numbers
        for node, numbers in after.items()
    )
    applies_log = any(
        isinstance(node, ast.Call) and collect_identifiers(node) & LOG_FUNCTIONS
        for node, numbers in after.items()
        if numbers != before[node]
    )
    return (reaches_limit and (applies_log or not needs_log)) or program.run(
        outliers
    ).has_numerical_exception


def _trace_numbers_by_node(program: ProgramUnderTest, case: Case) -> defaultdict[Node, list[float]]:
    """Return {expression node: the floats that it computes} for a run of `program` on `case`."""
    trace, numbers_by_node = program.number_tracer.run(case), defaultdict(list)
    for index, number in zip(trace.node_indices, trace.numbers):
        numbers_by_node[trace.nodes[index]].append(number)
    return numbers_by_node


def _fails_to_distinguish_rows(program: ProgramUnderTest, case: Case) -> bool:
    """Return whether `program` raises a numerical error or gives no two distinct labels on `case`.

    The two test rows of `case` belong to different classes.
    """
    run = program.run(case)
    return run.has_numerical_exception or not has_distinct_labels(program.extract_labels(run, case))


def _has_numerical_failure(program: ProgramUnderTest, case: Case) -> bool:
    """Return whether `program` has a numerical error on the first two test rows of `case`.

    Such an error is a division, overflow or domain exception, a warning about a division, a density
    that is not finite, or any computed NaN.
    """
    case = case._replace(x_test=case.x_test[:2])
    run = program.run(case)
    return (
        run.has_numerical_exception
        or any("divide" in warning.message for warning in run.warnings)
        or _has_nonfinite_densities(run)
        or any(map(math.isnan, program.trace_numbers(case)))
    )


def _has_nonfinite_densities(run: RunResult) -> bool:
    """Return whether step 3 raised a numerical error, or returned NaN or infinity, in `run`.

    The result is False if the learner's step 4 ran and never called step 3.
    """
    return (run.used_step_3 or Step.PREDICTION in run.stubbed_steps) and any(
        table.is_numerical
        if isinstance(table, ExceptionInfo)
        else not all(map(math.isfinite, flatten_numbers(table) or []))
        for table in run.densities
    )
