"""Register one detector per mistake."""

from collections.abc import Callable, Iterator

from nbkit.grading.checks.program import ProgramUnderTest
from nbkit.grading.diagnosis.results import DiagnosedMistake, Diagnosis
from nbkit.grading.mistakes import Mistake

# The occurrences of one mistake, at most one per step. Outside the skeleton, the step is dropped.
Detections = Iterator[DiagnosedMistake]
Detector = Callable[[ProgramUnderTest, Diagnosis], Detections]

# For each mistake: its detector, and the mistakes that suppress it.
DETECTORS: dict[Mistake, tuple[Detector, tuple[Mistake, ...]]] = {}


def detector(
    mistake: Mistake, suppressed_by: tuple[Mistake, ...] = ()
) -> Callable[[Detector], Detector]:
    """Return a decorator that registers a function as the detector of `mistake`.

    The function does not run if a mistake in `suppressed_by`, which has the same symptom, is
    already diagnosed.
    """

    def register_detector(detect: Detector) -> Detector:
        """Store `detect` in `DETECTORS` under `mistake`, and return `detect` unchanged."""
        DETECTORS[mistake] = detect, suppressed_by
        return detect

    return register_detector
