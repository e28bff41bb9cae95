"""The request that the grader takes and the results that it returns."""

from enum import IntEnum, StrEnum
from typing import Any, NamedTuple

from nbkit.cases.model import Case

# The file name under which an attempt is compiled, which identifies its stack frames.
ATTEMPT_FILENAME = "<attempt>"


class Step(IntEnum):
    """A stage of the calculation, in order. The first four are the skeleton's steps."""

    STATISTICS = 1
    PRIORS = 2
    DENSITY = 3
    PREDICTION = 4
    # The value that `solution` returns. It has no method, and no report lists it as a step.
    OUTPUT = 5


SKELETON_STEPS = (Step.STATISTICS, Step.PRIORS, Step.DENSITY, Step.PREDICTION)
NO_STEPS: frozenset[Step] = frozenset()


class StepStatus(StrEnum):
    """The result of checking one step of the skeleton."""

    PASSED = "passed"
    FAILED = "failed"
    UNIMPLEMENTED = "unimplemented"
    # An earlier step failed in a way that left nothing to check this one on.
    SKIPPED = "skipped"


class GradingRequest(NamedTuple):
    """An attempt's source and the options for grading it."""

    source: str
    # Include the extreme cases.
    strict: bool = False
    # In a drill, the starter code must be unchanged. `drill_step` is None for all four steps.
    in_drill: bool = False
    drill_step: int | None = None
    # The source is a patched attempt, which gets a verdict but no repair.
    is_patched: bool = False
    # The one input of `nbkit run`.
    case: Case | None = None
    # Patched sources that hung or terminated the worker in an earlier search.
    skipped_sources: frozenset[str] = frozenset()


class StyleProfile(NamedTuple):
    """How an attempt is written, so that hints can fit it."""

    # None while no step is implemented.
    uses_numpy: bool | None = None
    uses_skeleton: bool = False
    uses_dicts: bool = False
    stores_log_priors: bool = False
    lacks_sorted_classes: bool = False
    keeps_zero_variances: bool = False
    stores_standard_deviations: bool = False
    # Step 3 returns log densities, not densities; and one value, not one per feature.
    returns_log_densities: bool = True
    combines_features: bool = False


class ExpressionMismatch(NamedTuple):
    """A wrong value of one expression in the learner's file."""

    expression: str
    actual: Any
    # None if `actual` underflowed to 0, so that only "greater than 0" can be stated.
    expected: Any
    # 0 for the first time that the expression is evaluated.
    evaluation_index: int = 0
    # `expression` is the target of the reported line, and `actual` its value after that line.
    is_assignment_target: bool = False


class LineMessage(NamedTuple):
    """The text of an exception or a warning, and the line that caused it, if known."""

    line: int | None
    message: str


class Evidence(NamedTuple):
    """What the learner's unmodified file does on the input of a finding."""

    # The input of an earlier call of `solution`, without which the fault does not show.
    setup_case: Case | None = None
    mismatch: ExpressionMismatch | None = None
    # For an unexplained fault: the quantities that some expression computes correctly, and the
    # name and expected values of the first quantity that none does.
    correct_quantities: tuple[str, ...] = ()
    missing_quantity: tuple[str, list[Any]] | None = None
    printed_lines: tuple[str, ...] = ()
    warning: LineMessage | None = None
    exception: LineMessage | None = None
    # The actual and the expected return value of `solution`, if they differ.
    predictions: tuple[Any, list[Any]] | None = None


class Finding(NamedTuple):
    """One fault, as reported to the learner."""

    title: str
    # The skeleton's steps that contain the fault; empty outside the skeleton.
    steps: tuple[Step, ...] = ()
    mistake_key: str | None = None
    # 1-based line numbers in the learner's file.
    lines: tuple[int, ...] = ()
    # Sentences that hold on any input.
    explanation: tuple[str, ...] = ()
    # The stage of the calculation that is wrong, inside or outside the skeleton.
    formula_step: Step | None = None
    # The fault is a syntax error or an exception with a known cause, so no formula would help.
    is_error: bool = False
    # The report's `patched_source` repairs this fault; `patch_note` is a caveat about that patch.
    has_patch: bool = False
    patch_note: str = ""
    # Only the first finding has the remaining fields: the source with only this fault repaired,
    # a failing input, and what the learner's file does on that input.
    patched_source: str | None = None
    case: Case | None = None
    evidence: Evidence = Evidence()
    has_correct_predictions: bool = False


class Violation(NamedTuple):
    """A breach of the platform's restrictions, such as a forbidden import."""

    message: str
    lines: tuple[int, ...] = ()


class PassCount(NamedTuple):
    """How many of the cases in one group of the suite pass."""

    # "official", "basic", "edge" or "extreme".
    group: str
    passed: int
    total: int


class Report(NamedTuple):
    """The result of grading one attempt."""

    findings: tuple[Finding, ...] = ()
    # Empty outside the skeleton.
    step_statuses: dict[Step, StepStatus] = {}  # noqa: RUF012
    pass_counts: tuple[PassCount, ...] = ()
    violations: tuple[Violation, ...] = ()
    notes: tuple[str, ...] = ()
    style_profile: StyleProfile = StyleProfile()
    # The source with every safe patch applied, or None if there is no patch.
    patched_source: str | None = None
    # The steps that `patched_source` replaces with the reference version.
    replaced_steps: tuple[Step, ...] = ()
    # The traceback of a bug in nbkit that interrupted the diagnosis. The verdict still holds.
    internal_error: str | None = None

    @property
    def passed(self) -> bool:
        """Whether the attempt has no finding, no violation and no step that did not pass."""
        return not (self.findings or self.violations or self.unpassed_steps)

    @property
    def unpassed_steps(self) -> list[Step]:
        """The steps that failed, are unimplemented or were skipped."""
        return [step for step, status in self.step_statuses.items() if status != StepStatus.PASSED]

    @property
    def failed_steps(self) -> list[Step]:
        """The steps with the status FAILED or, if there is none, the steps of the findings."""
        failed = [
            step for step, status in self.step_statuses.items() if status == StepStatus.FAILED
        ]
        return failed or [step for finding in self.findings for step in finding.steps]

    @property
    def mistake_keys(self) -> list[str]:
        """The keys of the diagnosed mistakes, in report order."""
        return [finding.mistake_key for finding in self.findings if finding.mistake_key]


class ValueComparison(NamedTuple):
    """The actual and the expected values of one quantity."""

    label: str
    actual: Any
    expected: Any
    differs: bool
    first_difference_index: int = 0


class RunComparison(NamedTuple):
    """The result of running an attempt on one case."""

    # Each step's values, or the reason why it has none. `Step.OUTPUT` comes last.
    steps: dict[Step, list[ValueComparison] | str]
    uses_skeleton: bool = False
    passed: bool = False
    captured_output: str = ""
    warnings: tuple[LineMessage, ...] = ()
    # The exceptions that the run raised, or the limit that stopped it.
    errors: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()
    # The first finding of a full check of the same source.
    finding: Finding | None = None
    internal_error: str | None = None

    @property
    def first_difference(self) -> ValueComparison | None:
        """The first comparison, in step order, whose actual value differs from the expected one."""
        comparisons = (
            item for items in self.steps.values() if isinstance(items, list) for item in items
        )
        return next((comparison for comparison in comparisons if comparison.differs), None)

    @property
    def is_correct(self) -> bool:
        """Whether the run passed and no value differs."""
        return self.passed and not self.first_difference
