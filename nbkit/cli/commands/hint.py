"""`nbkit hint`: print the next hint about an attempt's first fault."""

from nbkit.cli.rendering.progress import grade_with_status
from nbkit.cli.rendering.report import format_headline, render_input, render_location
from nbkit.cli.rendering.text import escape_control_characters, warn_not_recorded, wrap_text
from nbkit.grading.mistakes import MISTAKES
from nbkit.grading.report import Finding, Report
from nbkit.practice import hints, history, patch
from nbkit.practice.current_attempt import CurrentAttempt, load_current_attempt
from nbkit.reference.source import STEP_METHOD_NAMES

LOCATION_LEVEL, FORMULA_LEVEL = 1, 2


def run(file: str | None) -> int:
    """Grade `file` (None for attempt.py), print the next hint about its first fault, and return 0.

    The hint is recorded in the history, and each call about the same fault raises the hint level,
    up to the last one. Nothing is recorded if the file passes, or if the fault belongs to no step
    of the calculation; such a fault is printed without a level.
    """
    attempt = load_current_attempt(file)
    report = grade_with_status(attempt.path, attempt.request)
    if report.passed:
        print(f"{escape_control_characters(attempt.path)} passes, so there is no hint.")
        return 0
    topic = hints.find_hint_topic(report, attempt.request.source, attempt.history_file)
    if topic.step is None:
        lines = _render_finding(attempt, report.findings[0]) if report.findings else []
        lines += _render_paragraphs([violation.message for violation in report.violations])
        print("Fix this first. It is not a bug in one step's calculation.", *lines, sep="\n")
        return 0

    level = min(attempt.drill.hint_topics.count(topic) + 1, history.HINT_LEVEL_COUNT)
    title, lines = _build_hint(attempt, report, topic.step, level)
    step_name = f" (step {topic.step}, {STEP_METHOD_NAMES[topic.step]})"
    heading = f"Hint {level} of {history.HINT_LEVEL_COUNT}: {title}"
    print(heading + step_name if report.step_statuses else heading, *lines, sep="\n")
    try:
        history.append_record(attempt.drill, "hint", **topic.to_json())
    except OSError as error:
        warn_not_recorded(error)
    return 0


def _build_hint(
    attempt: CurrentAttempt, report: Report, step: int, level: int
) -> tuple[str, list[str]]:
    """Return the title and the lines of the hint at the 1-based `level` about `step`.

    The hint concerns the first finding of `report`. If there is none, `step` is unimplemented.
    Level 1 shows the location of the finding, or the approach for an unimplemented step. Level 2
    shows the formula, or already the patch for a syntax error or exception that has one. Level 3
    shows the patch, or the reference code if there is no patch.
    """
    finding = report.findings[0] if report.findings else Finding("")
    if level == LOCATION_LEVEL:
        if report.findings:
            return "the location", _render_finding(attempt, finding)
        return "the approach", _render_paragraphs([hints.STEP_HINTS[step].approach])
    steps = hints.list_steps_to_change(report, step, finding.mistake_key)
    # A formula does not help with a missing colon or a misspelled name.
    if level == FORMULA_LEVEL and not (finding.is_error and finding.patched_source):
        formulas = [hints.STEP_HINTS[changed_step].formula for changed_step in steps]
        advice = [MISTAKES[finding.mistake_key].advice] if finding.mistake_key else []
        return "the formula", _render_paragraphs(formulas + advice)
    if finding.patched_source:
        changes = patch.format_changed_lines(
            attempt.path, attempt.request.source, finding.patched_source
        )
        lines = ["", *(escape_control_characters(line.expandtabs()) for line in changes)]
        return "the patch", lines + _render_paragraphs([finding.patch_note])
    warnings = _render_paragraphs(hints.list_compatibility_warnings(report, steps))
    return "the reference code", [*hints.format_reference_steps(report, steps), *warnings]


def _render_finding(attempt: CurrentAttempt, finding: Finding) -> list[str]:
    """Return the headline, location and input of `finding`, and a known mistake's explanation."""
    explanation = MISTAKES[finding.mistake_key].explanation if finding.mistake_key else ""
    return [
        *_render_paragraphs([format_headline(finding)]),
        *render_location(attempt.path, attempt.request.source, finding, "  "),
        *render_input(finding, "  "),
        *_render_paragraphs([explanation]),
    ]


def _render_paragraphs(texts: list[str]) -> list[str]:
    """Return the wrapped lines of the non-empty `texts`, with a blank line before each text."""
    return [line for text in texts if text for line in ["", *wrap_text(text)]]
