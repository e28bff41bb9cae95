"""Conversion of fields to numbers, and agreement of the two chunk parsers."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

pytest.importorskip("numpy")

from nbkit.tabular import parser
from nbkit.tabular.dialect import DelimitedFile
from nbkit.tabular.options import ReadOptions
from nbkit.tabular.schema import infer_schema
from tests.tabular.tables import (
    DATA_DIRECTORY,
    TABLE_PATH,
    load_files,
    read_error,
    read_table,
    replace_line,
    write_table,
)

# Each example overwrites the files of the previous one.
reuse_directory = settings(suppress_health_check=list(HealthCheck))
UNUSUAL_FIELDS = st.sampled_from(
    ["256", "-3", "+4", "2.5", "2,5", "1.797", "1e3", " 7 ", '"8"', '"a,b"', '"9\n"', "", "x", "NA"]
    + ["nan", "inf", "1_0", "0x1", "\u4e5d", "\u0663", "\xa05", '5"', "1 2", "#1", "1;2", "\u22121"]
)


@pytest.mark.slow
@reuse_directory
@given(
    st.lists(st.lists(st.sampled_from(["1", "20", "255"]), min_size=3, max_size=3), min_size=1),
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 3), UNUSUAL_FIELDS), max_size=2),
    st.sampled_from(",;\t| "),
    st.sampled_from([".", ",", None]),
    st.sets(st.integers(0, 2)),
)
def test_parse_chunk_vectorized_agrees_with_by_field(
    rows, edits, delimiter, separator, text_columns
):
    for row, column, field in edits:
        rows[row % len(rows)][column : column + 1] = [field]
    schema = infer_schema(write_table(["5,7,9"]))[0]
    write_table(delimiter.join(row) for row in rows)
    schema = schema._replace(file=DelimitedFile(TABLE_PATH, None, delimiter))
    texts = {column: [] for column in sorted(text_columns)}
    table = parser.ParsedTable(schema, parser.NumberParser(separator), None, texts, [])
    records = list(schema.file.iter_records())

    actual = parser.parse_chunk_vectorized(table, records, "u1")
    assert actual or edits
    if actual:
        expected_numbers, expected_texts = parser.parse_chunk_by_field(table, records)
        assert actual[0].tolist() == expected_numbers.tolist()
        assert actual[1] == expected_texts
        assert not table.number_parser.grouped_fields


@pytest.mark.slow
@reuse_directory
@given(
    st.lists(st.floats(-1e299, 1e299) | st.integers(-(2**70), 2**70), min_size=1, max_size=7),
    st.sampled_from(["{}", "{:.18e}", "{:.6f}", "{:G}"]),
)
def test_parse_table_rounds_like_float(values, template):
    fields = list(map(template.format, values))
    schema = infer_schema(write_table([";".join(fields)], header=False))[0]
    assert parser.parse_table(schema, [], "point").numbers.tolist() == [list(map(float, fields))]


@pytest.mark.parametrize("field", ["true", "\u4e5d", "[1]", "1 2", "1_11", "0x1", "{}", "\u0663"])
def test_parse_table_rejects_non_number(field):
    assert "line 50, column 2" in read_error(
        replace_line(["3,4,fig", "5,9,yam"] * 30, 50, f"1,{field},fig")
    )


@pytest.mark.parametrize("minus", ["\u2212", "\u2013", "\uff0d"])
def test_parse_table_reads_unicode_minus(minus):
    lines = [f"{minus}1.5,2e{minus}1,fig", "3,4,yam", "5,7,fig"]
    assert read_table(lines).features[0].tolist() == [-1.5, 0.2]


def test_sample_unicode_minus():
    dataset = load_files(ReadOptions(DATA_DIRECTORY / "unicode_minus.csv"))
    assert len(dataset.labels) == 28
    assert dataset.features[:24:2, 0].mean() == pytest.approx(-1.50833333)


@pytest.mark.parametrize("label", ["1", "é"])
def test_parse_table_stores_pixels_as_bytes(label):
    lines = [f"{255 - i},{i // 2},{label * (1 + i % 2)}" for i in range(256)]
    assert read_table(lines).features.dtype == "uint8"


def test_parse_table_widens_bytes_to_floats(monkeypatch):
    monkeypatch.setattr(parser, "FIELDS_PER_CHUNK", 1)
    dataset = read_table(["5,255", "7,9", "256,-1", "1.5,3"], [1, 1, 2, 2])
    assert dataset.features.tolist() == [[5, 255], [7, 9], [256, -1], [1.5, 3]]
