"""Tests for parsing one list literal."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nbkit.cases.literal_parser import CHUNK_ITEM_COUNT, parse_list_literal


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("[[-1.5 2. ]\n [ 0. 2.5e+00]]", [[-1.5, 2.0], [0.0, 2.5]]),
        ("[1 -2]", [1, -2]),
        ("[(1, +2), (.5, 4,),]", [[1, 2], [0.5, 4]]),
        ("[\N{MINUS SIGN}1.5, 1e\N{MINUS SIGN}2]", [-1.5, 0.01]),
        ("[array([1., 2.]), np.array([3, 4], dtype=int)]", [[1.0, 2.0], [3, 4]]),
        ("[np.uint8(0), np.False_, np.True_, np.str_('a')]", [0, False, True, "a"]),
        ("[ True false]", [True, False]),
        ("['a b' 'c]' '1.']", ["a b", "c]", "1."]),
        (r"['caf\xe9', 'it\'s']", ["café", "it's"]),
        ("[\u201ca\u201d, \u2018b\u2019]", ["a", "b"]),
    ],
)
def test_parse_list_literal_returns_values(source, expected):
    # The comparison of reprs also distinguishes 1, 1.0 and True.
    assert repr(parse_list_literal(source)) == repr(expected)


@pytest.mark.parametrize(
    "source", ["[1,5 2,5]", "['a', 'b' 'c']", "[1,,2]", "[,]", "[1 - 2]", "[a]", "[1j]", "[f(1)]"]
)
def test_parse_list_literal_rejects_non_literal(source):
    with pytest.raises(ValueError, match="written out in full"):
        parse_list_literal(source)


@pytest.mark.parametrize("row_count", [CHUNK_ITEM_COUNT, 2 * CHUNK_ITEM_COUNT + 1])
def test_parse_list_literal_joins_chunks(row_count):
    rows = [(index, "a,b") for index in range(row_count)]
    assert parse_list_literal(repr(rows)) == [list(row) for row in rows]


@pytest.mark.slow
@given(st.lists(st.integers() | st.floats(allow_nan=False) | st.text("a1.,'\"\\ [(#é\n")))
def test_parse_list_literal_inverts_repr(values):
    assert parse_list_literal(repr(values)) == values
