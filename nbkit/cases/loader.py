"""Load a `Case` from a file, standard input, a built-in name or the text itself."""

__lazy_modules__ = ["nbkit.cases.text_format", "textwrap", "typing"]

import os
import re
import sys
import textwrap
from pathlib import Path
from typing import Any

from nbkit import files
from nbkit.cases.json_format import ARGUMENT_NAMES, parse_json_case
from nbkit.cases.model import LEVELS, Case
from nbkit.cases.text_format import parse_text_case
from nbkit.errors import InputError
from nbkit.paths import CASES_DIRECTORY, OFFICIAL_EXAMPLE_PATH

MAX_BYTES = 100 * 2**20
# The text of a case has at least this many "[". A file name rarely does.
_MIN_BRACKET_COUNT = 4
_TABLE_SAMPLE_LENGTH = 10_000
_EXAMPLE_TEXT = "x_train = [[1], [2], [8], [9]], y_train = [0, 0, 1, 1], x_test = [[3]]"


def load_case(name: str | None, encoding: str | None = None) -> Case:
    """Return the case that the command-line argument `name` selects.

    Args:
        name: A path, `-` for standard input, the text of a case or a built-in case name. None
            selects the official example.
        encoding: The codec of the file or of standard input. None means UTF-8, or the codec of
            the byte-order mark.

    Raises:
        InputError: The case does not exist or is malformed.
    """
    if name is None:
        return read_case_file(OFFICIAL_EXAMPLE_PATH)
    if name == "-":
        return _read_standard_input(encoding)
    if os.path.exists(name) and not os.path.isdir(name):
        return read_case_file(Path(name), encoding)
    if name.count("[") >= _MIN_BRACKET_COUNT:
        return parse_case(name, "the CASE argument")
    builtin_paths = {path.stem: path for path in CASES_DIRECTORY.rglob("*.json")}
    if name not in builtin_paths:
        raise InputError(
            f"{name}: No such file or built-in case. The built-in cases are:",
            *textwrap.wrap(", ".join(sorted(builtin_paths))),
        )
    return read_case_file(builtin_paths[name])


def load_bundled_cases(levels: tuple[str, ...]) -> list[Case]:
    """Return the built-in cases of `levels`: the official example, then by level and name."""
    cases = map(read_case_file, sorted(CASES_DIRECTORY.glob("*.json")))
    return sorted(
        (case for case in cases if case.level in levels),
        key=lambda case: (case.name != OFFICIAL_EXAMPLE_PATH.stem, LEVELS.index(case.level)),
    )


def read_case_file(path: Path, encoding: str | None = None) -> Case:
    """Return the case in the file `path`. See `load_case` for `encoding` and the errors."""
    try:
        with path.open("rb") as file:
            files.reject_notebook(path, file.peek())
            content = files.read_bytes_with_limit(file, MAX_BYTES, f"{path}: a case")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    return parse_case(files.decode_text(content, path, encoding), str(path))


def parse_case(text: str, source: str) -> Case:
    """Return the case in `text`, which is JSON, Python or labeled text.

    Raises:
        InputError: `text` is malformed. The message starts with `source`.
    """
    if _is_table(text):
        raise InputError(
            f"{source} is a table, not a case. Use `nbkit homework` to classify a table, "
            "and add --plot DIR to plot it."
        )
    try:
        return _build_case(parse_json_case(text) or parse_text_case(text), source)
    # A long chain of operators or attributes overflows the stack of the functions in `ast`.
    except (ValueError, RecursionError) as error:
        reason = error if text.strip() else "the input is empty"
        raise InputError(f"{source}: {reason}. Example of a case: {_EXAMPLE_TEXT}") from error


def _read_standard_input(encoding: str | None) -> Case:
    """Return the case on standard input. Print a prompt if that is a terminal."""
    if sys.stdin.isatty():
        keys = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
        print(f"Paste a test case, then press {keys}.", file=sys.stderr, flush=True)
    source = "standard input"
    content = files.read_bytes_with_limit(sys.stdin.buffer, MAX_BYTES, f"{source}: a case")
    return parse_case(files.decode_text(content, source, encoding), source)


def _is_table(text: str) -> bool:
    """Return whether `text` has lines of delimited numbers, and no list or argument name."""
    if "[" in text or "_train" in text.lower():
        return False
    lines = [line for line in text[:_TABLE_SAMPLE_LENGTH].splitlines() if line.strip()]
    # The first line may be a header, and the last line may be truncated.
    sample_lines = lines[1:-1][-5:] or lines[1:]
    return bool(sample_lines) and all(
        re.search(r"\d", line) and re.search(r"[,;|\t ]", line) for line in sample_lines
    )


def _build_case(fields: dict[str, Any], source: str) -> Case:
    """Return the `Case` for `fields`. Raise ValueError if a field is missing or invalid."""
    if missing_names := [name for name in ARGUMENT_NAMES if name not in fields]:
        raise ValueError(f"{missing_names[0]!r} is missing")
    level = str(fields.get("level", LEVELS[0]))
    if level.lower() not in LEVELS:
        raise ValueError(f"level is {level!r}; expected one of {', '.join(LEVELS)}")
    x_train, y_train, x_test = (fields[name] for name in ARGUMENT_NAMES)
    row_count = len(x_test) if isinstance(x_test, list) else 0
    expected = fields.get("expected", fields.get("output"))
    if expected is not None and (not isinstance(expected, list) or len(expected) != row_count):
        raise ValueError(
            f"the expected answer must be a list with one label for each row of x_test "
            f"({row_count} in total)"
        )
    why = str(fields.get("why", ""))
    return Case(x_train, y_train, x_test, expected, level.lower(), why, source)
