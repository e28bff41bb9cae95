"""Parse the JSON format of a case, and define the field names that all formats share."""

__lazy_modules__ = ["difflib", "typing"]

import difflib
import json
import re
from typing import Any

from nbkit.cases.model import Case

ARGUMENT_NAMES = ("x_train", "y_train", "x_test")
# In order of precedence: next to "Expected Output", "Output" is the output of the learner's code.
ANSWER_NAMES = ("expected", "output")
FIELD_ALIASES = {
    "x": "x_train",
    "y": "y_train",
    "y_test": "expected",
    "y_true": "expected",
    "y_pred": "output",
    "answer": "output",
    "result": "output",
}


def parse_json_case(text: str) -> dict[str, Any] | None:
    """Return the fields of the JSON object `text`, with lowercase keys.

    Return None if `text` is not a JSON object with the key `x_train`.

    Raises:
        ValueError: A key is repeated, or looks like a misspelling of `expected`.
    """
    try:
        fields = json.loads(text, object_pairs_hook=_build_lowercase_dict)
    except json.JSONDecodeError, RecursionError:
        return None
    if not isinstance(fields, dict) or "x_train" not in fields:
        return None
    if "expected" not in fields:
        fields["expected"] = _find_aliased_answer(fields)
    return fields


def normalize_field_name(name: str) -> str:
    """Return the canonical form of `name`, such as `expected` for `Expected Output`."""
    name = re.sub(r"^([xy])[_ ]?t", r"\1_t", name.lower())
    nouns = "outputs?|answers?|results?|labels?|predictions?|values?|return|class(es)?|y"
    if re.fullmatch(rf"expected([_ ]?({nouns}))*", name):
        return "expected"
    return FIELD_ALIASES.get(name, name)


def _build_lowercase_dict(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Return `pairs` as a dict with lowercase keys. Raise ValueError for a repeated key."""
    fields = {}
    for key, value in pairs:
        if key.lower() in fields:
            raise ValueError(f"the key {key!r} appears twice")
        fields[key.lower()] = value
    return fields


def _find_aliased_answer(fields: dict[str, Any]) -> list[Any] | None:
    """Return the expected labels that `fields` has under an alias of `expected`, or None.

    Raises:
        ValueError: There is no alias, and a key looks like a misspelling of `expected`.
    """
    y_train, x_test = fields.get("y_train"), fields.get("x_test")
    labels = y_train if isinstance(y_train, list) else []
    has_one_test_row = isinstance(x_test, list) and len(x_test) == 1
    extra_fields = {key: value for key, value in fields.items() if key not in Case._fields}
    lists = {}
    for key, value in extra_fields.items():
        if isinstance(value, list):
            lists[normalize_field_name(key)] = value
        # Any other scalar, as in "result": "passed", is not a label.
        elif has_one_test_row and (type(value) is int or value in labels):
            lists.setdefault(normalize_field_name(key), [value])
    if lists.keys().isdisjoint(ANSWER_NAMES):
        for key in extra_fields:
            if difflib.get_close_matches(key, ["expected", "y_test"]):
                raise ValueError(f"unknown key {key!r}; put the expected labels under 'expected'")
    return lists.get("expected", lists.get("output"))
