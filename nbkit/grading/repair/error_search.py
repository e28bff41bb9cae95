"""Repair syntax errors and exceptions whose cause an operator recognizes."""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

from nbkit.grading.checks.conventions import infer_static_conventions
from nbkit.grading.execution.instrumentation import InstrumentedRunner
from nbkit.grading.execution.loader import compile_source, find_syntax_error
from nbkit.grading.execution.options import RunOptions
from nbkit.grading.execution.results import ExceptionInfo
from nbkit.grading.execution.runner import ProgramRunner
from nbkit.grading.inputs.probes import ProbeSpec, build_localization_cases
from nbkit.grading.repair.acceptance import Decision, compute_error_fitness, decide_error_patch
from nbkit.grading.repair.candidates import generate_error_candidates
from nbkit.grading.repair.config import SEARCH_CONFIG
from nbkit.grading.repair.evaluation import Evaluation, Objective, evaluate_program
from nbkit.grading.repair.operators.name_errors import UNDEFINED_NAME_ERRORS
from nbkit.grading.repair.patches import AppliedPatch
from nbkit.grading.repair.program_cache import ProgramCache
from nbkit.grading.repair.search_loop import Assessment, search_candidates
from nbkit.grading.source.revision import Revision


class ErrorState(NamedTuple):
    """What happens when a source that compiles is loaded and run."""

    # The first exception during loading, then the one during the call of `solution`.
    errors: list[ExceptionInfo]
    # None if the source has no entry point.
    evaluation: Evaluation | None


def repair_errors(programs: ProgramCache) -> list[AppliedPatch]:
    """Return patches for the errors of the original program, in the order that they occur."""
    run_source = functools.cache(functools.partial(_run_without_stubs, programs))
    patches: list[AppliedPatch] = []
    revision = Revision.from_source(programs.request.source)
    while len(patches) < SEARCH_CONFIG.max_patch_count and (
        patch := _find_syntax_patch(revision, run_source)
        or _find_exception_patch(revision, run_source, programs)
    ):
        patches.append(patch)
        revision = patch.after
    return patches


def _find_exception_patch(
    revision: Revision, run_source: Callable[[str], ErrorState | None], programs: ProgramCache
) -> AppliedPatch | None:
    """Return the best patch for the first repairable exception that `revision` raises.

    `run_source` runs a source, and returns None if it cannot be run. Of equally good patches, the
    one that passes the most cases of the grading suite wins.
    """
    errors, before = run_source(revision.source) or ([], None)

    def assess_candidate(error: ExceptionInfo, patch: AppliedPatch) -> Assessment:
        """Decide whether `patch` repairs `error`."""
        if not (after := run_source(patch.after.source)):
            return Assessment(patch, Decision.DOES_NOT_RUN)
        decision = decide_error_patch(patch, error, after.errors, before, after.evaluation)
        return Assessment(patch, decision, compute_error_fitness(patch, after.evaluation))

    for error in errors:
        ranked = search_candidates(
            generate_error_candidates(revision, error), functools.partial(assess_candidate, error)
        )
        tied = [item.patch for item in ranked if item.fitness == ranked[0].fitness]
        if len(tied) > 1 and error.type_name in UNDEFINED_NAME_ERRORS:
            tied.sort(key=lambda patch: programs.count_failures(patch.after.source))
        if tied:
            return tied[0]
    return None


def _find_syntax_patch(
    revision: Revision, run_source: Callable[[str], ErrorState | None]
) -> AppliedPatch | None:
    """Return the best patch for the first syntax error of `revision`, or None if there is none.

    A bracket or an indentation can be repaired in several ways, so the candidates are ranked by
    running them, after any further syntax errors are repaired too.
    """

    def assess_candidate(patch: AppliedPatch) -> Assessment:
        """Decide whether `patch` repairs the syntax error."""
        completed = _repair_further_syntax_errors(patch.after)
        if find_syntax_error(completed.source):
            # An error that only moves to the next line may have become worse.
            has_moved = _get_syntax_error_line(patch.after) > _get_syntax_error_line(revision) + 1
            return Assessment(
                patch, Decision.SOME_PROGRESS if has_moved else Decision.ERROR_REMAINS
            )
        state = run_source(completed.source)
        passes, *progress = compute_error_fitness(patch, state and state.evaluation)
        decision = (
            Decision.PASSES if passes and completed is patch.after else Decision.REMOVES_ERROR
        )
        return Assessment(patch, decision, (passes, -len(completed.applied_edits), *progress))

    ranked = search_candidates(_list_syntax_candidates(revision), assess_candidate)
    return ranked[0].patch if ranked else None


def _repair_further_syntax_errors(revision: Revision) -> Revision:
    """Apply to `revision` the syntax patches that greedily let Python parse the most lines."""
    for _ in range(SEARCH_CONFIG.max_syntax_lookahead):
        revisions = [patch.after for patch in _list_syntax_candidates(revision)]
        revision = max(revisions, key=_get_syntax_error_line, default=revision)
    return revision


def _list_syntax_candidates(revision: Revision) -> list[AppliedPatch]:
    """Return the candidates that end or change the first syntax error of `revision`, if any."""
    error = find_syntax_error(revision.source)
    candidates = generate_error_candidates(revision, error)
    return [patch for patch in candidates if find_syntax_error(patch.after.source) != error]


def _get_syntax_error_line(revision: Revision) -> float:
    """Return the line of the first syntax error of `revision`, or infinity if it compiles."""
    error = find_syntax_error(revision.source)
    return (error.line or 0) if error else math.inf


def _run_without_stubs(programs: ProgramCache, source: str) -> ErrorState | None:
    """Run `source` on the localization case as the learner would; None if it cannot be loaded."""
    if find_syntax_error(source) or source in programs.request.skipped_sources:
        return None
    compiled = compile_source(source, is_patched=source != programs.request.source)
    conventions = infer_static_conventions(compiled.tree, source, programs.request.drill_step)
    # Unlike the tracer, this runner evaluates annotations, as the platform's Python does.
    runner = ProgramRunner(compiled, conventions, programs.environment)
    if not runner.solution:
        return ErrorState(runner.load_exceptions[:1], None)
    case, validation_case = build_localization_cases(ProbeSpec())
    objective = Objective(
        conventions,
        compiled.tree,
        case,
        validation_case=validation_case,
        options=RunOptions(stub_on_error=False),
    )
    evaluation = evaluate_program(InstrumentedRunner.from_runner(runner), objective)
    return ErrorState(
        [*runner.load_exceptions[:1], *filter(None, [evaluation.exception])], evaluation
    )
