"""The result types of the diagnosis."""

from collections.abc import Iterable
from typing import NamedTuple

from nbkit.cases.model import Case
from nbkit.grading.diagnosis.mutants import UNMUTATED, Mutant
from nbkit.grading.inputs.probes import ProbeSpec
from nbkit.grading.mistakes import MISTAKES, Mistake
from nbkit.grading.report import NO_STEPS, Step


class DiagnosedMistake(NamedTuple):
    """One occurrence of a known mistake in a program."""

    mistake: Mistake
    # None if the step is unknown, as it always is outside the skeleton.
    step: Step | None = None
    # An input that shows the mistake, or None if the ordinary generated cases do.
    trigger: Case | None = None
    # The source lines of the mistake, if its detector can locate it.
    lines: tuple[int, ...] = ()
    # The mistake shows only after `solution` has been called on this case.
    setup_case: Case | None = None


class Diagnosis(NamedTuple):
    """The mistakes found in a program, and the inputs and formula mutant that show them."""

    diagnosed_mistakes: tuple[DiagnosedMistake, ...] = ()
    # The dimensions and labels of the generated cases that gave usable predictions.
    probe_spec: ProbeSpec = ProbeSpec()
    # The mutations that are known to be in the program's formula.
    mutant: Mutant = UNMUTATED
    # Whether the predictions differ between test rows on any probe.
    predictions_vary: bool = True
    # Whether some mutant reproduces those predictions.
    has_matching_mutant: bool = False
    # The steps that were replaced with reference stubs to obtain those predictions.
    stubbed_steps: frozenset[Step] = NO_STEPS
    # The steps whose values follow a nonstandard convention on which they agree with each other.
    compensated_steps: frozenset[Step] = NO_STEPS

    @property
    def mistakes(self) -> set[Mistake]:
        """The distinct mistakes in `diagnosed_mistakes`."""
        return {item.mistake for item in self.diagnosed_mistakes}

    def add_mistakes(self, additions: Iterable[DiagnosedMistake]) -> Diagnosis:
        """Return a copy that also has `additions`, with all mistakes in catalog order."""
        items = [*self.diagnosed_mistakes, *additions]
        items.sort(key=lambda item: list(MISTAKES).index(item.mistake.key))
        return self._replace(diagnosed_mistakes=tuple(items))

    def remove_mistakes(self, *mistakes: Mistake) -> Diagnosis:
        """Return a copy without any occurrence of `mistakes`."""
        remaining = (item for item in self.diagnosed_mistakes if item.mistake not in mistakes)
        return self._replace(diagnosed_mistakes=tuple(remaining))
