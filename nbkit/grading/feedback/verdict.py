"""Build the verdict: the report that follows from the grading suite alone, before any repair."""

import re

from nbkit.grading.checks.constraints import (
    collect_future_import_notes,
    find_load_exception,
    find_violations,
)
from nbkit.grading.checks.conventions import infer_style_profile
from nbkit.grading.checks.program import ProgramUnderTest
from nbkit.grading.checks.step_checks import CaseResult
from nbkit.grading.checks.suite_results import (
    FailuresByStep,
    assign_step_statuses,
    count_passes_by_group,
    group_failures_by_step,
    select_first_failure,
)
from nbkit.grading.execution.results import RunResult
from nbkit.grading.execution.runner import ProgramRunner
from nbkit.grading.feedback.messages import describe_exception
from nbkit.grading.report import Finding, Report, Step
from nbkit.grading.source.queries import imports_numpy

# The title of a finding of which only the step is known.
STEP_FAILURE_TITLES: dict[Step, str] = {
    Step.STATISTICS: "wrong means or variances",
    Step.PRIORS: "wrong priors",
    Step.DENSITY: "wrong densities",
    Step.PREDICTION: "wrong predictions",
    Step.OUTPUT: "wrong predictions",
}
_ONLY_EXTREME_NOTE = (
    "Only extreme cases fail, and an assessment is unlikely to include them: int(label) fails on "
    "text labels, a fixed 1e-9 on tiny scales, and the plain formula on extreme outliers. "
    "solution.py passes them all."
)
_LOAD_EXCEPTION_NOTE = (
    "The file raises an exception while it is loaded, before solution is called. The check skipped "
    "that statement in order to run the tests."
)
_LIST_INPUT_NOTE = (
    "In this file, the steps receive lists. For NumPy arrays, as on the platform, run: nbkit drill"
)
# The messages with which array code fails on lists, and the further ones if it imports NumPy.
_ARRAY_CODE_ERROR = "name 'np'|'list' object has no attribute|not tuple|only integer scalar arrays"
_NUMPY_ON_LIST_ERROR = f"{_ARRAY_CODE_ERROR}|list|sequence"


def build_verdict(program: ProgramUnderTest) -> Report:
    """Run the grading suite on `program`, and return a report without a diagnosis or a patch.

    The report has the step statuses, pass counts, violations, notes and style profile. It has one
    finding for an exception raised while the file is loaded, and one for the first failing step, if
    these exist.
    """
    conventions, results = program.conventions, program.suite_results
    failures, style_notes = group_failures_by_step(conventions, results)
    load_exception = find_load_exception(program.runner)
    findings = [describe_exception(load_exception)] if load_exception else []
    if failures:
        findings.append(describe_first_failure(failures))
    failed_steps = {step for finding in findings for step in finding.steps}
    return Report(
        findings=tuple(findings),
        step_statuses=assign_step_statuses(conventions, results, failures, failed_steps),
        pass_counts=count_passes_by_group(conventions, results),
        violations=find_violations(program.source, program.request.in_drill),
        notes=(*style_notes, *_collect_notes(program, failures)),
        style_profile=infer_style_profile(program.runner),
    )


def attach_input(finding: Finding, result: CaseResult) -> Finding:
    """Return `finding` with the case of `result` as its failing input.

    The case gets the reference labels as its expected labels. The finding also records whether the
    predictions in `result` are correct.
    """
    # The oracle expects no label for an ambiguous row, but a case file needs one.
    case = result.case._replace(expected=result.case.predict_labels())
    return finding._replace(
        case=case, has_correct_predictions=not result.step_checks.get(Step.OUTPUT)
    )


def collect_list_input_notes(runner: ProgramRunner, run: RunResult) -> list[str]:
    """Return a list with one note if a step in `run` raised because it got lists instead of arrays.

    Otherwise return []. The note suggests `nbkit drill`, whose skeleton passes NumPy arrays.
    """
    pattern = _NUMPY_ON_LIST_ERROR if imports_numpy(runner.compiled.tree) else _ARRAY_CODE_ERROR
    has_array_error = any(
        re.search(pattern, exception.message) for exception in run.list_exceptions()
    )
    return (
        [_LIST_INPUT_NOTE] if run.step_arguments and not run.uses_arrays and has_array_error else []
    )


def describe_first_failure(failures: FailuresByStep) -> Finding:
    """Return a finding for the earliest step in `failures`, with one of its failing inputs."""
    step, result = select_first_failure(failures)
    exception = result.get_exception(step)
    finding = describe_exception(exception) if exception else Finding(STEP_FAILURE_TITLES[step])
    steps = () if step == Step.OUTPUT else (step,)
    return attach_input(
        finding._replace(steps=steps, formula_step=min(step, Step.PREDICTION)), result
    )


def _collect_notes(program: ProgramUnderTest, failures: FailuresByStep) -> list[str]:
    """Return the notes for the verdict on `program`, whose failing suite results are `failures`.

    Each note is included only if it applies: a remark on an import, array code that received lists,
    an exception during loading, an entry point other than `solution`, a return type that a platform
    may reject (only if the predictions pass), and failures on extreme cases only.
    """
    runner, runs = program.runner, [result.run for result in program.suite_results]
    notes = collect_future_import_notes(program.tree) + collect_list_input_notes(runner, runs[0])
    if find_load_exception(runner):
        notes.append(_LOAD_EXCEPTION_NOTE)
    if entry_point := runner.entry_point_description:
        notes.append(f"The check called {entry_point}. The platform calls only solution.")
    unusable_steps = failures.keys() | program.conventions.steps_without_code
    if unusable_steps.isdisjoint({Step.PREDICTION, Step.OUTPUT}):
        notes += [run.type_warning for run in runs if run.type_warning][:1]
    if {result.case.level for results in failures.values() for result in results} == {"extreme"}:
        notes.append(_ONLY_EXTREME_NOTE)
    return notes
