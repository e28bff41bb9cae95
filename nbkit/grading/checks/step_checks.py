"""Check each step and the predictions of one run against the oracle.

A step is checked on the values that the learner's earlier steps produced, so that one fault fails
only one step.
"""

import math
from typing import Any, NamedTuple

from nbkit.cases.model import Case
from nbkit.grading.checks.step_outputs import (
    LOG_DENSITY_FORM,
    PLAIN_DENSITY_FORM,
    UNNORMALIZED_LOG_FORM,
    DensityForm,
    ParsedStepOutputs,
    flatten_numbers,
    get_statistics_pair,
    is_same_label,
    is_within_intervals,
    matches_density_form,
    parse_step_outputs,
)
from nbkit.grading.execution.options import StepConventions
from nbkit.grading.execution.results import ExceptionInfo, RunResult
from nbkit.grading.oracle.reference import (
    Interval,
    LogDensityBounds,
    ModelParameters,
    compute_reference_parameters,
    find_dominant_index,
)
from nbkit.grading.oracle.tolerances import (
    MAX_PARAMETER_MAGNITUDE,
    MAX_PROBABILITY_EPSILON,
    MEAN_STD_TOL,
    ZERO_VARIANCE_TOL,
)
from nbkit.grading.report import SKELETON_STEPS, Step
from solution import Row, log_gaussian


class Mismatch(NamedTuple):
    """An incorrect value, or the `exception` that was raised instead of a value."""

    # None if no single value is correct.
    expected: Any = None
    actual: Any = None
    exception: ExceptionInfo | None = None
    # The first test row with an incorrect value.
    row_index: int | None = None
    # A different shape may be a bug, or a representation that the later steps handle.
    has_wrong_shape: bool = False

    @property
    def may_be_inherited(self) -> bool:
        """Whether this is an exception that an earlier step's output may have caused.

        Any exception except a NameError may have such a cause.
        """
        return self.exception is not None and self.exception.type_name != "NameError"


class CaseResult(NamedTuple):
    """One run on one case, and the results of checking it."""

    case: Case
    run: RunResult
    reference: ModelParameters
    conventions: StepConventions
    # The interpretation of the steps' outputs under which the earliest steps pass.
    parsed_outputs: ParsedStepOutputs | None = None
    # A Mismatch for each step that failed, and None for each that passed. A step that could not
    # be checked has no entry.
    step_checks: dict[Step, Mismatch | None] = {}  # noqa: RUF012

    @property
    def has_failed(self) -> bool:
        """Whether any step or the output fails its check."""
        return any(self.step_checks.values())

    def get_exception(self, step: Step) -> ExceptionInfo | None:
        """Return the exception with which `step` fails its check, or None."""
        return (self.step_checks.get(step) or Mismatch()).exception

    def list_wrong_rows(self, *steps: Step) -> list[int]:
        """Return the index of the first wrong test row of each of `steps` that has such a row."""
        mismatches = filter(None, map(self.step_checks.get, steps))
        return [mismatch.row_index for mismatch in mismatches if mismatch.row_index is not None]


class StepNotCheckableError(Exception):
    """The earlier steps produced no values on which this step can be checked."""


def check_run(case: Case, run: RunResult, conventions: StepConventions) -> CaseResult:
    """Compare each step of `run` and its output with the oracle, and return the `CaseResult`.

    Test rows where `case.expected` is None are ignored. A step gets no entry in `step_checks` if it
    was stubbed, if the earlier steps gave it no usable values, or if it raised an exception that a
    failed or stubbed earlier step may have caused. If reference code replaced a step that the
    learner must write, the output is checked only if code outside the steps raised.
    """
    checks: dict[Step, Mismatch | None] = {}
    result = CaseResult(case, run, compute_reference_parameters(case), conventions, None, checks)
    stubbed_steps = run.stubbed_steps - conventions.excluded_steps
    interpretations = parse_step_outputs(case, run)
    for step in SKELETON_STEPS if interpretations else ():
        # An excluded step 1 is checked only because it determines the class order.
        if step in (stubbed_steps if step == Step.STATISTICS else run.stubbed_steps):
            continue
        try:
            mismatch, interpretations = _check_step(step, result, interpretations)
        except StepNotCheckableError:
            continue
        has_unreliable_input = result.has_failed or min(stubbed_steps, default=step) < step
        is_inherited = mismatch and mismatch.may_be_inherited and has_unreliable_input
        if not is_inherited and step not in run.stubbed_steps:
            checks[step] = mismatch
    # The reference steps fail some extreme cases, which must not count against a one-step drill.
    has_predictions = not (run.stubbed_steps if case.level == "extreme" else stubbed_steps)
    if has_predictions or run.exceptions.keys() == {Step.OUTPUT}:
        checks[Step.OUTPUT] = check_output(case, run)
    return result._replace(parsed_outputs=next(iter(interpretations), None))


