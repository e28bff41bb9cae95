"""Repair a program in four phases: errors, the formula, edge cases and remaining failures.

Each fault is patched before the next is searched for, so that it hides no other.
"""

import dataclasses
import functools

from nbkit.cases.model import Case
from nbkit.grading.checks.step_checks import CaseResult
from nbkit.grading.diagnosis.diagnose import detect_edge_case_mistakes
from nbkit.grading.diagnosis.results import DiagnosedMistake, Diagnosis
from nbkit.grading.execution.options import RunOptions
from nbkit.grading.inputs.probes import build_small_probe
from nbkit.grading.mistakes import EPSILON_TOO_LARGE, MISTAKES, Mistake
from nbkit.grading.repair.attribution import (
    attach_unrepaired_mistakes,
    group_patches_into_faults,
    remove_introduced_mistakes,
)
from nbkit.grading.repair.error_search import repair_errors
from nbkit.grading.repair.evaluation import Objective
from nbkit.grading.repair.minimization import (
    drop_unconfirmed_faults,
    select_confirmed_patches,
    select_last_safe_revision,
)
from nbkit.grading.repair.operators.portability import generate_portability_edits
from nbkit.grading.repair.patches import AppliedPatch, Fault, RepairResult, get_latest_revision
from nbkit.grading.repair.program_cache import ProgramCache
from nbkit.grading.repair.replacement import find_step_replacement
from nbkit.grading.repair.search import PatchSearch
from nbkit.grading.report import NO_STEPS, Step
from nbkit.grading.source.parsed_module import ParsedModule
from nbkit.grading.source.revision import Revision

# A special input is traced on this many of its test rows.
TRACED_ROW_COUNT = 4


def repair_program(programs: ProgramCache) -> RepairResult:
    """Return the faults of the original program in `programs`, with the patches for them."""
    faults = group_patches_into_faults(repair_errors(programs), programs)
    runnable = safe_revision = get_latest_revision(
        faults, Revision.from_source(programs.request.source)
    )
    if exception := programs.find_load_exception(runnable.source):
        faults.append(Fault(runnable, exception=exception))
    program = programs.find_program(runnable.source)
    if program and program.suite_failures:
        search = PatchSearch(programs, runnable)
        faults += _repair_formula(search, runnable)
        faults += _repair_edge_cases(search, get_latest_revision(faults, runnable))
        faults += _repair_remaining_failures(search, faults, get_latest_revision(faults, runnable))
        faults = remove_introduced_mistakes(faults, programs)
        safe_revision = select_last_safe_revision(programs, faults, runnable)
    final_revision = get_latest_revision(faults, runnable)
    if final_revision is not safe_revision:
        faults = drop_unconfirmed_faults(faults, safe_revision, programs)
    # Each of these edits swaps a name for an exact equivalent, so it needs no validation.
    if program and (edits := generate_portability_edits(ParsedModule(safe_revision.source))):
        safe_revision = safe_revision.apply_edits(edits)
    return RepairResult(
        faults, final_revision, safe_revision, find_step_replacement(programs, safe_revision.source)
    )


def _repair_formula(search: PatchSearch, revision: Revision) -> list[Fault]:
    """Return the faults that make `revision` fail on a nominal input.

    In the skeleton, a step that cannot be repaired is replaced by its stub, so that the search
    can continue with the later steps.
    """
    faults: list[Fault] = []
    stubbed_steps = NO_STEPS
    initial_exception = search.evaluate_revision(revision).exception
    while True:
        patches = select_confirmed_patches(
            search.find_patch_sequence(revision, stubbed_steps), search.programs
        )
        faults += group_patches_into_faults(patches, search.programs)
        revision = get_latest_revision(faults, revision)
        evaluation = search.evaluate_revision(revision, search.nominal, stubbed_steps)
        step = evaluation.first_failed_step
        if evaluation.passes and not stubbed_steps:
            return faults
        if step in stubbed_steps or (stubbed_steps and not evaluation.case_result.has_failed):
            break
        # If the learner's own run ends in this exception, the report opens with it.
        is_first = evaluation.exception and evaluation.exception == initial_exception
        faults.insert(
            0 if is_first else len(faults),
            Fault(revision, step=step, exception=evaluation.exception),
        )
        # With correct predictions, the later steps offset this one and would fail beside a stub.
        if step in (None, Step.PREDICTION) or evaluation.has_correct_predictions:
            break
        stubbed_steps |= {step}
    diagnosed = search.programs.get_diagnosis(revision.source).diagnosed_mistakes
    mistakes = [
        item
        for item in diagnosed
        if not item.trigger and (item.step == step or not evaluation.has_correct_predictions)
    ]
    return attach_unrepaired_mistakes(faults, mistakes, revision)


