"""Format and print text for all commands."""

__lazy_modules__ = ["rich", "rich.cells", "rich.console", "rich.text", "shlex", "textwrap"]

import re
import shlex
import sys
import textwrap
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

LINE_WIDTH = 80


def escape_control_characters(value: object) -> str:
    """Return `str(value)` as one line, with backslash escapes for unprintable characters."""
    text = str(value)
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def wrap_text(text: str, indent: str = "", width: int = LINE_WIDTH) -> list[str]:
    """Return `text`, escaped and wrapped at spaces to `width`, with `indent` before each line."""
    wrapper = textwrap.TextWrapper(
        width, indent, indent, break_long_words=False, break_on_hyphens=False
    )
    return wrapper.wrap(escape_control_characters(text))


def print_styled(lines: list[str], styles: dict[str, str], clear: bool = False) -> None:
    """Print `lines`, with colors if standard output is a terminal.

    Args:
        lines: Plain text. Markup in it is not interpreted.
        styles: The rich style for the matches of each regular expression.
        clear: Whether to clear the terminal first.
    """
    if not sys.stdout.isatty():
        print("\n".join(lines))
        return
    text, console = Text("\n".join(lines)), Console()
    for pattern, style in styles.items():
        text.highlight_regex(pattern, style)
    if clear:
        console.clear()
    for line in text.split(allow_blank=True):
        # Soft wrapping inserts no newline, so a long command can be copied as one line.
        console.print(line, soft_wrap=True)


def format_command(arguments: list[str]) -> str:
    """Return `arguments` as a command line, quoted for a POSIX shell or for PowerShell and cmd."""
    if sys.platform != "win32":
        return escape_control_characters(shlex.join(arguments))
    quoted_arguments = (
        argument if re.fullmatch(r"[\w./\\:=-]+", argument) else f'"{argument}"'
        for argument in arguments
    )
    return escape_control_characters(" ".join(quoted_arguments))


def warn_not_recorded(error: OSError) -> None:
    """Print to standard error that `error` prevented a write to the history."""
    sys.stdout.flush()
    reason = escape_control_characters(f"{error.filename or '.nbkit'}: {error.strerror}")
    print(f"nbkit: this was not recorded in the history: {reason}", file=sys.stderr)


def format_table(rows: Iterable[Sequence[object]], left: Sequence[int] = (0,)) -> str:
    """Return `rows` as indented, aligned columns, without wrapping or truncation.

    Columns are right-aligned, except for those whose index is in `left`.
    """
    text_rows = [[escape_control_characters(value) for value in row] for row in rows]
    widths = [max(map(_measure_width, column)) for column in zip_longest(*text_rows, fillvalue="")]
    lines = []
    for row in text_rows:
        fields = []
        for column_index, (text, width) in enumerate(zip(row, widths)):
            padding = " " * (width - _measure_width(text))
            fields.append(text + padding if column_index in left else padding + text)
        lines.append(("  " + "  ".join(fields)).rstrip())
    return "\n".join(lines)


def format_float(value: float, precision: int = 8) -> str:
    """Return `value` with `precision` decimals, in scientific notation if it is tiny or huge."""
    is_fixed_point = value == 0 or 1e-4 <= abs(value) < 1e12
    return f"{value:.{precision}f}" if is_fixed_point else f"{value:.{precision}e}"


def format_count(count: int, noun: str) -> str:
    """Return `count` with the singular or plural of `noun`, as in `1 row` or `1,000 classes`."""
    if count != 1:
        noun += "es" if noun.endswith("s") else "s"
    return f"{count:,} {noun}"


def format_duration(seconds: float) -> str:
    """Return `seconds` as M:SS, or as H:MM:SS from one hour."""
    total_minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(total_minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def _measure_width(text: str) -> int:
    """Return the number of terminal columns that `text` occupies."""
    return len(text) if text.isascii() else cell_len(text)
