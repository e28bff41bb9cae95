"""Turn the faults of a repair into the findings of a report."""

from nbkit.grading.checks.program import ProgramUnderTest
from nbkit.grading.checks.suite_results import assign_step_statuses, group_failures_by_step
from nbkit.grading.execution.results import INFINITE_LOOP
from nbkit.grading.feedback.evidence import collect_evidence, convert_exception
from nbkit.grading.feedback.locations import locate_fault
from nbkit.grading.feedback.messages import describe_exception
from nbkit.grading.feedback.shrinking import shrink_failing_case
from nbkit.grading.feedback.stale_comments import describe_stale_comments
from nbkit.grading.feedback.verdict import STEP_FAILURE_TITLES, attach_input
from nbkit.grading.oracle.intermediates import CHECKPOINTS
from nbkit.grading.repair.patches import Fault, RepairResult
from nbkit.grading.repair.program_cache import ProgramCache
from nbkit.grading.report import Evidence, Finding, Report, Step, StepStatus
from nbkit.grading.source.parsed_module import ParsedModule
from nbkit.grading.source.revision import Revision
from nbkit.grading.source.skeleton import find_enclosing_step, is_starter_code

HIDDEN_FAULTS_NOTE = (
    "A bug for which the check found no patch may hide other bugs. Fix it and check again."
)
_ANOMALY_EXPLANATION = (
    "This is the first line with a value that does not occur in the reference calculation. The "
    "bug is probably on this line or in a value that it reads."
)


def explain_faults(verdict: Report, repair: RepairResult, programs: ProgramCache) -> Report:
    """Return `verdict` with the patched source of `repair` and one finding for each of its faults.

    The findings replace those of `verdict`, and only the first gets a failing input and evidence.
    The step statuses are recomputed, and a note is added if an unrepaired fault may hide others. If
    `repair` has no faults, only the patched source, if any, is added.
    """
    if replacement := repair.replacement:
        verdict = verdict._replace(
            patched_source=replacement.source, replaced_steps=replacement.steps
        )
    elif repair.safe_revision.applied_edits:
        verdict = verdict._replace(patched_source=repair.safe_revision.source)
    if not repair.faults:
        return verdict
    findings = [_build_finding(fault, repair, programs) for fault in repair.faults]
    findings[0] = _add_evidence(findings[0], repair.faults, programs)
    notes = (HIDDEN_FAULTS_NOTE,) if any(map(_can_hide_faults, repair.faults)) else ()
    return verdict._replace(
        findings=tuple(findings),
        step_statuses=verdict.step_statuses
        and _assign_statuses(
            findings, programs.get_program(repair.final_revision.source), programs
        ),
        notes=(*notes, *verdict.notes),
    )


def _build_finding(fault: Fault, repair: RepairResult, programs: ProgramCache) -> Finding:
    """Return the finding for `fault`, one of the faults of `repair`, without an input or evidence.

    The finding has the title, explanation, lines and steps, and says whether the safe revision of
    `repair` contains a patch for `fault`.
    """
    lines, revision = locate_fault(fault, programs), repair.final_revision
    program = programs.find_program(revision.source)
    steps = (
        _find_steps(fault, lines, revision) if program and program.conventions.uses_skeleton else ()
    )
    notes = dict.fromkeys(patch.patch.note for patch in fault.patches if patch.patch.note)
    safe_count = len(repair.safe_revision.applied_edits)
    return _describe_fault(fault, lines)._replace(
        steps=steps,
        lines=lines,
        formula_step=min(steps, default=_find_formula_step(fault)),
        is_error=bool(fault.patches) and fault.patches[0].operator.repairs_error,
        has_patch=any(len(patch.after.applied_edits) <= safe_count for patch in fault.patches),
        patch_note=" ".join([*notes, *describe_stale_comments(fault.patches)]),
    )


def _describe_fault(fault: Fault, lines: tuple[int, ...]) -> Finding:
    """Return a finding that has the title, explanation and mistake key of `fault`.

    The text comes from the first patch of `fault`, or else from its exception, or else is a generic
    text for the failing step. A diagnosed mistake overrides the title. `lines` are the lines at
    which `fault` was located, and only affect the generic text.
    """
    if fault.patches:
        title, message = fault.patches[0].title, fault.patches[0].patch.message
        finding = Finding(title, explanation=(message,) if message else ())
    elif fault.exception:
        finding = describe_exception(fault.exception)
    elif fault.revision.applied_edits and not (fault.step or lines):
        finding = Finding("wrong predictions that the other findings do not explain")
    else:
        explanation = (_ANOMALY_EXPLANATION,) if lines and not fault.diagnosed else ()
        finding = Finding(STEP_FAILURE_TITLES[fault.step or Step.OUTPUT], explanation=explanation)
    if fault.diagnosed:
        mistake = fault.diagnosed.mistake
        return finding._replace(title=mistake.title, mistake_key=mistake.key)
    return finding


