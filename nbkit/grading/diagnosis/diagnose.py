"""Diagnose a program: match its formula to a mutant, then run the detectors."""

import numpy as np

from nbkit.grading import mistakes
from nbkit.grading.checks.program import ProgramUnderTest

# Importing these modules registers their detectors.
from nbkit.grading.diagnosis.detectors import control_flow, labels, numerics  # noqa: F401
from nbkit.grading.diagnosis.detectors.registry import DETECTORS
from nbkit.grading.diagnosis.match_outputs import diagnose_from_outputs
from nbkit.grading.diagnosis.match_steps import diagnose_from_steps
from nbkit.grading.diagnosis.mutants import UNLISTED
from nbkit.grading.diagnosis.results import DiagnosedMistake, Diagnosis
from nbkit.grading.mistakes import MISTAKES, Mistake

# With one of these, a program works only on a special probe, such as one with a single feature.
SPECIAL_PROBE_MISTAKES = {
    mistakes.TRANSPOSED,
    mistakes.FEATURES_UNCOMBINED,
    mistakes.LOG_TWICE,
    mistakes.BEST_STARTS_AT_ZERO,
}


# Mutants overflow and take logs of negative numbers, as the attempts do.
@np.errstate(all="ignore")
def diagnose_program(program: ProgramUnderTest) -> Diagnosis:
    """Return the known mistakes that `program` makes on ordinary inputs, in catalog order.

    First the formula of `program` is matched to a mutant (a variant of the reference formula): step
    by step if `program` uses the skeleton, and otherwise from its output. Then the detectors of all
    mistakes that are not input-dependent run. A pooled variance is not reported together with
    statistics over all rows. A nondeterministic program gets an empty diagnosis.
    """
    if not program.is_deterministic:
        return Diagnosis()
    diagnose_formula = (
        diagnose_from_steps if program.conventions.uses_skeleton else diagnose_from_outputs
    )
    diagnosis = diagnose_formula(program).remove_mistakes(UNLISTED)
    for mistake in MISTAKES.values():
        if mistake in DETECTORS and not mistake.is_input_dependent:
            diagnosis = diagnosis.add_mistakes(_run_detector(program, diagnosis, mistake))
    # Statistics over all rows include a shared variance, which is not a second mistake.
    has_all_rows = mistakes.ALL_ROWS in diagnosis.mistakes
    return diagnosis.remove_mistakes(mistakes.POOLED_VARIANCE) if has_all_rows else diagnosis


@np.errstate(all="ignore")
def detect_edge_case_mistakes(
    program: ProgramUnderTest, diagnosis: Diagnosis, mistake: Mistake
) -> list[DiagnosedMistake]:
    """Run the detector of the input-dependent `mistake` on `program`, and return what it finds.

    `diagnosis` is the result of `diagnose_program`. Return [] without running the detector if
    `program` is nondeterministic, or if it works only with an unusual feature count or low
    variances and no diagnosed mistake explains why.
    """
    # If a program works only on special probes for an unknown reason, any change of the input may
    # break it, so a metamorphic test shows nothing.
    needs_special_probe = diagnosis.probe_spec != diagnosis.probe_spec.with_default_features()
    is_explained = not needs_special_probe or diagnosis.mistakes & SPECIAL_PROBE_MISTAKES
    return (
        _run_detector(program, diagnosis, mistake)
        if is_explained and program.is_deterministic
        else []
    )


def _run_detector(
    program: ProgramUnderTest, diagnosis: Diagnosis, mistake: Mistake
) -> list[DiagnosedMistake]:
    """Return the occurrences of `mistake` that its detector finds in `program`.

    Return [] if a mistake that suppresses it is in `diagnosis`. The step of each occurrence is
    converted to the step to report, which is None outside the skeleton.
    """
    detect, suppressed_by = DETECTORS[mistake]
    detections = detect(program, diagnosis) if diagnosis.mistakes.isdisjoint(suppressed_by) else ()
    return [
        item._replace(step=item.step and program.get_reportable_step(item.step))
        for item in detections
    ]
