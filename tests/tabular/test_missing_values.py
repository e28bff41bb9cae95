"""Missing and invalid values, and the choice between --skip-incomplete and --drop."""

import pytest

pytest.importorskip("numpy")

from tests.tabular.tables import (
    CODES,
    FEATURE_LINES,
    HEADER,
    NAMED_LINES,
    NAMES,
    ROW_NUMBERS,
    ROWS,
    apply_suggestion,
    assert_dataset,
    join_columns,
    read_error,
    read_table,
    replace_line,
)


@pytest.mark.parametrize("index", [0, 5])
@pytest.mark.parametrize(
    "line", [",,fig", "NA,2,fig", "1,?,yam", "1,2,N/A", "1,2,", "null,NaN,NULL"]
)
def test_missing_value_is_counted_then_skipped(line, index):
    lines = [HEADER, *NAMED_LINES[:index], line, *NAMED_LINES[index:]]
    expected = f"1 of 15 rows have a missing or invalid value, first in line {index + 2}"
    assert expected in read_error(lines)
    suggestion, dataset = apply_suggestion(lines)
    assert suggestion == "--label kind --skip-incomplete"
    assert_dataset(dataset)
    assert "1 of 15 rows" in dataset.notes[-1]


def test_missing_label_in_labels_file_skips_its_row():
    assert_dataset(read_table(["9,9", *FEATURE_LINES], ["NA", *NAMES], skip_incomplete=True))


def test_missing_value_in_every_row():
    assert "every row has a missing" in read_error(["a,b,class", "1,,fig", ",2,yam"])


@pytest.mark.parametrize("field", ["#DIV/0!", "-", "1.234.567", "<0.5", "inf", "5 kg"])
@pytest.mark.parametrize("repeats", [1, 20])
def test_invalid_value_costs_only_its_row(field, repeats):
    lines = [f"{height}," * repeats + f"{mass},{name}" for (height, mass), name in zip(ROWS, NAMES)]
    lines.insert(6, "160," * repeats + f"{field},fig")
    header = "".join(f"h{index}," for index in range(repeats)) + "mass,class"
    suggestion, dataset = apply_suggestion([header, *lines])
    assert suggestion == "--skip-incomplete"
    assert dataset.features.shape == (14, repeats + 1)
    assert any("line 8, column" in note for note in dataset.notes)


@pytest.mark.parametrize("field", ["", "unknown"])
def test_column_is_dropped_if_skipping_loses_more(field):
    lines = ["age," + HEADER, *join_columns([field] * 6 + [1, 2, 3, 4] * 2, NAMED_LINES)]
    suggestion, dataset = apply_suggestion(lines)
    assert suggestion == "--label kind --drop age"
    assert_dataset(dataset)
    assert read_table(lines, skip_incomplete=True).labels == NAMES[6:]


def test_empty_last_column_is_not_labels():
    lines = [HEADER + ",notes", *join_columns(NAMED_LINES, [""] * 14)]
    assert "is mostly empty" in read_error(lines)
    assert apply_suggestion(lines)[0] == "--label kind --drop notes"


def test_empty_feature_column_is_reported():
    message = read_error(["a,b,c", *join_columns(FEATURE_LINES, [""] * 14)], CODES)
    assert "column 3 ('c') has a missing or invalid value in 14 rows" in message


def test_skipped_row_does_not_hide_row_numbers_or_label_copy():
    lines = join_columns(ROW_NUMBERS, CODES, NAMED_LINES)
    lines.insert(3, "-,-,-,-,fig")
    assert_dataset(read_table(lines, skip_incomplete=True))


def test_missing_row_number_does_not_skip_its_row():
    lines = join_columns(replace_line(ROW_NUMBERS, 3, ""), NAMED_LINES)
    assert_dataset(read_table(["No," + HEADER, *lines]))