def check_output(case: Case, run: RunResult) -> Mismatch | None:
    """Return the mismatch between the output of `run` and `case.expected`, or None if it passes.

    If `run` raised, the mismatch holds the exception of the earliest step. Otherwise it reports an
    output that is not a list of the correct length, or the first row with a wrong label. Any label
    is accepted where `case.expected` is None.
    """
    if run.exceptions:
        return Mismatch(exception=run.exceptions[min(run.exceptions)])
    output, labels = run.output, case.expected or []
    if not isinstance(output, list) or len(output) != len(labels):
        return Mismatch(case.predict_labels(), output, has_wrong_shape=True)
    # Any prediction is accepted on an ambiguous row.
    expected = [actual if label is None else label for actual, label in zip(output, labels)]
    wrong_rows = [
        i
        for i, label in enumerate(labels)
        if label is not None and not is_same_label(output[i], label)
    ]
    return Mismatch(expected, output, row_index=wrong_rows[0]) if wrong_rows else None


def compute_mean_intervals(reference: ModelParameters, label: Any) -> list[Interval]:
    """Return the accepted interval for each feature's mean in the class `label`."""
    index = reference.classes.index(label)
    tolerances = [MEAN_STD_TOL * math.sqrt(var) for var in reference.variance[index]]
    return [(mu - tol, mu + tol) for mu, tol in zip(reference.mean[index], tolerances)]


def compute_variance_intervals(reference: ModelParameters, label: Any) -> list[Interval]:
    """Return the accepted interval for each feature's variance in the class `label`.

    The interval is unbounded for a feature that is constant over all training rows.
    """
    intervals = reference.compute_variance_intervals(reference.classes.index(label))
    return _mask_constant_features(reference, intervals)


def compute_prior_intervals(reference: ModelParameters, class_order: list[Any]) -> list[Interval]:
    """Return the accepted interval for the prior of each label in `class_order`."""
    priors = [reference.prior[reference.classes.index(label)] for label in class_order]
    return [(prior - MAX_PROBABILITY_EPSILON, prior + MAX_PROBABILITY_EPSILON) for prior in priors]


def list_density_forms(run: RunResult) -> list[DensityForm]:
    """Return the representations of step 3's output that are accepted in `run`.

    Log densities and densities are always accepted. Log densities without the constant term in 2 pi
    are accepted unless step 4 is stubbed and never called step 3.
    """
    # Without a step 4, nothing shows that omitting the constant leaves the predictions correct.
    lacks_step_4 = Step.PREDICTION in run.stubbed_steps and not run.used_step_3
    return [LOG_DENSITY_FORM, PLAIN_DENSITY_FORM] + (
        [] if lacks_step_4 else [UNNORMALIZED_LOG_FORM]
    )


def filter_density_forms(
    result: CaseResult, log_intervals: list[Interval], output: Any, forms: list[DensityForm]
) -> list[DensityForm]:
    """Return the items of `forms` under which step 3's `output` for one class and row is correct.

    `log_intervals` has the accepted log density of each feature. Features that are constant over
    all training rows of `result` may have any value.
    """
    values = flatten_numbers(output) or []
    log_intervals = _mask_constant_features(result.reference, log_intervals)
    return [form for form in forms if matches_density_form(values, log_intervals, form)]


def _predict_from_densities(
    outputs: ParsedStepOutputs, class_outputs: list[Any], in_logs: bool
) -> Any:
    """Return the label that the learner's priors in `outputs` and step 3 give for one test row.

    `class_outputs` has step 3's output for each class, taken as log densities if `in_logs`, and
    otherwise as densities. Return None if a score is missing or not finite, or if no class wins by
    `SCORE_MARGIN`.
    """
    rows = [flatten_numbers(output) or [math.nan] for output in class_outputs]
    scores = [
        _compute_log(prior) + sum(values if in_logs else map(_compute_log, values))
        for prior, values in zip(outputs.priors or [], rows)
    ]
    if not scores or not all(map(math.isfinite, scores)):
        return None
    best_index = find_dominant_index([(score, score) for score in scores])
    return None if best_index is None else outputs.class_order[best_index]


