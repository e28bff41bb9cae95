"""Grade an attempt: run, check, diagnose, repair and report. Start reading here.

These functions run the learner's code in the calling process. Commands call them through
`isolation.supervisor`.
"""

__lazy_modules__ = [
    "nbkit.grading.feedback.comparison",
    "nbkit.grading.feedback.findings",
    "nbkit.grading.repair.phases",
    "nbkit.grading.repair.program_cache",
]

from collections.abc import Iterator

from nbkit.grading.checks.program import ProgramLoadError, ProgramUnderTest
from nbkit.grading.execution.options import Environment
from nbkit.grading.feedback.comparison import build_run_comparison, compare_second_call
from nbkit.grading.feedback.findings import explain_faults
from nbkit.grading.feedback.messages import describe_load_error
from nbkit.grading.feedback.verdict import build_verdict
from nbkit.grading.repair.phases import repair_program
from nbkit.grading.repair.program_cache import ProgramCache
from nbkit.grading.report import GradingRequest, Report, RunComparison


def grade_source(request: GradingRequest, environment: Environment) -> Iterator[Report]:
    """Yield the verdict on `request.source` and then, if it fails, the full report.

    The verdict is a report from the grading suite alone, and comes first because it does not wait
    for NumPy or for the repair. The full report adds the diagnosis and the patch. It is omitted if
    `request.is_patched`.
    """
    program = None
    try:
        program = ProgramUnderTest(request, environment)
    except ProgramLoadError as error:
        verdict = Report((describe_load_error(error.exception, request.source),))
    else:
        verdict = build_verdict(program)
    yield verdict
    if verdict.passed or request.is_patched:
        return
    programs = ProgramCache(request, environment, program)
    yield explain_faults(verdict, repair_program(programs), programs)


def compare_run(request: GradingRequest, environment: Environment) -> Iterator[RunComparison]:
    """Yield increasingly complete comparisons of one run on `request.case` with the oracle.

    The first item is the comparison of the run, or the error if the file cannot be loaded. An
    entirely correct run is repeated after a call on another input, and that result is yielded. If a
    run is incorrect and no step is unimplemented, the last item adds the first finding of a full
    check.
    """
    assert request.case
    try:
        program = ProgramUnderTest(request, environment)
    except ProgramLoadError as error:
        comparison = RunComparison(
            {}, errors=(describe_load_error(error.exception, request.source),)
        )
        yield comparison
    else:
        comparison = build_run_comparison(program.runner, request.case)
        yield comparison
        if comparison.is_correct:
            comparison = compare_second_call(program.runner, request.case) or comparison
            yield comparison
        if program.conventions.unimplemented_steps:
            return
    if not comparison.is_correct:
        yield _attach_first_finding(comparison, request, environment)


def _attach_first_finding(
    comparison: RunComparison, request: GradingRequest, environment: Environment
) -> RunComparison:
    """Grade `request.source` in full, and return `comparison` with the first finding of the report.

    `comparison` is returned unchanged if there is no finding, or if the finding has no mistake key,
    no patch and no line other than those of the errors in `comparison`.
    """
    *_, report = grade_source(request._replace(case=None), environment)
    error_lines = {line for error in comparison.errors for line in error.lines}
    new_findings = (
        finding
        for finding in report.findings[:1]
        if finding.mistake_key or finding.has_patch or not error_lines.issuperset(finding.lines)
    )
    return comparison._replace(finding=next(new_findings, None))
