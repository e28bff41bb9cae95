"""Decide whether a candidate patch is accepted, and rank the accepted ones.

Each `decide_` function is a policy for `search_loop.search_candidates`.
"""

import re
from enum import Enum, IntEnum
from typing import NamedTuple

from nbkit.grading.execution.results import ExceptionInfo
from nbkit.grading.repair.evaluation import STEP_CHECKPOINTS, Evaluation
from nbkit.grading.repair.patches import AppliedPatch
from nbkit.grading.report import Step

# Chance alone can make a few more values look valid.
MIN_NEW_VALID_VALUES = 3
# A run that computes this many times as many numbers executes code that was skipped before.
LONGER_RUN_RATIO = 1.5
# Outside the skeleton, these checkpoints take the role of the outputs of the steps.
_RESULT_CHECKPOINTS = {"mean", "variance", "prior", "density", "score"}


class Acceptance(IntEnum):
    """What the search does with a candidate."""

    REJECT = 0
    # Keep it as the possible first half of a pair.
    PARTIAL = 1
    # Keep it, and try some more candidates for a better one.
    ACCEPT = 2
    # Keep it and stop.
    CONCLUSIVE = 3


class Decision(Enum):
    """The reason for accepting or rejecting a candidate."""

    ADDS_VIOLATION = Acceptance.REJECT, "changes starter code or breaks a platform restriction"
    DOES_NOT_RUN = Acceptance.REJECT, "does not run, raises a new exception or has no effect"
    ERROR_REMAINS = Acceptance.REJECT, "leaves the error"
    NOT_VALIDATED = Acceptance.REJECT, "removes the exception without making any value correct"
    LOSES_CHECKPOINT = Acceptance.REJECT, "makes a correct quantity wrong"
    ADDS_EXCEPTION = Acceptance.REJECT, "raises a new exception without progress"
    BYPASSES_EXCEPTION = Acceptance.REJECT, "avoids the exception by leaving a value unused"
    NO_PROGRESS = Acceptance.REJECT, "makes nothing more correct"
    CHANGES_NOMINAL_RESULTS = Acceptance.REJECT, "changes the results on nominal inputs"
    MISTAKE_REMAINS = Acceptance.REJECT, "passes this input, but the mistake is still detected"
    COMPENSATES = Acceptance.PARTIAL, "passes with a wrong value that offsets another fault"
    REMOVES_RESCALING = Acceptance.PARTIAL, "gains by removing a rescaling that may be correct"
    POSTPONES_EXCEPTION = Acceptance.PARTIAL, "gets further, but raises the same exception"
    SOME_PROGRESS = Acceptance.PARTIAL, "makes some progress"
    REMOVES_ERROR = Acceptance.ACCEPT, "removes the error"
    GAINS_CHECKPOINT = Acceptance.ACCEPT, "makes a quantity correct"
    PASSES_WITH_ANOMALIES = Acceptance.ACCEPT, "passes, with values that the oracle does not list"
    REPAIRS_STEP = Acceptance.CONCLUSIVE, "makes the first failing step pass"
    PASSES = Acceptance.CONCLUSIVE, "passes"

    def __init__(self, acceptance: Acceptance, reason: str) -> None:
        self.acceptance, self.reason = acceptance, reason
        self.is_accepted = acceptance >= Acceptance.ACCEPT


class PatchEffect(NamedTuple):
    """A patch with the evaluations of the program before and after it."""

    patch: AppliedPatch
    before: Evaluation
    after: Evaluation

    @property
    def gained_checkpoints(self) -> frozenset[str]:
        """The checkpoints that pass only after the patch."""
        return self.after.passed_checkpoints - self.before.passed_checkpoints

    @property
    def gained_steps(self) -> list[Step]:
        """The skeleton's steps that pass only after the patch."""
        return [step for step, name in STEP_CHECKPOINTS.items() if name in self.gained_checkpoints]

    @property
    def changes_exception(self) -> bool:
        """Whether the program raised an exception that the patch ends or changes."""
        return self.before.exception not in (None, self.after.exception)

    @property
    def leaves_patched_lines_valid(self) -> bool:
        """Whether no line that the patch touches computes an anomalous value afterward."""
        lines = (
            self.patch.after.get_original_line(node.lineno) for node in self.after.anomalous_nodes
        )
        return self.patch.lines.isdisjoint(lines)

    @property
    def leaves_unused_value(self) -> bool:
        """Whether a variable that was read before the patch is never read after it."""
        return not self.after.trace.module.unused_names <= self.before.trace.module.unused_names

    @property
    def fitness_key(self) -> tuple[int, ...]:
        """The sort key among accepted patches; larger is better."""
        return (
            self.after.passes,
            len(self.gained_steps),
            not self.leaves_unused_value,
            self.before.first_failed_checkpoint in self.after.passed_checkpoints,
            -len(self.after.anomalous_nodes),
            len(self.after.passed_checkpoints),
        )


