"""Render the actual values of one run beside the expected values."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbkit.cli.rendering.report import format_headline, render_location
from nbkit.cli.rendering.text import escape_control_characters, format_table, wrap_text
from nbkit.grading.feedback.messages import truncate_line
from nbkit.grading.report import RunComparison, Step, ValueComparison
from nbkit.reference.source import STEP_METHOD_NAMES

FIRST_DIFFERENCE_MARKER = "<- first difference"
MAX_OUTPUT_LINES = 40
MAX_OUTPUT_LINE_LENGTH = 400
MAX_COMPARISONS_PER_STEP = 12
MAX_VALUES_PER_ROW = 6
MAX_VALUE_LENGTH = 60
# Numbers of significant digits. 17 digits distinguish any two floats.
PRECISIONS = range(6, 18)


def render_comparison(path: Path, source: str, comparison: RunComparison) -> Iterator[str]:
    """Yield the captured output, values, warnings, errors and notes of `comparison`.

    The first finding of the full check follows the errors, if it has a line. `source` is the text
    of the file at `path`. Empty sections are omitted, and a blank line separates the others.
    """
    if comparison.captured_output:
        yield from ["Captured output", *_render_output(comparison.captured_output), ""]
    if comparison.steps:
        yield from [*_render_steps(comparison), ""]
    for line, message in comparison.warnings:
        location = f"{path}:{line}" if line else path
        yield "  " + escape_control_characters(f"{location}: warning: {message}")
    if comparison.warnings:
        yield ""
    findings = [(f"Error: {error.title}", error) for error in comparison.errors]
    if (finding := comparison.finding) and finding.lines:
        findings.append((f"First finding of nbkit check: {format_headline(finding)}", finding))
    for headline, finding in findings:
        yield from [*wrap_text(headline), *render_location(path, source, finding, "  "), ""]
    for note in comparison.notes:
        yield from wrap_text(note)


def _render_output(output: str) -> list[str]:
    """Return the indented lines of the captured `output`, without the middle if it is long."""
    lines = output.splitlines()
    if len(lines) > MAX_OUTPUT_LINES:
        half = MAX_OUTPUT_LINES // 2
        lines[half:-half] = [f"... {len(lines) - MAX_OUTPUT_LINES:,} more lines ..."]
    truncated_lines = (
        line if len(line) < MAX_OUTPUT_LINE_LENGTH else truncate_line(line, MAX_OUTPUT_LINE_LENGTH)
        for line in lines
    )
    return ["  " + escape_control_characters(line.expandtabs()) for line in truncated_lines]


def _render_steps(comparison: RunComparison) -> Iterator[str]:
    """Yield a heading for each step of `comparison`, with its table of values or its status."""
    for step, items in comparison.steps.items():
        if step == Step.OUTPUT:
            heading = "Predictions"
        elif comparison.uses_skeleton:
            heading = f"Step {step}, {STEP_METHOD_NAMES[step]}"
        else:
            heading = "Class scores, in sorted label order"
        if isinstance(items, str):
            yield f"{heading}: {escape_control_characters(items)}"
        elif items:
            yield heading
            yield from _render_table(
                items, comparison.first_difference, as_lists=step == Step.OUTPUT
            )


def _render_table(
    items: list[ValueComparison], first_difference: ValueComparison | None, as_lists: bool
) -> Iterator[str]:
    """Yield a table with an actual and an expected row for the first few of `items`.

    `first_difference` is always included, and is marked. With `as_lists`, a row is one Python
    list instead of one column for each value.
    """
    shown_items = [
        item
        for index, item in enumerate(items)
        if index < MAX_COMPARISONS_PER_STEP or item is first_difference
    ]
    rows = []
    for item in shown_items:
        actual = _format_row(item.actual, item.expected, item.first_difference_index, as_lists)
        expected = _format_row(item.expected, item.actual, item.first_difference_index, as_lists)
        # A row of the wrong length must not move the marker into the other row's columns.
        actual += [""] * (len(expected) - len(actual))
        marker = FIRST_DIFFERENCE_MARKER if item is first_difference else ""
        rows += [[item.label, "actual", *actual, marker], ["", "expected", *expected]]
    yield format_table(rows, left=(0, 1, 2) if as_lists else (0, 1))
    if len(shown_items) < len(items):
        yield f"  ... and {len(items) - len(shown_items)} more"


def _format_row(values: Any, other_values: Any, difference_index: int, as_list: bool) -> list[str]:
    """Return table fields for the first few `values` and for the one at `difference_index`.

    Each number has enough digits to distinguish it from its counterpart in `other_values`. With
    `as_list`, the result is one field that contains a Python list.
    """
    if not isinstance(values, list) or not values:
        return [_format_value(values, None)]
    counterparts = dict(enumerate(other_values)) if isinstance(other_values, list) else {}
    fields: list[str] = []
    for index, value in enumerate(values):
        if index < MAX_VALUES_PER_ROW or index == difference_index:
            fields.append(_format_value(value, counterparts.get(index)))
        elif fields[-1] != "...":
            fields.append("...")
    return [f"[{', '.join(fields)}]"] if as_list else fields


def _format_value(value: Any, counterpart: Any) -> str:
    """Return `value` as text. A float gets the digits needed to differ from `counterpart`."""
    if not isinstance(value, float):
        return truncate_line(repr(value), MAX_VALUE_LENGTH)
    if isinstance(counterpart, int | float):
        for precision in PRECISIONS:
            if (text := f"{value:.{precision}g}") != f"{counterpart:.{precision}g}":
                return text
    return f"{value:.{PRECISIONS[0]}g}"
