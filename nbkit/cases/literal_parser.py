"""Match and parse one list literal, as JSON, Python or NumPy prints it."""

import contextlib
import json
import re
from typing import Any

from nbkit.cases.python_format import evaluate_expression

# A syntax tree takes about 1,400 bytes for each number, so a long list is parsed in chunks.
CHUNK_ITEM_COUNT = 200

# The length limits keep a search through unclosed quotes linear.
STRING = r"""(?: "(?:[^"\\\n]|\\.){0,999}+" | '(?:[^'\\\n]|\\.){0,999}+'
    | [\u201c\u2018] [^\u201d\u2019\n]{0,200}+ [\u201d\u2019] )"""


def build_bracket_pattern(max_depth: int) -> str:
    """Return a verbose pattern for balanced brackets that nest at most `max_depth` deep."""
    nested = f"| {build_bracket_pattern(max_depth - 1)}" if max_depth > 1 else ""
    return rf"""[\[(] (?: [^][()"'\u201c\u2018]++ | {STRING} | [^][()] {nested} )*+ [])]"""


# Enough for the brackets in a row or in a line of code.
BRACKETS = build_bracket_pattern(5)
_ITEM = re.compile(rf"""{STRING} | [^][(),"'\s]++""", re.VERBOSE)
# NumPy prints no commas. A row with both separators, as in [1,5 2,5], may have decimal commas.
_ROW_WITHOUT_COMMAS = re.compile(
    rf"{STRING} | \[ (?P<items> (?:\s*+(?:{_ITEM.pattern}))++ ) \s*+ \]", re.VERBOSE
)
_CHUNK = re.compile(
    rf"(?: (?: {STRING} | {BRACKETS} | [^,] )*+ (?:,|\Z) ){{1,{CHUNK_ITEM_COUNT}}}+", re.VERBOSE
)


def parse_list_literal(source: str) -> list[Any]:
    """Return the value of the list or tuple `source`, which includes its outer brackets.

    Raises:
        ValueError: `source` is not a literal.
    """
    # The JSON parser is about 20 times as fast as `ast`, and it reads most lists.
    with contextlib.suppress(json.JSONDecodeError):
        return list(json.loads(source))
    items = []
    for chunk in _CHUNK.findall(_normalize_literal(source)[1:-1]):
        try:
            items += json.loads(f"[{chunk.removesuffix(',') or chunk}]")
        except json.JSONDecodeError:
            items += evaluate_expression(f"[{chunk}]")
    return items


def _normalize_literal(source: str) -> str:
    """Return `source` as Python, with the commas that NumPy omits and with ASCII punctuation."""
    source = _ROW_WITHOUT_COMMAS.sub(
        lambda row: f"[{','.join(_ITEM.findall(row['items']))}]" if row["items"] else row[0], source
    )
    parts = re.split(f"({STRING})", source, flags=re.VERBOSE)
    parts[::2] = map(_normalize_punctuation, parts[::2])
    # The parentheses prevent Python from concatenating two labels that have no comma between them.
    parts[1::2] = (f"({text if text[0].isascii() else repr(text[1:-1])})" for text in parts[1::2])
    return "".join(parts)


def _normalize_punctuation(source: str) -> str:
    """Return `source`, which has no strings, with ASCII signs and with commas between rows."""
    source = " ".join(source.replace("\N{MINUS SIGN}", "-").split())
    source = re.sub(r"([])]) ?(?=[\[(])", r"\1,", source)
    # NumPy prints "1.", which is not JSON.
    return re.sub(r"\.(?<=\d\.)(?![\d.])", ".0", source)