def build_actual_parameters(result: CaseResult, outputs: ParsedStepOutputs) -> ModelParameters:
    """Return the learner's means, variances and priors in `outputs` as `ModelParameters`.

    The later steps are checked against these values. `prior` is [] if the priors have the wrong
    shape.

    Raises:
        StepNotCheckableError: The means or variances have the wrong shape or are out of range.
    """
    class_order, means, variances, priors, _ = outputs
    if not (
        means
        and variances
        and all(abs(mu) < MAX_PARAMETER_MAGNITUDE for row in means for mu in row)
        and all(0 <= var < MAX_PARAMETER_MAGNITUDE for row in variances for var in row)
    ):
        raise StepNotCheckableError
    # No feature is marked as constant, because steps 1 and 3 decide how to handle such a feature.
    overall_variance = [var or 1.0 for var in result.reference.overall_variance]
    return ModelParameters(class_order, means, variances, priors or [], overall_variance)


def _check_step(
    step: Step, result: CaseResult, interpretations: list[ParsedStepOutputs]
) -> tuple[Mismatch | None, list[ParsedStepOutputs]]:
    """Return the mismatch of `step` or None, and the `interpretations` to use for later steps.

    An interpretation is one assumption about the program's class order and `class_idx`. If the step
    is correct under some of them, return None and only those. Otherwise return a mismatch, which
    may be the step's exception, and all of them. `StepNotCheckableError` propagates from the step's
    check.
    """
    # Step 3 is checked on direct calls, because step 4 may have passed it invalid arguments.
    if step in result.run.exceptions and step != Step.DENSITY:
        return Mismatch(exception=result.run.exceptions[step]), interpretations
    mismatches = [_STEP_CHECKS[step](result, outputs) for outputs in interpretations]
    if passing := [
        outputs for outputs, mismatch in zip(interpretations, mismatches) if not mismatch
    ]:
        return None, passing
    # Prefer a wrong value to an exception, which a wrong interpretation may have caused.
    return min(filter(None, mismatches), key=lambda item: bool(item.exception)), interpretations


def _check_statistics(result: CaseResult, outputs: ParsedStepOutputs) -> Mismatch | None:
    """Return the mismatch in step 1's means or else in its variances, or None if both pass."""
    for rows, actual, expected, compute_intervals in zip(
        (outputs.means, outputs.variances),
        get_statistics_pair(result.run),
        (result.reference.mean, result.reference.variance),
        (compute_mean_intervals, compute_variance_intervals),
    ):
        intervals = (compute_intervals(result.reference, label) for label in outputs.class_order)
        is_negative = rows is outputs.variances and rows and min(map(min, rows)) < 0
        if not rows or is_negative or not all(map(is_within_intervals, rows, intervals)):
            arranged = (
                _reorder_like_actual(result.reference, expected, actual, outputs)
                if actual
                else None
            )
            return Mismatch(
                arranged, actual, has_wrong_shape=not outputs.means or not outputs.variances
            )
    return None


def _check_priors(result: CaseResult, outputs: ParsedStepOutputs) -> Mismatch | None:
    """Return the mismatch in step 2's priors, or None if they pass."""
    reference, actual = result.reference, result.run.step_outputs[Step.PRIORS]
    if is_within_intervals(
        outputs.priors or [], compute_prior_intervals(reference, outputs.class_order)
    ):
        return None
    expected = _reorder_like_actual(reference, reference.prior, actual, outputs)
    return Mismatch(expected, actual, has_wrong_shape=outputs.priors is None)


def _check_densities(result: CaseResult, outputs: ParsedStepOutputs) -> Mismatch | None:
    """Return the first mismatch in step 3's outputs, or None if all are correct in one form.

    The expected values follow from the learner's own means and variances. If step 3 raised, the
    mismatch holds the exception. Raise `StepNotCheckableError` if there are no outputs or usable
    parameters, or if a variance is zero and either step 4 does not call step 3 or all features are
    constant.
    """
    parameters, run = build_actual_parameters(result, outputs), result.run
    is_bypassed = Step.PREDICTION not in run.stubbed_steps and not run.used_step_3
    # If every feature is constant, even scikit-learn's epsilon is 0.
    may_divide_by_zero = is_bypassed or not any(result.reference.overall_variance)
    if outputs.densities is None or (may_divide_by_zero and parameters.has_zero_variance()):
        raise StepNotCheckableError
    if isinstance(outputs.densities, ExceptionInfo):
        return Mismatch(exception=outputs.densities)
    bounds, forms = LogDensityBounds(parameters), list_density_forms(run)
    for row_index, (x, class_outputs) in enumerate(zip(result.case.x_test, outputs.densities)):
        for class_index, output in enumerate(class_outputs):
            intervals = bounds.compute_intervals(class_index, x)
            if not (forms := filter_density_forms(result, intervals, output, forms)):
                return Mismatch(
                    _compute_expected_densities(parameters, class_index, x, result.conventions),
                    output,
                    row_index=row_index,
                    has_wrong_shape=len(flatten_numbers(output) or []) not in (1, len(x)),
                )
    return None


