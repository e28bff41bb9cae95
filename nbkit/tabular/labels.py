"""Validate a column of labels and convert it to numbers or names."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unicodedata import normalize

from nbkit.errors import InputError
from nbkit.tabular.fields import is_fractional, is_missing, is_number, parse_number

MAX_CLASSES = 1000
# A table of any length may have this many classes.
ALWAYS_ALLOWED_CLASSES = 5


def describe_invalid_labels(fields: Sequence[str], is_guessed: bool) -> str | None:
    """Return why the column `fields` cannot be the labels, or None if it can.

    The checks are stricter if `is_guessed`: neither an option nor its name selected the column.
    """
    counts = {field: count for field, count in Counter(fields).items() if not is_missing(field)}
    row_count = sum(counts.values())
    class_count = len({field if (n := parse_number(field)) is None else n for field in counts})
    if is_guessed and 2 * row_count < len(fields):
        return "is mostly empty"
    if class_count > max(row_count / 2, ALWAYS_ALLOWED_CLASSES):
        return f"has {class_count:,} different values in {row_count:,} rows, too many for labels"
    if class_count > MAX_CLASSES:
        return f"has {class_count:,} classes; there may be at most {MAX_CLASSES:,} different labels"
    if is_guessed and class_count == 1:
        return "contains only one value"
    if is_guessed and any(map(is_fractional, counts)):
        return "contains numbers that are not integers"
    return None


def parse_labels(path: Path, fields: list[str], line_numbers: list[int]) -> list[Any]:
    """Return `fields` as numbers if most are numbers, else as normalized strings.

    `path` and `line_numbers` appear only in error messages.

    Raises:
        InputError: A label is not a number like the others, or two differ only in letter case.
    """
    counts = Counter(fields)
    is_numeric = 2 * sum(counts[field] for field in counts if is_number(field)) > len(fields)
    labels: dict[str, Any] = {}
    names_by_key: dict[str, str] = {}
    for field in counts:
        labels[field] = _parse_numeric_label(field) if is_numeric else normalize("NFC", field)
        key = normalize("NFKC", field).casefold().rstrip(".\0")
        other_name = names_by_key.setdefault(key, labels[field])
        # In letter recognition, "a" and "A" are different classes.
        is_variant = not is_numeric and len(key) > 1 and other_name != labels[field]
        if labels[field] is None or is_variant:
            reason = (
                f"differs from {other_name!r:.40} only in letter case or punctuation"
                if is_variant
                else "is not a number, but the other labels are"
            )
            line_number = line_numbers[fields.index(field)]
            raise InputError(f"{path}, line {line_number}: the label {field!r:.40} {reason}")
    return [labels[field] for field in fields]


def _parse_numeric_label(field: str) -> float | None:
    """Return `field` as an int if possible, else as a float, or None if it is no finite number."""
    value = parse_number(field)
    if value is None or not math.isfinite(value):
        return None
    # The text is converted directly, because a float would round a long code.
    return int(field) if field.isdecimal() else int(value) if value.is_integer() else value
