"""Render a report as lines of text, in as much detail as fits."""

import json
import math
import sys
from collections.abc import Iterator, Sequence
from enum import IntEnum
from pathlib import Path

from nbkit.cases.model import Case
from nbkit.cli.rendering.text import LINE_WIDTH, escape_control_characters, format_count, wrap_text
from nbkit.grading.feedback.messages import format_evidence, join_words, truncate_line
from nbkit.grading.mistakes import MISTAKES
from nbkit.grading.report import Finding, Report, StepStatus
from nbkit.reference.source import STEP_METHOD_NAMES

MAX_CASE_CHARACTERS = 2 * LINE_WIDTH
INDENT = "   "
# The terminal style for the text that each regular expression matches.
REPORT_STYLES = {
    r"(?m)\A.*: PASSED$": "bold green",
    r"(?m)\A.*: FAILED$": "bold red",
    r"(?m)^\d+\. .*": "bold",
    rf"(?m)^{INDENT}\S.*?:\d+: .*": "cyan",
    rf"(?m)^  step \d .* {StepStatus.PASSED}$": "green",
    rf"(?m)^  step \d .* {StepStatus.FAILED}$": "red",
    rf"(?m)^  step \d .* {StepStatus.UNIMPLEMENTED}$": "yellow",
}


class DetailLevel(IntEnum):
    """What a report shows of its findings. Each level includes the lower ones."""

    LOCATIONS = 0
    INPUT = 1
    FIRST_EXPLANATION = 2
    ALL_EXPLANATIONS = 3


def render_report(
    path: Path, source: str, report: Report, max_rows: int, terminal_width: int | None
) -> list[str]:
    """Return the most detailed rendering of `report` that fits in `max_rows` rows.

    `source` is the text of the file at `path`. A line longer than `terminal_width` counts as
    several rows; if that is None, every line counts as one.

    If even the least detailed rendering is too long, it is cut, and its last line says so.
    """

    def count_rows(lines: list[str]) -> int:
        """Return the number of terminal rows that `lines` occupy."""
        return sum(math.ceil(len(line) / (terminal_width or math.inf)) or 1 for line in lines)

    for level in reversed(DetailLevel):
        lines = [*_render_summary(path, report), *_render_details(path, source, report, level)]
        if count_rows(lines) <= max_rows:
            return lines
    while len(lines) > 1 and count_rows(lines) >= max_rows:
        lines.pop()
    return [*lines, "... The report is truncated. Fix these bugs and check again."]


def format_headline(finding: Finding) -> str:
    """Return the mistake key, steps and title of `finding`, as in "[key] step 1: title"."""
    key = f"[{finding.mistake_key}] " if finding.mistake_key else ""
    steps = f"{format_steps(finding.steps)}: " if finding.steps else ""
    return f"{key}{steps}{finding.title}"


def render_location(
    path: Path, source: str, finding: Finding, indent: str = INDENT
) -> Iterator[str]:
    """Yield "FILE:LINE: code" for each line of `finding` in `source`, then its explanation."""
    yield from _render_source_lines(path, source, finding.lines, indent)
    for sentence in finding.explanation:
        yield from wrap_text(sentence, indent)


def render_input(finding: Finding, indent: str = INDENT) -> Iterator[str]:
    """Yield the failing input of `finding`, if it has one, then the evidence from that input."""
    if finding.case:
        yield from _render_case(finding.case, indent)
    # Wrapping could split an expression or a value.
    for sentence in format_evidence(finding.evidence):
        yield indent + escape_control_characters(sentence)


def _render_source_lines(
    path: Path, source: str, line_numbers: Sequence[int], indent: str
) -> Iterator[str]:
    """Yield "FILE:LINE: code" for each of the 1-based `line_numbers` in `source`."""
    source_lines = source.split("\n")
    for line_number in line_numbers:
        # A syntax error can be reported one line past the end of the file.
        code = truncate_line("".join(source_lines[line_number - 1 : line_number]))
        yield indent + escape_control_characters(f"{path}:{line_number}: {code}")


