"""Tests for parsing JSON cases."""

import json

import pytest

from nbkit.cases.loader import parse_case
from nbkit.errors import InputError

ARGUMENTS = {"x_train": [[0], [2], [8], [9]], "y_train": ["a", "a", "b", "b"], "x_test": [[1]]}


def parse_with_fields(extra_fields):
    return parse_case(json.dumps(ARGUMENTS | extra_fields), "case.json")


def test_parse_case_ignores_letter_case_of_keys_and_level():
    fields = ARGUMENTS | {"level": "Edge", "why": "x_test = [[5]] is not used", "remarks": "none"}
    text = json.dumps({key.capitalize(): value for key, value in fields.items()})
    case = parse_case(text, "case.json")
    assert case.to_json() == ARGUMENTS | {"expected": None}
    assert case.level == "edge"
    assert case.why == fields["why"]


@pytest.mark.parametrize(
    ("extra_fields", "expected"),
    [
        ({"expected": ["b"], "output": ["a"]}, ["b"]),
        ({"output": ["a"], "y_test": ["b"]}, ["b"]),
        ({"output": ["b"]}, ["b"]),
        ({"output": 0}, [0]),
        ({"expected_output": "b"}, ["b"]),
        ({"result": "passed"}, None),
        ({"result": 0.9}, None),
    ],
)
def test_parse_case_resolves_answer_alias(extra_fields, expected):
    assert parse_with_fields(extra_fields).expected == expected


@pytest.mark.parametrize(
    ("extra_fields", "message"),
    [
        ({"expect": []}, "unknown key 'expect'"),
        ({"expected": ["a", "b"]}, r"one label for each row of x_test \(1 in total\)"),
        ({"expected": "a"}, "must be a list"),
        ({"level": "hard"}, "level is 'hard'"),
        ({"X_test": []}, "'X_test' appears twice"),
    ],
)
def test_parse_case_rejects_invalid_field(extra_fields, message):
    with pytest.raises(InputError, match=f"^case.json: .*{message}"):
        parse_with_fields(extra_fields)