def decide_value_patch(effect: PatchEffect) -> Decision:
    """Return the decision on a wrong-value patch, from its `effect` on a nominal input.

    The patch is accepted if it makes the program pass, or makes a step or a checkpoint pass and
    loses none. Smaller gains are partial.
    """
    _, before, after = effect
    if not after.passed_checkpoints >= before.passed_checkpoints:
        return Decision.LOSES_CHECKPOINT
    if after.passes:
        if effect.leaves_patched_lines_valid:
            return Decision.PASSES
        is_explained = after.rescales_features or "score" in after.passed_checkpoints
        return Decision.PASSES_WITH_ANOMALIES if is_explained else Decision.COMPENSATES
    if _introduces_exception(before, after):
        return Decision.ADDS_EXCEPTION
    if effect.changes_exception and effect.leaves_unused_value:
        return Decision.BYPASSES_EXCEPTION
    if before.first_failed_step in effect.gained_steps and effect.leaves_patched_lines_valid:
        return Decision.REPAIRS_STEP
    # A log around the priors passes that checkpoint wherever it is inserted.
    gains_quantity = effect.gained_checkpoints - {"log prior"} and _has_more_valid_values(effect)
    if not effect.gained_steps and not gains_quantity:
        return Decision.SOME_PROGRESS if _has_some_progress(effect) else Decision.NO_PROGRESS
    # Moving a statement past the failing one makes more code run, but corrects nothing.
    corrects_value = effect.gained_steps or len(after.anomalous_nodes) < len(before.anomalous_nodes)
    if _has_same_message(before.exception, after.exception) and not corrects_value:
        return Decision.POSTPONES_EXCEPTION
    removes_rescaling = before.rescales_features and not after.rescales_features
    return Decision.REMOVES_RESCALING if removes_rescaling else Decision.GAINS_CHECKPOINT


def decide_error_patch(
    patch: AppliedPatch,
    error: ExceptionInfo,
    remaining_errors: list[ExceptionInfo],
    before: Evaluation | None,
    after: Evaluation | None,
) -> Decision:
    """Return the decision on a `patch` for the exception `error`.

    The patch is rejected if `remaining_errors` has the same exception on the same line. Otherwise
    it is accepted if it is evident, or if the evaluation `after` it improves on `before`. An
    evaluation is None if the program cannot be run.
    """
    error_line = patch.before.get_original_line(error.line or 1)
    if any(
        _has_same_message(error, other)
        and patch.after.get_original_line(other.line or 1) == error_line
        for other in remaining_errors
    ):
        return Decision.ERROR_REMAINS
    if after and after.passes:
        # Among guesses, such as names for an undefined variable, another may pass more tests.
        return Decision.PASSES if patch.is_evident else Decision.REMOVES_ERROR
    is_supported = patch.is_evident or (before and after and _is_validated(before, after))
    return Decision.REMOVES_ERROR if is_supported else Decision.NOT_VALIDATED


def compute_error_fitness(patch: AppliedPatch, after: Evaluation | None) -> tuple[int, ...]:
    """Return the sort key among accepted patches for one error; larger is better."""
    if not after:
        return False, patch.is_evident
    return (
        after.passes,
        patch.is_evident,
        len(after.passed_checkpoints),
        not after.exception,
        -after.anomalous_line_count,
    )


def decide_edge_case_patch(special: Evaluation, nominal: PatchEffect) -> Decision:
    """Return the decision on a patch, from its effect on a `nominal` input and on an edge case.

    The patch is rejected if it changes the nominal results. Otherwise it is conclusive if
    `special`, the evaluation of the edge case after the patch, passes, and partial if it does not.
    """
    patch, before, after = nominal
    if before.passes:
        has_new_anomalies = after.anomalous_line_count > before.anomalous_line_count
        is_preserved = after.passes and (patch.operator.is_exact or not has_new_anomalies)
    else:
        is_preserved = after.trace.run.summarize_outcome() == before.trace.run.summarize_outcome()
    if not is_preserved or not after.passed_checkpoints >= before.passed_checkpoints:
        return Decision.CHANGES_NOMINAL_RESULTS
    return Decision.PASSES if special.passes else Decision.SOME_PROGRESS