def _render_case(case: Case, indent: str) -> list[str]:
    """Return the "Input:" lines: `case` as JSON or, if that is too long, its dimensions.

    The result is one line, except that in a terminal a long line is split before "x_test".
    """
    inputs = {"x_train": case.x_train, "y_train": case.y_train, "x_test": case.x_test}
    text = json.dumps(inputs)
    if len(text) > MAX_CASE_CHARACTERS:
        rows = format_count(len(case.x_train), "training row")
        text = f"{rows} with {format_count(len(case.x_train[0]), 'feature')}."
    line = f"{indent}Input: {text}"
    # In a pipe, the JSON stays on one line, so that it can be extracted to a case file.
    if sys.stdout.isatty() and len(line) > LINE_WIDTH:
        line = line.replace(' "x_test"', f'\n{indent}        "x_test"')
    return line.split("\n")


def _render_summary(path: Path, report: Report) -> Iterator[str]:
    """Yield the lines with the verdict, the pass counts and the status of each step.

    For a one-step drill, a last line names the steps that the reference solution supplies.
    """
    yield f"{escape_control_characters(path)}: {'PASSED' if report.passed else 'FAILED'}"
    if counts := [f"{group} {passed}/{total}" for group, passed, total in report.pass_counts]:
        yield f"Tests passed: {', '.join(counts)}"
    for step, status in report.step_statuses.items():
        yield f"  step {step}  {STEP_METHOD_NAMES[step]:17} {status}"
    excluded_steps = sorted(STEP_METHOD_NAMES.keys() - report.step_statuses.keys())
    if report.step_statuses and excluded_steps:
        yield f"  The check uses the reference solution for {format_steps(excluded_steps)}."


def _render_details(path: Path, source: str, report: Report, level: DetailLevel) -> Iterator[str]:
    """Yield the findings, violations and notes of `report` at the detail `level`.

    Notes are omitted below `DetailLevel.FIRST_EXPLANATION`. `source` is the text of the file at
    `path`.
    """
    for number, finding in enumerate(report.findings, 1):
        if number == 1 or level >= DetailLevel.FIRST_EXPLANATION:
            yield ""
        yield from _render_finding(path, source, number, finding, level)
    for violation in report.violations:
        yield from ["", *wrap_text(violation.message)]
        yield from _render_source_lines(path, source, violation.lines, INDENT)
    if report.notes and level >= DetailLevel.FIRST_EXPLANATION:
        yield ""
        for note in report.notes:
            yield from wrap_text(f"Note: {note}")


def _render_finding(
    path: Path, source: str, number: int, finding: Finding, level: DetailLevel
) -> Iterator[str]:
    """Yield the lines of `finding` at the detail `level`. `number` is its 1-based position.

    The headline and the source lines are always included. Depending on `level`, they are followed
    by the failing input with its evidence, and by the explanation of a known mistake.
    """
    headline = f"{number}. {format_headline(finding)}"
    first_line, *continuation_lines = wrap_text(headline, width=LINE_WIDTH - len(INDENT))
    yield from [first_line, *(INDENT + line for line in continuation_lines)]
    yield from render_location(path, source, finding)
    if level >= DetailLevel.INPUT:
        yield from render_input(finding)
    min_level = DetailLevel.FIRST_EXPLANATION if number == 1 else DetailLevel.ALL_EXPLANATIONS
    if finding.mistake_key and level >= min_level:
        yield from wrap_text(MISTAKES[finding.mistake_key].explanation, INDENT)


def format_steps(steps: Sequence[int]) -> str:
    """Return "step 1" or "steps 1, 3 and 4"."""
    noun = "step" if len(steps) == 1 else "steps"
    return f"{noun} {join_words([str(step) for step in steps])}"
