"""The data types of repair: operators, patches, faults and the result."""

import ast
from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import NamedTuple

from nbkit.cases.model import Case
from nbkit.grading.diagnosis.results import DiagnosedMistake
from nbkit.grading.execution.results import ExceptionInfo
from nbkit.grading.mistakes import Mistake
from nbkit.grading.report import Step
from nbkit.grading.source.edits import NodeReplacement, TextEdit
from nbkit.grading.source.revision import Revision


class Applicability(Enum):
    """How much evidence a patch needs before it is offered."""

    # The error identifies its own cause, so it is enough that the patch removes the error.
    EVIDENT = auto()
    # The cause may lie elsewhere, so the patch must also make more values correct.
    REQUIRES_VALIDATION = auto()


class Patch(NamedTuple):
    """A change to the source that an operator proposes."""

    changes: tuple[TextEdit | NodeReplacement, ...]
    # How unlikely the fault is, from about 1 to about 6. Patches of lower cost are tried first.
    cost: float = 0
    applicability: Applicability = Applicability.REQUIRES_VALIDATION
    # The kind of bug, where this patch can be more specific than its operator's title.
    title: str = ""
    # A sentence about the fault. For an error it may state the fix; for a wrong value it must not.
    message: str = ""
    # What the learner should know when applying the patch.
    note: str = ""
    # The lines to report, where the first changed line would be misleading.
    lines: tuple[int, ...] = ()


class Trigger(NamedTuple):
    """When an operator applies.

    The subject is the context of a syntax error or of an exception, or a node with a wrong value.
    """

    subject_types: tuple[type, ...]
    # A further condition on the arguments of the operator, of which the subject is the first.
    condition: Callable[..., object] | None = None


class RepairOperator(NamedTuple):
    """A generator of patches for one kind of fault."""

    name: str
    # The kind of bug, in a few lowercase words that do not give the patch away.
    title: str
    trigger: Trigger
    # Takes a `SyntaxErrorContext`, an `ExceptionContext`, or a node and an `OperatorContext`.
    generate: Callable[..., Iterable[Patch]]
    # Source with the fault, and the same source after the patch.
    example: tuple[str, str]
    # Where one of these mistakes is diagnosed, this operator is tried first.
    repairs: tuple[Mistake, ...]
    # It changes nothing on nominal inputs.
    is_for_edge_cases: bool
    # It preserves the predictions, through intermediate values that the oracle does not list.
    is_exact: bool

    @property
    def repairs_error(self) -> bool:
        """Whether a syntax error or an exception triggers this operator."""
        return not issubclass(self.trigger.subject_types[0], ast.AST)

    def propose_patches(self, *arguments: object) -> Iterable[Patch]:
        """Return the patches of `generate(*arguments)`, or none if `trigger` does not match."""
        types, condition = self.trigger
        is_triggered = isinstance(arguments[0], types) and (not condition or condition(*arguments))
        return self.generate(*arguments) if is_triggered else ()


class AppliedPatch(NamedTuple):
    """A patch together with the revisions before and after it."""

    operator: RepairOperator
    patch: Patch
    before: Revision
    after: Revision
    # The lines to report, numbered as in the learner's file; several if the fault was repeated.
    reported_lines: tuple[int, ...]
    # The first step that failed before the patch, and the first checkpoint that it corrects.
    step: Step | None = None
    checkpoint: str | None = None

    @property
    def title(self) -> str:
        """The kind of bug that the patch repairs."""
        return self.patch.title or self.operator.title

    @property
    def is_evident(self) -> bool:
        """Whether the patch needs no validation beyond removing its error."""
        return self.patch.applicability is Applicability.EVIDENT

    @property
    def edits(self) -> list[TextEdit]:
        """The text edits that turn `before` into `after`."""
        return self.after.applied_edits[-1]

    @property
    def lines(self) -> set[int]:
        """The first reported line and every changed line, numbered as in the learner's file."""
        edited_lines = (self.before.source.count("\n", 0, edit.start) + 1 for edit in self.edits)
        return {self.reported_lines[0], *map(self.before.get_original_line, edited_lines)}


class Fault(NamedTuple):
    """One defect in the source, with the patches that repair it, if any."""

    # A revision that still has the fault.
    revision: Revision
    patches: tuple[AppliedPatch, ...] = ()
    diagnosed: DiagnosedMistake | None = None
    # An input that shows the fault, where nominal inputs do not.
    case: Case | None = None
    # For an unrepaired fault: the step whose values are wrong, and any exception.
    step: Step | None = None
    exception: ExceptionInfo | None = None

    @property
    def failed_step(self) -> Step | None:
        """The step whose values the fault makes wrong, whether or not it has a patch."""
        return self.patches[0].step if self.patches else self.step


class StepReplacement(NamedTuple):
    """A passing source in which `steps` are replaced with the reference version."""

    source: str
    steps: tuple[Step, ...]


class RepairResult(NamedTuple):
    """The faults of a program, in report order, and its patched revisions."""

    faults: list[Fault]
    # The source with every patch applied, and with only the patches that are safe to offer.
    final_revision: Revision
    safe_revision: Revision
    # Set if `safe_revision` does not pass and the program uses the skeleton.
    replacement: StepReplacement | None = None


def build_patch(
    cost: float,
    *changes: TextEdit | NodeReplacement,
    title: str = "",
    message: str = "",
    note: str = "",
    lines: Iterable[int] = (),
) -> Patch:
    """Return a patch for a wrong value. The parameters are the fields of `Patch`."""
    return Patch(changes, cost, title=title, message=message, note=note, lines=tuple(lines))


def build_error_patch(
    line: int,
    message: str,
    changes: Iterable[TextEdit | NodeReplacement],
    requires_validation: bool = False,
    title: str = "",
) -> Patch:
    """Return a patch for an error, reported at `line` with `message` as its cause."""
    applicability = (
        Applicability.REQUIRES_VALIDATION if requires_validation else Applicability.EVIDENT
    )
    return Patch(tuple(changes), 0, applicability, title, message, lines=(line,))


def get_latest_revision(faults: list[Fault], revision: Revision) -> Revision:
    """Return the most-patched revision among `revision` and the patches of `faults`."""
    revisions = [patch.after for fault in faults for patch in fault.patches]
    return max([revision, *revisions], key=lambda candidate: len(candidate.applied_edits))
