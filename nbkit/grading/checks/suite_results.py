"""Aggregate case results into pass counts and step statuses."""

from nbkit.grading.checks.step_checks import CaseResult
from nbkit.grading.execution.options import StepConventions
from nbkit.grading.report import SKELETON_STEPS, PassCount, Step, StepStatus
from nbkit.paths import OFFICIAL_EXAMPLE_PATH

# The results that fail each step or `Step.OUTPUT`. A step that never fails has no entry.
FailuresByStep = dict[Step, list[CaseResult]]


def count_passes_by_group(
    conventions: StepConventions, results: list[CaseResult]
) -> tuple[PassCount, ...]:
    """Return the passed and total counts of `results` for each group of cases.

    The groups are "official", for the problem statement's example, and the case levels. A case
    passes if its predictions are correct and, in a one-step drill, the requested step is too.
    Return () if the learner still has to write a step.
    """
    counted_steps = list(Step) if conventions.excluded_steps else [Step.OUTPUT]
    passes_by_group: dict[str, list[bool]] = {}
    for result in [] if conventions.unimplemented_steps else results:
        group = (
            "official" if result.case.source == str(OFFICIAL_EXAMPLE_PATH) else result.case.level
        )
        passes_by_group.setdefault(group, []).append(
            not any(map(result.step_checks.get, counted_steps))
        )
    return tuple(
        PassCount(group, sum(passes), len(passes)) for group, passes in passes_by_group.items()
    )


def group_failures_by_step(
    conventions: StepConventions, results: list[CaseResult]
) -> tuple[FailuresByStep, list[str]]:
    """Return the failing `results` of each step or `Step.OUTPUT`, and a list of at most one note.

    If all steps are implemented and every prediction is correct, a step is dropped from the
    failures if it may only use another representation. The note then tells the learner either that
    the remaining steps must be correct too, or that the differences change no prediction.
    """
    failures: FailuresByStep = {
        step: failing
        for step in Step
        if (failing := [result for result in results if result.step_checks.get(step)])
    }
    if conventions.unimplemented_steps or Step.OUTPUT in failures or not failures:
        return failures, []
    remaining = {
        step: failing for step, failing in failures.items() if not _is_compensated(step, failures)
    }
    if remaining:
        return remaining, ["The predictions are correct, but each step must be correct too."]
    numbers = " and ".join(map(str, failures))
    subject = f"Step {numbers} returns" if len(failures) == 1 else f"Steps {numbers} return"
    return {}, [
        f"{subject} values that differ from the problem statement, but no prediction changes."
    ]


def assign_step_statuses(
    conventions: StepConventions,
    results: list[CaseResult],
    failures: FailuresByStep,
    blamed_steps: set[Step],
) -> dict[Step, StepStatus]:
    """Return the status of each step that the learner must write, or {} without the skeleton.

    A step without code is UNIMPLEMENTED. A step in `blamed_steps`, which the findings name, is
    FAILED, as is the step of a one-step drill after any failure. Another step is SKIPPED if it is
    in `failures`, because an earlier step may be the cause, or if neither `results` nor a correct
    output verified it. The other steps are PASSED.
    """
    requested_steps = [
        step
        for step in SKELETON_STEPS
        if conventions.uses_skeleton and step not in conventions.excluded_steps
    ]
    # The excluded steps are correct, so the only other step causes whatever fails in them.
    if len(requested_steps) == 1 and (failures or blamed_steps):
        blamed_steps = set(requested_steps)
    has_correct_output = not conventions.unimplemented_steps and Step.OUTPUT not in failures

    def get_status(step: Step) -> StepStatus:
        """Return the status of one requested `step`, by the rules above."""
        if step in conventions.steps_without_code:
            return StepStatus.UNIMPLEMENTED
        if step in blamed_steps:
            return StepStatus.FAILED
        was_checked = has_correct_output or any(step in result.step_checks for result in results)
        return StepStatus.PASSED if was_checked and step not in failures else StepStatus.SKIPPED

    return {step: get_status(step) for step in requested_steps}


def select_first_failure(failures: FailuresByStep) -> tuple[Step, CaseResult]:
    """Return the earliest step in `failures`, and its result that is best to show to the learner.

    A result with a wrong output is preferred, then one without a zero variance, then the first.
    """
    return min(failures), min(
        failures[min(failures)],
        key=lambda result: (
            not result.step_checks.get(Step.OUTPUT),
            result.reference.has_zero_variance(),
        ),
    )


def _is_compensated(step: Step, failures: FailuresByStep) -> bool:
    """Return whether the `failures` of `step` may be only a different representation.

    The caller has established that all predictions are correct. A failing step 3 that step 4 never
    calls is not excused. Steps 1, 3 and 4 are excused if steps 1 and 3 both fail, since their
    differences may cancel. Otherwise a step is excused if some mismatch is a wrong shape or an
    exception, or if it fails only on cases with a zero variance.
    """
    uses_failing_step_3 = any(result.run.used_step_3 for result in failures.get(Step.DENSITY, []))
    if step == Step.DENSITY and not uses_failing_step_3:
        return False
    # Step 1 may store standard deviations, for example, if step 3 uses them as such.
    if Step.STATISTICS in failures and uses_failing_step_3 and step != Step.PRIORS:
        return True
    mismatches = filter(None, (result.step_checks[step] for result in failures[step]))
    is_unparsable = any(mismatch.has_wrong_shape or mismatch.exception for mismatch in mismatches)
    return is_unparsable or all(result.reference.has_zero_variance() for result in failures[step])
