"""Collect what the learner's unmodified file does on the input of a finding."""

import ast
from collections.abc import Iterable, Iterator

from nbkit.cases.model import Case
from nbkit.grading.checks.program import ProgramUnderTest
from nbkit.grading.checks.step_checks import CaseResult
from nbkit.grading.checks.step_outputs import is_same_label
from nbkit.grading.execution.instrumentation import MAX_MATRIX_SNAPSHOTS, ValueTrace, collect_floats
from nbkit.grading.execution.options import RunOptions, StepConventions
from nbkit.grading.execution.results import ExceptionInfo, RunResult
from nbkit.grading.feedback.locations import find_underflow_node, get_operation_line
from nbkit.grading.feedback.messages import (
    MAX_PRINTED_LINES,
    format_complete,
    format_exception,
    truncate_line,
)
from nbkit.grading.feedback.value_diffs import build_mismatch, iter_value_diffs
from nbkit.grading.inputs.transforms import build_setup_case
from nbkit.grading.mistakes import Mistake
from nbkit.grading.oracle.intermediates import IntermediateOracle
from nbkit.grading.oracle.reference import compute_reference_parameters
from nbkit.grading.repair.evaluation import STEP_CHECKPOINTS
from nbkit.grading.repair.patches import Fault
from nbkit.grading.repair.program_cache import ProgramCache
from nbkit.grading.report import Evidence, ExpressionMismatch, LineMessage, Step
from nbkit.grading.source.revision import Revision
from nbkit.grading.source.skeleton import find_step_methods

# The checkpoints that a learner knows, in the order of the calculation, with their names.
_QUANTITY_NAMES = {
    "mean": "means",
    "variance": "variances",
    "prior": "priors",
    "score": "log scores",
}


def collect_evidence(
    fault: Fault,
    revision: Revision | None,
    line: int | None,
    result: CaseResult,
    programs: ProgramCache,
) -> Evidence:
    """Run the learner's file on the case of `result`, and return the evidence for `fault`.

    The evidence has the printed lines, the first warning, and the exception or the wrong
    predictions. If possible it also has one expression with its actual and expected value. If there
    is no such expression, and `fault` has no patch or known mistake and nothing raised, it lists
    the quantities that are computed correctly. A fault that shows only in a second call gets just
    the input of the first call, and the exception or predictions.

    `line` is the reported line. `revision` has only `fault` repaired and supplies the expected
    values on that line; it is None if there is no such revision.
    """
    program, case = programs.get_program(programs.request.source), result.case
    if fault.diagnosed and fault.diagnosed.setup_case:
        evidence = Evidence(setup_case=build_setup_case(case))
        return _add_outcome(evidence, result.run, case, program.conventions)
    trace, output_evidence = _trace_program(program, case), _capture_output(program, case)
    evidence = _add_outcome(output_evidence, trace.run, case, program.conventions)
    # In a drill, a stub continues after an exception, so the later values are not the learner's.
    if trace.run.exceptions and program.conventions.steps_without_code:
        return evidence

    patched = _trace_program(programs.get_program(revision.source), case) if revision else None
    diffs: Iterable[ExpressionMismatch] = ()
    if fault.diagnosed and fault.diagnosed.mistake.needs_outliers:
        diffs = _iter_underflow_diffs(trace, fault.diagnosed.mistake, line)
    elif revision and patched and line:
        # A difference in value says more than one in shape, such as 2.25 against [2.25].
        diffs = sorted(
            _iter_patch_diffs(trace, patched, revision, line, case), key=_differs_only_in_shape
        )
    if mismatch := next(
        filter(_is_printable, [*diffs, *_iter_step_diffs(trace, result, fault.failed_step)]), None
    ):
        # If the patch leaves the predictions as they are, another fault makes them wrong.
        if patched and repr(trace.run.output) == repr(patched.run.output):
            evidence = evidence._replace(predictions=None)
        return evidence._replace(mismatch=mismatch)
    if fault.patches or fault.diagnosed or trace.run.exceptions:
        return evidence
    localization_case, _ = programs.get_localization_cases(program.source)
    return _add_quantity_summary(evidence, program, case, localization_case)


def convert_exception(exception: ExceptionInfo) -> LineMessage:
    """Return the line of `exception`, and its type and message as Python prints them."""
    return LineMessage(exception.line, format_exception(exception))


def _trace_program(program: ProgramUnderTest, case: Case) -> ValueTrace:
    """Run `program` on `case`, and return the values of its expressions.

    No reference stub continues the run after an exception. If step 4 is blank, step 3 is called on
    the first test row.
    """
    # Without a step 4, nothing calls step 3 unless the grader does.
    row_count = 1 if Step.PREDICTION in program.conventions.steps_without_code else 0
    return program.trace_values(case, RunOptions(stub_on_error=False, density_row_count=row_count))


def _capture_output(program: ProgramUnderTest, case: Case) -> Evidence:
    """Reload and run `program` on `case`, and return evidence with only its output and warning.

    The evidence has the first printed lines, and the first warning that has a line in the learner's
    file.
    """
    program.runner.reload()
    run = program.runner.run(
        case, RunOptions(stub_on_error=False, capture_output=True, density_row_count=0)
    )
    # One extra line tells the renderer that the output continues.
    printed_lines = run.captured_output.splitlines()[: MAX_PRINTED_LINES + 1]
    warnings = (LineMessage(line, truncate_line(text)) for line, text in run.warnings if line)
    return Evidence(
        printed_lines=tuple(map(truncate_line, printed_lines)), warning=next(warnings, None)
    )