def _can_hide_faults(fault: Fault) -> bool:
    """Return whether `fault` has no patch and may therefore prevent finding other faults.

    The result is False for a NotImplementedError, and for a mistake that shows only on outliers.
    """
    is_placeholder = fault.exception and fault.exception.type_name == "NotImplementedError"
    return not (fault.patches or is_placeholder) and not (
        fault.diagnosed and fault.diagnosed.mistake.needs_outliers
    )


def _find_steps(fault: Fault, lines: tuple[int, ...], revision: Revision) -> tuple[Step, ...]:
    """Return the sorted skeleton steps to report for `fault`, at `lines` of the original file.

    Normally these are the steps whose methods contain `lines`. An exception, a fault in a helper
    function and a fault with no line belong to the step that fails, if that is known. A fault in
    starter code belongs to no step. The methods are looked up in `revision`, because the original
    may not parse.
    """
    module = ParsedModule(revision.source)
    current_lines = [number for number, line in enumerate(revision.line_map, 1) if line in lines]
    statements = list(filter(None, map(module.find_statement, current_lines)))
    steps = {find_enclosing_step(module, statement) for statement in statements}
    failed_step = (fault.diagnosed and fault.diagnosed.step) or fault.failed_step
    is_located = any(steps) or any(is_starter_code(module, statement) for statement in statements)
    # A correct step raises if its caller passes it wrong arguments.
    if failed_step and (fault.exception or not is_located):
        return (failed_step,)
    return tuple(sorted(filter(None, steps)))


def _find_formula_step(fault: Fault) -> Step | None:
    """Return the step of the calculation that `fault` makes wrong, even outside the skeleton.

    This is the usual step of the diagnosed mistake, or else the earliest step whose intermediate
    values a patch corrects. If neither is known, return None for an exception and step 4 for any
    other fault.
    """
    if fault.diagnosed:
        return fault.diagnosed.mistake.steps[0]
    steps = [CHECKPOINTS[patch.checkpoint].step for patch in fault.patches if patch.checkpoint]
    return min(steps, default=None if fault.exception else Step.PREDICTION)


def _assign_statuses(
    findings: list[Finding], final_program: ProgramUnderTest, programs: ProgramCache
) -> dict[Step, StepStatus]:
    """Return the status of each skeleton step after the repair.

    A step fails if one of `findings` names it, or if it raises an exception of its own in the
    learner's file. Any other step gets its status from the suite results of `final_program`, the
    patched program. Failures of steps that compensate each other are ignored.
    """
    original = programs.get_program(programs.request.source)
    failures, _ = group_failures_by_step(original.conventions, final_program.suite_results)
    for step in programs.get_diagnosis(final_program.source).compensated_steps if failures else ():
        failures.pop(step, None)
    failed_steps = {step for finding in findings for step in finding.steps}
    # A missing import is one finding, but every step that uses the undefined name is at fault.
    failed_steps |= {
        step
        for step, mismatch in original.suite_results[0].step_checks.items()
        if mismatch and mismatch.exception and not mismatch.may_be_inherited
    }
    return assign_step_statuses(
        original.conventions, final_program.suite_results, failures, failed_steps
    )


def _add_evidence(finding: Finding, faults: list[Fault], programs: ProgramCache) -> Finding:
    """Return `finding`, which reports `faults[0]`, with a shrunk failing input and its evidence.

    If the fault has a safe patch, the finding also gets the source with only that fault repaired.
    If the learner's file raises while it is loaded, the finding gets no input. Its evidence is then
    that exception, unless the exception is an infinite loop or the fault itself.
    """
    fault = faults[0]
    revision = _find_isolated_revision(fault)
    if revision and finding.has_patch:
        finding = finding._replace(patched_source=revision.source)
    if exception := programs.find_load_exception(programs.request.source):
        # An infinite loop raises nothing, and an unrepaired exception is already the title.
        if exception.type_name == INFINITE_LOOP or exception == fault.exception:
            return finding
        return finding._replace(evidence=Evidence(exception=convert_exception(exception)))

    result = shrink_failing_case(fault, revision, programs)
    line = finding.lines[0] if finding.lines else None
    # With a second fault on the line, the first patch alone does not give the expected value.
    has_second_fault = any(
        line in patch.lines
        for other in faults[1:]
        if not (other.diagnosed and other.diagnosed.mistake.is_input_dependent)
        for patch in other.patches
    )
    if finding.is_error or has_second_fault:
        revision = None
    evidence = collect_evidence(fault, revision, line, result, programs)
    return attach_input(finding, result)._replace(evidence=evidence)


def _find_isolated_revision(fault: Fault) -> Revision | None:
    """Return the last revision that has patches of `fault` and of no other fault, or None."""
    revisions = [
        patch.after
        for index, patch in enumerate(fault.patches)
        if len(patch.before.applied_edits) == index
    ]
    return revisions[-1] if revisions else None