def is_confirmed(effect: PatchEffect, ends_mistake: bool) -> bool:
    """Return whether the patch of `effect` may be offered even if no later patch is found.

    It must remove an error, make the program or a step pass, end a diagnosed mistake
    (`ends_mistake`), or correct a whole result such as the means. A patch that leaves a variable
    unused or only bypasses the failing statement is not confirmed.
    """
    if effect.patch.operator.repairs_error or effect.after.passes:
        return True
    results = effect.gained_checkpoints & _RESULT_CHECKPOINTS
    if len(effect.after.anomalous_nodes) >= len(effect.before.anomalous_nodes):
        results -= {"prior"}  # Dividing any count by the total gives the priors, used or not.
    # Code that skips the failing statement passes later checkpoints too.
    corrects_result = results and effect.leaves_patched_lines_valid and not effect.changes_exception
    return not effect.leaves_unused_value and bool(
        effect.gained_steps or ends_mistake or corrects_result
    )


def _has_more_valid_values(effect: PatchEffect) -> bool:
    """Return whether the patch of `effect` adds valid values without trading them for anomalies.

    If the unpatched run was cut short or had no anomalous value, the count of valid values must
    rise. Otherwise it must not fall, and the anomalies must become fewer or move off the patched
    lines.
    """
    _, before, after = effect
    # A run that raised or returned early had no chance to compute its later anomalous values.
    is_longer = len(after.trace.numbers) > LONGER_RUN_RATIO * len(before.trace.numbers)
    if before.exception or is_longer or not before.anomalous_nodes:
        return after.valid_value_count > before.valid_value_count
    has_fewer_anomalies = len(after.anomalous_nodes) < len(before.anomalous_nodes)
    # A second fault can leave as many anomalies, which then start on a later line.
    starts_later = (
        effect.leaves_patched_lines_valid
        and after.anomalous_line_count <= before.anomalous_line_count
    )
    return after.valid_value_count >= before.valid_value_count and (
        has_fewer_anomalies or starts_later
    )


def _has_some_progress(effect: PatchEffect) -> bool:
    """Return whether the patch of `effect` is worth extending with a second patch.

    It is if it changes an exception and loses no valid value, or if it gains a checkpoint or
    several valid values and adds no anomalous line.
    """
    _, before, after = effect
    new_value_count = after.valid_value_count - before.valid_value_count
    if effect.changes_exception:
        return new_value_count >= 0
    has_gain = new_value_count >= MIN_NEW_VALID_VALUES or bool(effect.gained_checkpoints)
    return has_gain and after.anomalous_line_count <= before.anomalous_line_count


def _is_validated(before: Evaluation, after: Evaluation) -> bool:
    """Return whether a guessed patch for an exception is supported by the run `after` it.

    That run must pass more checkpoints than `before`, have no more anomalous lines, and raise no
    other type of exception.
    """
    # The same kind of error may be repeated further down, but another kind suggests a bad guess.
    type_names = {item.exception.type_name for item in (before, after) if item.exception}
    return (
        len(type_names) < 2
        and after.passed_checkpoints > before.passed_checkpoints
        and after.anomalous_line_count <= before.anomalous_line_count
    )


def _introduces_exception(before: Evaluation, after: Evaluation) -> bool:
    """Return whether `after` raises an exception that `before` does not, without progress.

    If `before` raises another exception, the new one counts only if `after` computes no more
    numbers than `before`, or if it concerns a name of which the patch deleted an occurrence.
    """
    if not after.exception or _has_same_message(before.exception, after.exception):
        return False
    old_count, new_count = (
        re.findall(r"\w+", item.trace.module.masked_source).count(after.exception.quoted_name)
        for item in (before, after)
    )
    has_progress = before.exception and len(after.trace.numbers) > len(before.trace.numbers)
    return not has_progress or new_count < old_count


def _has_same_message(first: ExceptionInfo | None, second: ExceptionInfo | None) -> bool:
    """Return whether `first` and `second` are exceptions with the same type and message."""
    return bool(
        first and second and (first.type_name, first.message) == (second.type_name, second.message)
    )