def _add_outcome(
    evidence: Evidence, run: RunResult, case: Case, conventions: StepConventions
) -> Evidence:
    """Return `evidence` with the first exception of `run` or else its wrong predictions on `case`.

    `evidence` is returned unchanged if nothing raised and the predictions are correct, or if they
    are meaningless because a step is unimplemented or step 4 is blank.
    """
    lacks_step_4 = Step.PREDICTION in conventions.steps_without_code
    if exceptions := run.list_exceptions() if lacks_step_4 else list(run.exceptions.values()):
        return evidence._replace(exception=convert_exception(exceptions[0]))
    expected = case.predict_labels()
    if conventions.unimplemented_steps or lacks_step_4 or is_same_label(run.output, expected):
        return evidence
    return evidence._replace(predictions=(run.output, expected))


def _iter_patch_diffs(
    trace: ValueTrace, patched: ValueTrace, revision: Revision, line: int, case: Case
) -> Iterator[ExpressionMismatch]:
    """Yield the values on `line` that differ between `trace` and the `patched` trace.

    `patched` is the trace of `revision`, and supplies the expected values.

    A difference is yielded only if the patched value is neither None nor a bool, and all of its
    floats can occur in a correct calculation on `case`.
    """
    oracle = IntermediateOracle(patched.module.tree, case)
    for diff in iter_value_diffs(trace, patched, revision, line):
        # A patched condition tests something else, so the original one has no expected value.
        is_comparable = diff.expected is not None and not isinstance(diff.expected, bool)
        # An earlier fault can make even the patched value wrong.
        if is_comparable and oracle.match_valid_values(collect_floats(diff.expected)).all():
            yield diff


def _differs_only_in_shape(diff: ExpressionMismatch) -> bool:
    """Return whether the two values of `diff` have the same floats in the same order.

    An example is 2.25 and [2.25]. The result is False if the values contain no floats.
    """
    return collect_floats(diff.actual) == collect_floats(diff.expected) != []


def _iter_step_diffs(
    trace: ValueTrace, result: CaseResult, step: Step | None
) -> Iterator[ExpressionMismatch]:
    """Yield a mismatch where `step` returns, in `trace`, the wrong value that `result` records.

    Nothing is yielded unless `step` is 1, 2 or 3, is the first step that fails in `result`, and has
    a known expected output. The means and variances of a returned pair count separately.
    """
    if not step or step != next(filter(result.step_checks.get, STEP_CHECKPOINTS), None):
        return
    mismatch, method = result.step_checks[step], find_step_methods(trace.module.tree).get(step)
    if mismatch and mismatch.expected is not None and method:
        returned = [
            node.value for node in ast.walk(method) if isinstance(node, ast.Return) and node.value
        ]
        for node in [item for value in returned for item in getattr(value, "elts", [value])]:
            for index, value in enumerate(trace.values.get(node, [])[:MAX_MATRIX_SNAPSHOTS]):
                if format_complete(value) == format_complete(mismatch.actual):
                    yield build_mismatch(trace.module, node, index, value, mismatch.expected)


def _iter_underflow_diffs(
    trace: ValueTrace, mistake: Mistake, line: int | None
) -> Iterator[ExpressionMismatch]:
    """Yield a diff for each value that contains 0 of the expression that underflows in `trace`.

    `mistake` selects the expression, a density or a product of densities. Nothing is yielded unless
    that expression is on `line`. The diffs have the expected value None.
    """
    node = find_underflow_node(trace, mistake)
    if node and get_operation_line(node) == line:
        for index, value in enumerate(trace.values[node][:MAX_MATRIX_SNAPSHOTS]):
            if 0.0 in collect_floats(value):
                yield build_mismatch(trace.module, node, index, value, None)


def _is_printable(mismatch: ExpressionMismatch) -> bool:
    """Return whether both values of `mismatch` can be shown in full, and look different."""
    texts = {format_complete(mismatch.actual), format_complete(mismatch.expected)}
    return len(texts) == 2 and None not in texts


def _add_quantity_summary(
    evidence: Evidence, program: ProgramUnderTest, case: Case, validation_case: Case
) -> Evidence:
    """Add to `evidence` whether `program` computes the means, variances, priors and scores.

    The result names the quantities whose reference values occur in the traces of both `case` and
    `validation_case`, because small numbers can be correct by chance. It also gives the expected
    values of the first quantity missing on `validation_case`, if that is missing on `case` too, the
    values are short, and `case` has no zero variance. `evidence` is returned unchanged if `program`
    rescales the features.
    """
    validation_oracle = IntermediateOracle(program.tree, validation_case)
    validation_numbers = _trace_program(program, validation_case).numbers
    if validation_oracle.detect_rescaling(validation_numbers):
        return evidence
    validated = validation_oracle.find_passed_checkpoints(validation_numbers)
    oracle = IntermediateOracle(program.tree, case)
    passed = oracle.find_passed_checkpoints(_trace_program(program, case).numbers)
    correct = [name for key, name in _QUANTITY_NAMES.items() if key in passed & validated]
    evidence = evidence._replace(correct_quantities=tuple(correct))

    missing = next((key for key in _QUANTITY_NAMES if key not in validated), None)
    # With a zero variance, the expected values depend on the learner's choice of epsilon.
    if not missing or missing in passed or compute_reference_parameters(case).has_zero_variance():
        return evidence
    values = oracle.quantities[missing].tolist()
    expected = values[0] if missing == "score" else values
    quantity = (_QUANTITY_NAMES[missing], expected) if format_complete(expected) else None
    return evidence._replace(missing_quantity=quantity)
