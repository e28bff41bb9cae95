"""Compare the values of one run on one case with the expected values, for `nbkit run`."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

from naive_bayes_math import ValidatingClassifier, fitted, log_scores, posteriors
from nbkit.cases.model import Case
from nbkit.grading.checks.step_checks import (
    CaseResult,
    Mismatch,
    check_output,
    check_run,
    compute_mean_intervals,
    compute_prior_intervals,
    compute_variance_intervals,
    filter_density_forms,
    list_density_forms,
)
from nbkit.grading.checks.step_outputs import (
    ParsedStepOutputs,
    flatten_numbers,
    is_within_interval,
    matches_density_form,
)
from nbkit.grading.execution.instrumentation import InstrumentedRunner, find_class_scores
from nbkit.grading.execution.options import RunOptions
from nbkit.grading.execution.results import ExceptionInfo
from nbkit.grading.execution.runner import ProgramRunner
from nbkit.grading.feedback.messages import describe_exception, format_abbreviated, truncate_line
from nbkit.grading.feedback.verdict import collect_list_input_notes
from nbkit.grading.inputs.transforms import build_setup_case
from nbkit.grading.oracle.reference import (
    Interval,
    LogDensityBounds,
    compute_saturating_exp,
    mask_ambiguous_rows,
)
from nbkit.grading.oracle.tolerances import LOG_ROOT_TWO_PI, MAX_VARIANCE_EPSILON
from nbkit.grading.report import (
    SKELETON_STEPS,
    LineMessage,
    RunComparison,
    Step,
    StepStatus,
    ValueComparison,
)
from solution import Row

# Step 3 is checked on this many test rows.
MAX_DENSITY_ROWS = 400
MAX_WARNINGS = 5
# On more training values than this, tracing or repeating the run could exceed the timeout.
MAX_TRACED_VALUES = 20_000
# The largest accepted epsilon changes the official example's scores by less than this.
TRACED_SCORE_REL_TOL = 10 * MAX_VARIANCE_EPSILON
# The numbers of significant digits to which an accepted value and its reference may be rounded.
AGREEMENT_PRECISIONS = (6, 5, 4, 3)


def build_run_comparison(runner: ProgramRunner, case: Case) -> RunComparison:
    """Run the program of `runner` once on `case`, and compare its values with the expected ones.

    The result has the comparisons of steps 1 to 3 (skeleton only), of the class scores and of the
    predictions, and the printed output, warnings, exceptions and notes. The expected labels come
    from `case`, or else from the reference solution.

    The run passes if the predictions are accepted, no step is unimplemented and the file loads
    without an exception. A drill that excludes step 4 shows no predictions, and passes only if the
    values of its step are correct too.
    """
    conventions = runner.conventions
    run = runner.run(case, RunOptions(capture_output=True, density_row_count=MAX_DENSITY_ROWS))
    model = fitted(case.x_train, case.y_train)
    reference_labels = model.predict(case.x_test)
    expected = reference_labels if case.expected is None else case.expected
    case = case._replace(expected=expected)
    # Labels that the case supplies against the reference solution count on every row.
    if expected == reference_labels and run.output != expected:
        case = mask_ambiguous_rows(case)
    result, mismatch = check_run(case, run, conventions), check_output(case, run)

    steps = dict(_compare_steps(result)) if conventions.uses_skeleton else {}
    if Step.PREDICTION not in conventions.steps_without_code and not run.exceptions:
        row_index = (mismatch and mismatch.row_index) or 0
        steps[Step.PREDICTION] = _compare_class_scores(runner, case, row_index, model)
    has_predictions = Step.PREDICTION not in conventions.excluded_steps
    if has_predictions:
        steps[Step.OUTPUT] = _compare_predictions(result, expected, mismatch)
    comparison = RunComparison(
        steps,
        conventions.uses_skeleton,
        captured_output=runner.load_output + run.captured_output,
        warnings=tuple(
            LineMessage(line, truncate_line(text)) for line, text in run.warnings[:MAX_WARNINGS]
        ),
        errors=tuple(map(describe_exception, _collect_exceptions(runner, result))),
        notes=(
            *collect_list_input_notes(runner, run),
            *_explain_predictions(result, expected, reference_labels, mismatch, model),
        ),
    )
    has_failed = mismatch or conventions.unimplemented_steps or runner.load_exceptions
    has_wrong_step = comparison.first_difference or comparison.errors
    return comparison._replace(passed=not has_failed and (has_predictions or not has_wrong_step))


def compare_second_call(runner: ProgramRunner, case: Case) -> RunComparison | None:
    """Reload the program, call it on another input, and return the comparison of a run on `case`.

    Return None if that second call is entirely correct, or if `case` is too large to run again. A
    platform calls `solution` many times in one process, so leaked state changes the result.
    """
    if _is_too_large(case):
        return None
    runner.reload()
    runner.run(build_setup_case(case))
    comparison = build_run_comparison(runner, case)
    note = "This is a second call, after a call on another input. The first call was correct."
    return None if comparison.is_correct else comparison._replace(notes=(note, *comparison.notes))


def _is_too_large(case: Case) -> bool:
    """Return whether `case` has too many training values for an extra or instrumented run."""
    return len(case.x_train) * len(case.x_train[0]) > MAX_TRACED_VALUES


def _compare_rows(label: str, actual: Row, expected: Row, accepted: list[bool]) -> ValueComparison:
    """Return a comparison, named `label`, of the numbers in `actual` with those in `expected`.

    `accepted` says which elements are correct. Each of those is made identical in both rows, so
    that it is not shown as a difference. The comparison has the index of the first other element.
    """
    actual, expected = list(actual), list(expected)
    for index in itertools.compress(itertools.count(), accepted):
        actual[index] = expected[index] = _round_to_agreement(actual[index], expected[index])
    differs = not all(accepted)
    return ValueComparison(
        label, actual, expected, differs, accepted.index(False) if differs else 0
    )


def _round_to_agreement(actual: float, expected: float) -> float:
    """Return `actual` rounded to the most digits at which it equals the rounded `expected`.

    Only `AGREEMENT_PRECISIONS` are tried. If the values differ at all of them, return `actual`
    unrounded.
    """
    for precision in AGREEMENT_PRECISIONS:
        if (text := f"{actual:.{precision}g}") == f"{expected:.{precision}g}":
            return float(text)
    # The value depends on the epsilon or on an omitted constant, so `actual` is as good as any.
    return actual


def _compare_steps(result: CaseResult) -> Iterator[tuple[Step, list[ValueComparison] | str]]:
    """Yield (step, list of comparisons) for those of steps 1 to 3 that a drill does not exclude.

    For an unimplemented step or one that raised, including step 4, the second item is a status text
    instead. The other steps are omitted if `result` has no parsed outputs.
    """
    comparers = {
        Step.STATISTICS: _compare_statistics,
        Step.PRIORS: _compare_priors,
        Step.DENSITY: _compare_densities,
    }
    for step in sorted(set(SKELETON_STEPS) - result.conventions.excluded_steps):
        if step in result.conventions.steps_without_code:
            yield step, StepStatus.UNIMPLEMENTED
        elif step in result.run.exceptions:
            yield step, "raised an exception"
        elif result.parsed_outputs and step in comparers:
            yield step, list(comparers[step](result, result.parsed_outputs))


def _compare_statistics(
    result: CaseResult, outputs: ParsedStepOutputs
) -> Iterator[ValueComparison]:
    """Yield a comparison of the means of each class in `outputs`, then of the variances.

    If either matrix could not be parsed, yield instead one failed comparison of the whole return
    value of step 1.
    """
    reference = result.reference
    if not outputs.means or not outputs.variances:
        output = result.run.step_outputs[Step.STATISTICS]
        yield ValueComparison(
            "(mean, variance)", output, [reference.mean, reference.variance], True
        )
        return
    for name, actual_rows, expected_rows, compute_intervals in [
        ("mean", outputs.means, reference.mean, compute_mean_intervals),
        ("variance", outputs.variances, reference.variance, compute_variance_intervals),
    ]:
        for label, actual in zip(outputs.class_order, actual_rows):
            expected = expected_rows[reference.classes.index(label)]
            accepted = list(map(is_within_interval, actual, compute_intervals(reference, label)))
            yield _compare_rows(f"{name}, class {label!r}", actual, expected, accepted)


def _compare_priors(result: CaseResult, outputs: ParsedStepOutputs) -> Iterator[ValueComparison]:
    """Yield the comparison of the priors in `outputs`, in the program's class order.

    If the priors could not be parsed, the comparison fails and shows what step 2 returned.
    """
    reference, class_order = result.reference, outputs.class_order
    expected = [reference.prior[reference.classes.index(label)] for label in class_order]
    if outputs.priors:
        accepted = map(
            is_within_interval, outputs.priors, compute_prior_intervals(reference, class_order)
        )
        yield _compare_rows("priors", outputs.priors, expected, list(accepted))
    else:
        yield ValueComparison("priors", result.run.step_outputs[Step.PRIORS], expected, True)


def _compare_densities(result: CaseResult, outputs: ParsedStepOutputs) -> Iterator[ValueComparison]:
    """Yield a comparison of the output of step 3 for each class, on at most two test rows.

    The rows are the first one, and the first on which step 3 or else the prediction is wrong. The
    reference solution's values are converted to the program's form: logs or densities, per feature
    or combined. A drill without step 4 always expects logs. An output of another shape is a failed
    comparison. Nothing is yielded if `outputs` has no parsed densities.
    """
    rows = outputs.densities if isinstance(outputs.densities, list) else []
    model, bounds = (
        fitted(result.case.x_train, result.case.y_train),
        LogDensityBounds(result.reference),
    )
    in_logs = (
        result.conventions.returns_log_densities
        or Step.PREDICTION in result.conventions.excluded_steps
    )
    for row_index in sorted(
        {0, *result.list_wrong_rows(Step.DENSITY, Step.OUTPUT)[:1]} & set(range(len(rows)))
    ):
        x = result.case.x_test[row_index]
        for label, output in zip(outputs.class_order, rows[row_index]):
            class_index = model.classes.index(label)
            actual, logs = flatten_numbers(output) or [], model.gaussian_density(class_index, x)
            logs = [math.fsum(logs)] if len(actual) == 1 else logs
            expected = logs if in_logs else list(map(compute_saturating_exp, logs))
            row_label = (
                f"{'log density' if in_logs else 'density'}, row {row_index}, class {label!r}"
            )
            if len(actual) == len(expected):
                accepted = _check_densities(
                    result, actual, bounds.compute_intervals(class_index, x)
                )
                yield _compare_rows(row_label, actual, expected, accepted)
            else:
                yield ValueComparison(row_label, output, expected, differs=True)


def _check_densities(result: CaseResult, values: Row, log_intervals: list[Interval]) -> list[bool]:
    """Return, for each of the `values` that step 3 returned, whether it is correct.

    There is one value per feature, or one for all features. `log_intervals` has the accepted log
    density of each feature. If the values are not all correct, they are judged in the accepted
    form, such as with or without the constant term, that fits the most of them. A feature that is
    constant in all training rows is then always accepted.
    """
    # The reference step 4 adds the values, so they must be logs.
    needs_logs = Step.PREDICTION in result.conventions.excluded_steps
    forms = [form for form in list_density_forms(result.run) if form.is_log or not needs_logs]
    is_correct = bool(filter_density_forms(result, log_intervals, values, forms))
    if is_correct or len(values) == 1:
        return [is_correct] * len(values)
    # All values must have one form, so use the form that explains the most of them.
    accepted_by_form = (
        [
            not variance or matches_density_form([value], [interval], form)
            for value, interval, variance in zip(
                values, log_intervals, result.reference.overall_variance
            )
        ]
        for form in forms
    )
    return max(accepted_by_form, key=sum)


def _compare_class_scores(
    runner: ProgramRunner, case: Case, row_index: int, model: ValidatingClassifier
) -> list[ValueComparison]:
    """Return a list with one comparison: the class scores on the test row at `row_index`.

    The scores of the reference `model` are shown in the form that matches the program's, such as
    log scores or posteriors, and the program's scores are reordered if only their order differs.
    Return [] if `case` has no test rows or is too large, or if no scores can be traced.
    """
    if (
        not case.x_test
        or _is_too_large(case)
        or not (actual := _trace_class_scores(runner, case, case.x_test[row_index]))
    ):
        return []
    x = case.x_test[row_index]
    scores = log_scores(model, x)
    expected_by_form = {
        "log score": scores,
        "log score without 2 pi": [score + len(x) * LOG_ROOT_TWO_PI for score in scores],
        "prior * likelihood": list(map(compute_saturating_exp, scores)),
        "posterior": posteriors(model, x),
        "negative log score": [-score for score in scores],
    }
    form = "prior * likelihood" if all(0 <= score <= 1 for score in actual) else "log score"
    for name, expected in expected_by_form.items():
        # A program that iterates over a set of labels has the same scores in another order.
        reordered = [sorted(actual)[sorted(expected).index(score)] for score in expected]
        if all(_check_scores(reordered, expected)):
            form, actual = name, actual if all(_check_scores(actual, expected)) else reordered
            break
    expected = expected_by_form[form]
    return [
        _compare_rows(f"{form}, row {row_index}", actual, expected, _check_scores(actual, expected))
    ]


def _trace_class_scores(runner: ProgramRunner, case: Case, x: Row) -> Row | None:
    """Return the program's score of each class for the test row `x`, or None if none is found.

    The scores are in sorted label order even if the program orders classes by first occurrence.
    """
    tracer = InstrumentedRunner.from_runner(runner, capture_values=True)
    order = sorted(range(len(case.y_train)), key=case.y_train.__getitem__)
    sorted_case = Case([case.x_train[i] for i in order], [case.y_train[i] for i in order], [])
    scores, sorted_case_scores = (
        next(reversed(find_class_scores(tracer, traced_case, x).values()), [])
        for traced_case in (case, sorted_case)
    )
    is_permutation = len(scores) == len(sorted_case_scores) and all(
        _check_scores(sorted(scores), sorted(sorted_case_scores))
    )
    return (sorted_case_scores if is_permutation else scores) or None


def _check_scores(actual: Row, expected: Row) -> list[bool]:
    """Return, for each score in `actual`, whether it is close to the same element of `expected`."""
    return [math.isclose(*pair, rel_tol=TRACED_SCORE_REL_TOL) for pair in zip(actual, expected)]


def _compare_predictions(
    result: CaseResult, expected: list[Any], mismatch: Mismatch | None
) -> list[ValueComparison] | str:
    """Return a list with a single comparison, of the whole list of predictions with `expected`.

    If a step is unimplemented or the run raised, return instead a text that says that there are no
    predictions and shows `expected`. `mismatch` is the result of checking the output, and is None
    if the output is accepted; the output is then shown as the expected value too. Otherwise the
    comparison has the index of the first wrong row.
    """
    if result.conventions.unimplemented_steps or result.run.exceptions:
        return f"none; expected {format_abbreviated(expected)}"
    if not mismatch:
        return [ValueComparison("", result.run.output, result.run.output, differs=False)]
    expected = expected if mismatch.has_wrong_shape else mismatch.expected
    return [ValueComparison("", mismatch.actual, expected, True, mismatch.row_index or 0)]


def _explain_predictions(
    result: CaseResult,
    expected: list[Any],
    reference_labels: list[Any],
    mismatch: Mismatch | None,
    model: ValidatingClassifier,
) -> Iterator[str]:
    """Yield the notes to print below the predictions of the run in `result`.

    One note says if `expected`, the labels of the case, differ from `reference_labels`. Unless a
    step is unimplemented, another names the first wrong test row in `mismatch`, with the log scores
    of the reference `model` if the learner wrote step 4. If there is no mismatch but the output
    differs from `expected`, that note says that both are accepted.
    """
    reference_note = f"The reference solution predicts {format_abbreviated(reference_labels)}."
    if expected != reference_labels:
        yield f"The expected labels come from the case. {reference_note}"
    if result.conventions.unimplemented_steps:
        return
    is_reference_step_4 = Step.PREDICTION in result.conventions.excluded_steps
    match mismatch:
        case Mismatch(row_index=int(row)) if is_reference_step_4:
            yield (
                "With your step and the reference solution for the other steps, "
                f"test row {row} gets the wrong label."
            )
        case Mismatch(row_index=int(row)):
            scores = zip(model.classes, log_scores(model, result.case.x_test[row]))
            text = ", ".join(f"{score:.6g} for class {label!r}" for label, score in scores)
            yield f"Test row {row} has the wrong label. Expected log scores: {truncate_line(text)}"
        case None if result.run.output != expected and not is_reference_step_4:
            yield f"{reference_note} Yours is also accepted: the epsilon or the tie rule decides."


def _collect_exceptions(runner: ProgramRunner, result: CaseResult) -> list[ExceptionInfo]:
    """Return the distinct exceptions to show for the run in `result`.

    These are the first exception raised while `runner` loaded the file, the first one of the run
    and, if step 3 fails its check, all that step 3 raised.
    """
    exceptions = runner.load_exceptions[:1] + list(result.run.exceptions.values())[:1]
    if result.step_checks.get(Step.DENSITY):
        exceptions += [item for item in result.run.densities if isinstance(item, ExceptionInfo)]
    return list(dict.fromkeys(exceptions))
