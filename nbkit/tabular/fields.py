"""Classify the text of a field: number, missing value, word or well-known column name."""

import functools
import re
from collections.abc import Iterable

LABEL_COLUMN_NAMES = ("label", "class", "target")
ID_COLUMN_NAME = re.compile(
    r"(?i:(.*[ _.-])?id|index|row[ _.]?(id|no|num|number|names?)?|unnamed: \d+)|.*[a-z]I[dD]"
)
OTHER_SEPARATOR = {".": ",", ",": "."}
# 1.797 and 1,797 can each be a decimal number, or an integer with a thousands separator.
AMBIGUOUS_NUMBER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
# 1,234,567.5 and 1.234.567,5, keyed by decimal separator.
GROUPED_NUMBER = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", re.ASCII),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?", re.ASCII),
}

_NUMBER = re.compile(
    r"[-+]?((\d+(\.\d*|,\d+)?|[.,]\d+)(e[-+]?\d+)?|inf(inity)?)", re.IGNORECASE | re.ASCII
)
# The Unicode minus signs, and the hyphens and dashes that word processors substitute for them.
_MINUS_SIGNS = str.maketrans(dict.fromkeys("\u2212\ufe63\uff0d\u2010\u2011\u2012\u2013", "-"))
_MISSING_VALUES = frozenset(("", "NA", "N/A", "NAN", "?", "NULL", "#N/A", "<NA>"))
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")


def normalize_minus(field: str) -> str:
    """Return `field` with each Unicode minus sign replaced by the ASCII one."""
    return field if field.isascii() else field.translate(_MINUS_SIGNS)


@functools.lru_cache(maxsize=1024)
def parse_number(field: str) -> float | None:
    """Return the value of `field`, with a decimal point or comma, or None if it is no number."""
    field = normalize_minus(field)
    return float(field.replace(",", ".")) if _NUMBER.fullmatch(field) else None


def find_decimal_separator(field: str) -> str | None:
    """Return the decimal separator that the number `field` implies, or None if it implies none."""
    field = normalize_minus(field)
    for separator, pattern in GROUPED_NUMBER.items():
        if pattern.fullmatch(field) or (separator in field and is_number(field)):
            return None if AMBIGUOUS_NUMBER.fullmatch(field) else separator
    return None


def is_number(field: str) -> bool:
    """Return whether `field` is a number without thousands separators."""
    return parse_number(field) is not None


def is_fractional(field: str) -> bool:
    """Return whether `field` is a number that is not an integer."""
    return bool((parse_number(field) or 0) % 1)


def is_missing(field: str) -> bool:
    """Return whether `field` denotes a missing value."""
    # "Na" is sodium.
    return field.upper() in _MISSING_VALUES and field != "Na"


def is_text(field: str) -> bool:
    """Return whether `field` is neither a number nor a missing value."""
    return not is_number(field) and not is_missing(field)


def is_word(field: str) -> bool:
    """Return whether `field` is text that can be a name or a title, unlike "-" or "#DIV/0!"."""
    has_alphanumeric = any(map(str.isalnum, field))
    return has_alphanumeric and is_text(field) and not _SPREADSHEET_ERROR.fullmatch(field)


def has_label_name(fields: Iterable[str]) -> bool:
    """Return whether one of `fields` is in `LABEL_COLUMN_NAMES`, in any letter case."""
    return any(field.lower() in LABEL_COLUMN_NAMES for field in fields)