def _check_predictions(result: CaseResult, outputs: ParsedStepOutputs) -> Mismatch | None:
    """Return the mismatch for the first wrong label that is step 4's own fault, or None.

    A wrong label is accepted if it follows from the learner's parameters or step 3 outputs, or if
    those determine no label. Raise `StepNotCheckableError` if there are no labels or no usable
    parameters.
    """
    parameters, labels = build_actual_parameters(result, outputs), result.run.step_4_labels
    if not labels or not parameters.prior or not all(0 < p < math.inf for p in parameters.prior):
        raise StepNotCheckableError
    for row_index, (x, expected, actual) in enumerate(
        zip(result.case.x_test, result.case.expected or [], labels)
    ):
        if expected is not None and not is_same_label(actual, expected):
            implied_label = LogDensityBounds(parameters).find_unambiguous_label(x)
            accepted = [implied_label, *_list_labels_implied_by_step_3(result, outputs, row_index)]
            if not any(label is None or is_same_label(actual, label) for label in accepted):
                return Mismatch(implied_label, actual, row_index=row_index)
    return None


_STEP_CHECKS = {
    Step.STATISTICS: _check_statistics,
    Step.PRIORS: _check_priors,
    Step.DENSITY: _check_densities,
    Step.PREDICTION: _check_predictions,
}


def _list_labels_implied_by_step_3(
    result: CaseResult, outputs: ParsedStepOutputs, row_index: int
) -> list[Any]:
    """Return the labels that a correct step 4 may derive from an incorrect step 3 on one row.

    There is one label for step 3's outputs on test row `row_index` taken as log densities and, if
    none is negative, one for them taken as densities. An item of None means that any label may
    follow, for example because step 3 was not checked on this row. Return [] if step 3 cannot
    explain a wrong label, because it passed, was not called or was replaced with reference code.
    """
    run, densities = result.run, outputs.densities
    if not run.used_step_3 or Step.DENSITY in run.exceptions:
        # If step 3 raised in only some calls, step 4 got a mixture of its values and the stub's.
        return [None] if run.step_3_returned_values else []
    if not isinstance(densities, list):
        return [None] if result.step_checks.get(Step.DENSITY) else []
    if row_index >= len(densities):
        # Step 3 was not checked on this row, so it may be the cause.
        return [] if Step.DENSITY in run.stubbed_steps else [None]
    may_be_densities = min(flatten_numbers(densities[row_index]) or [-1]) >= 0
    log_options = (True, False) if may_be_densities else (True,)
    labels = [
        _predict_from_densities(outputs, densities[row_index], in_logs) for in_logs in log_options
    ]
    return labels if result.step_checks.get(Step.DENSITY) else []


def _compute_expected_densities(
    parameters: ModelParameters, class_index: int, x: Row, conventions: StepConventions
) -> Row | float | None:
    """Return step 3's correct output for class `class_index` and the row `x`.

    `conventions` selects log densities or densities, and a list by feature or one combined value.
    Return None if the class has a zero variance, because the output then depends on the epsilon.
    """
    if min(parameters.variance[class_index]) < ZERO_VARIANCE_TOL:
        return None
    logs = map(log_gaussian, x, parameters.mean[class_index], parameters.variance[class_index])
    values = conventions.convert_log_densities(list(logs))
    return values[0] if conventions.combines_features else values


def _reorder_like_actual(
    reference: ModelParameters, expected: list[Any], actual: Any, outputs: ParsedStepOutputs
) -> Any:
    """Return `expected`, which has one item per class of `reference`, in the order of `outputs`.

    The result is a dict if `actual` is a dict keyed by label, and otherwise a list.
    """
    ordered = {label: expected[reference.classes.index(label)] for label in outputs.class_order}
    is_keyed_by_label = isinstance(actual, dict) and actual.keys() == ordered.keys()
    return ordered if is_keyed_by_label else list(ordered.values())


def _mask_constant_features(
    reference: ModelParameters, intervals: list[Interval]
) -> list[Interval]:
    """Return `intervals`, but unbounded for each feature that is constant over all rows."""
    pairs = zip(intervals, reference.overall_variance)
    return [interval if var else (-math.inf, math.inf) for interval, var in pairs]


def _compute_log(value: float) -> float:
    """Return the natural logarithm of `value`, or NaN if `value` is not positive."""
    return math.log(value) if value > 0 else math.nan