def _repair_edge_cases(search: PatchSearch, revision: Revision) -> list[Fault]:
    """Return the mistakes of `revision` that only special inputs show, each with its patches."""
    evaluation = search.evaluate_revision(revision)
    diagnosis = search.programs.get_diagnosis(revision.source)
    if evaluation.passes:
        diagnosis = Diagnosis(probe_spec=diagnosis.probe_spec.with_default_features())
    elif evaluation.exception and not diagnosis.diagnosed_mistakes:
        return []  # A special input might only change which exception is raised.
    faults = []
    # A large epsilon changes the formula, but shows only on classes with small variances.
    for mistake in [
        item for item in MISTAKES.values() if item.is_input_dependent or item is EPSILON_TOO_LARGE
    ]:
        fault, remaining = _repair_edge_case(search, revision, mistake, diagnosis)
        if fault:
            faults.append(fault)
            revision = get_latest_revision([fault], revision)
            # An unrepaired mistake suppresses the detectors of the mistakes that it resembles.
            diagnosis = diagnosis.add_mistakes(remaining)
    return faults


def _repair_edge_case(
    search: PatchSearch, start: Revision, mistake: Mistake, diagnosis: Diagnosis
) -> tuple[Fault | None, list[DiagnosedMistake]]:
    """Detect and patch `mistake` in `start`; return its fault and its unrepaired occurrences."""

    @functools.cache
    def detect_occurrences(source: str) -> list[DiagnosedMistake]:
        """Return the occurrences of `mistake` in `source`, at most one per step."""
        return detect_edge_case_mistakes(search.programs.get_program(source), diagnosis, mistake)

    patches: list[AppliedPatch] = []
    revision = start
    while remaining := detect_occurrences(revision.source):
        case = remaining[0].trigger or build_small_probe(diagnosis.probe_spec)
        case_result = search.programs.get_program(revision.source).check_case(case)
        objective = _build_special_objective(search, case_result, remaining[0].setup_case)
        patch = search.find_edge_case_patch(
            revision, objective, mistake, lambda source: len(detect_occurrences(source))
        )
        if not patch:
            break
        patches.append(patch)
        revision = patch.after
    first = next(iter(detect_occurrences(start.source)), None)
    return first and Fault(start, tuple(patches), first, first.trigger), remaining


def _repair_remaining_failures(
    search: PatchSearch, known_faults: list[Fault], revision: Revision
) -> list[Fault]:
    """Return the faults of `revision` that no detector knows and only the grading suite shows.

    Each is patched if possible; the search ends at the first that is not. Return [] if `revision`
    fails a nominal input or one of `known_faults` is an unrepaired mistake.
    """
    # An unrepaired fault may be the cause of every remaining failure.
    if (
        any(fault.diagnosed and not fault.patches for fault in known_faults)
        or not search.evaluate_revision(revision).passes
    ):
        return []
    faults: list[Fault] = []
    while failures := search.programs.get_program(revision.source).suite_failures:
        step = min(failures)
        # Prefer wrong predictions, and then little training data.
        result = min(
            failures[step],
            key=lambda item: (
                not item.step_checks.get(Step.OUTPUT),
                sum(map(len, item.case.x_train)),
            ),
        )
        objective = _build_special_objective(search, result)
        if not (
            patch := search.find_edge_case_patch(
                revision, objective, None, search.programs.count_failures
            )
        ):
            failed_step = None if step == Step.OUTPUT else step
            return [
                *faults,
                Fault(
                    revision,
                    case=result.case,
                    step=failed_step,
                    exception=result.get_exception(step),
                ),
            ]
        faults.append(Fault(revision, (patch,), case=result.case))
        revision = patch.after
    return faults


def _build_special_objective(
    search: PatchSearch, result: CaseResult, setup_case: Case | None = None
) -> Objective:
    """Return the objective of passing the case of `result`, traced on its first failing rows."""
    case, failing_rows = result.case, result.list_wrong_rows(*reversed(Step))
    row_indices = list(dict.fromkeys([*failing_rows, *range(len(case.x_test))]))[:TRACED_ROW_COUNT]
    return dataclasses.replace(
        search.nominal,
        case=case._replace(x_test=[case.x_test[index] for index in row_indices], expected=None),
        validation_case=case,
        options=RunOptions(setup_case=setup_case),
    )
