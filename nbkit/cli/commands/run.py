"""`nbkit run`: run an attempt on one case, and print its actual and expected values."""

from nbkit.cases.loader import load_case
from nbkit.cli.rendering.comparison import FIRST_DIFFERENCE_MARKER, render_comparison
from nbkit.cli.rendering.progress import open_status_line, warn_if_internal_error
from nbkit.cli.rendering.text import escape_control_characters, print_styled
from nbkit.grading.isolation import supervisor
from nbkit.grading.report import RunComparison, Step, StepStatus
from nbkit.practice.current_attempt import load_current_attempt

# The terminal style for the text that each regular expression matches.
_STYLES = {
    r".*: PASSED\. .*\Z": "bold green",
    rf"{FIRST_DIFFERENCE_MARKER}|.*: FAILED\. .*\Z": "bold red",
    r"(?m)^  \S.*?:\d+: .*": "cyan",
}


def run(file: str | None, case: str | None, steps: bool, encoding: str | None) -> int:
    """Run `file` (None for attempt.py) on `case`, and print its actual and expected values.

    Return 0 if the run passes, and otherwise 1. `case` and `encoding` are as for `load_case`. If
    `steps` is set, a wrong value in any step fails the run even if the predictions are correct.
    Nothing is recorded in the history.
    """
    attempt, loaded_case = load_current_attempt(file), load_case(case, encoding)
    # This rejects an invalid case, which must not be reported as a failure of the attempt.
    loaded_case.predict_labels()
    with open_status_line() as update_status:

        def show_progress(comparison: RunComparison) -> None:
            """Show a status line about the search for the fault if `comparison` has a failure."""
            if not comparison.is_correct:
                update_status(f"{attempt.path}: Searching for the faulty line ...")

        request = attempt.request._replace(case=loaded_case)
        comparison = supervisor.run_attempt(request, show_progress)
    warn_if_internal_error(comparison)

    passed = comparison.passed and not (steps and comparison.first_difference)
    case_name = case if case == loaded_case.name else loaded_case.source
    summary = (
        f"{attempt.path} on {'the official example' if case is None else case_name}: "
        f"{'PASSED' if passed else 'FAILED'}. {_describe_outcome(comparison, passed)}"
    )
    lines = render_comparison(attempt.path, attempt.request.source, comparison)
    print_styled([*lines, escape_control_characters(summary)], _STYLES)
    return 0 if passed else 1


def _describe_outcome(comparison: RunComparison, passed: bool) -> str:
    """Return a sentence that says why the run in `comparison` `passed` or failed."""
    predictions = comparison.steps.get(Step.OUTPUT)
    if passed:
        return "The predictions are correct." if predictions else "The step is correct."
    if isinstance(predictions, list) and predictions[0].differs:
        return "The predictions are wrong."
    if comparison.errors and not comparison.passed:
        return "An error occurred."
    if StepStatus.UNIMPLEMENTED in comparison.steps.values():
        return "A step is unimplemented."
    return (
        "The predictions are correct, but a step is not." if predictions else "The step is wrong."
    )
