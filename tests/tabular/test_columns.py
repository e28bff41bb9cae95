"""The label column, excluded columns, and the join with a labels file."""

import pytest

pytest.importorskip("numpy")

from nbkit.tabular.options import ReadOptions
from tests.tabular.tables import (
    CODED_LINES,
    CODES,
    DATA_DIRECTORY,
    FEATURE_LINES,
    HEADER,
    NAMED_LINES,
    NAMES,
    ROW_NUMBERS,
    ROWS,
    SHUFFLED_ROW_NUMBERS,
    assert_dataset,
    join_columns,
    load_files,
    read_error,
    read_table,
    replace_line,
    replace_text,
)

NUMBERED_LINES = join_columns(ROW_NUMBERS, FEATURE_LINES)
QUOTED_ROW_NUMBERS = [f'"{number + 1}"' for number in ROW_NUMBERS]
EXTRA_COLUMNS = {
    "R write.table": (
        replace_text(['"a","b"', *join_columns(QUOTED_ROW_NUMBERS, FEATURE_LINES)], ",", " "),
        "row names",
    ),
    "pandas": ([",0,1", *NUMBERED_LINES], "row names"),
    "pandas with spaces": (replace_text([",a,b", *NUMBERED_LINES], ",", " "), "row names"),
    "pandas numbered with spaces": (replace_text([",0,1", *NUMBERED_LINES], ",", " "), "row names"),
    "text row names": (["a,b", *(f"{i}_11,{FEATURE_LINES[i]}" for i in ROW_NUMBERS)], "row names"),
    "ID first": (["Id,a,b", *join_columns(range(7, 999, 9), FEATURE_LINES)], "an ID"),
    "ID last": (["a,b,PatientID", *join_columns(FEATURE_LINES, SHUFFLED_ROW_NUMBERS)], "an ID"),
    "row numbers": (NUMBERED_LINES, "counts the rows"),
    "row numbers last": (join_columns(FEATURE_LINES, QUOTED_ROW_NUMBERS), "counts the rows"),
    "unnamed sequence": (join_columns(range(300, 314), FEATURE_LINES), "counts the rows"),
    "named row numbers": (["No,a,b", *NUMBERED_LINES], "counts the rows"),
    "named from 1": (["a,b,Nr", *join_columns(FEATURE_LINES, range(1, 15))], "counts the rows"),
    "shuffled": (join_columns(SHUFFLED_ROW_NUMBERS, FEATURE_LINES), "counts the rows"),
    "labels": (["a,b,label", *CODED_LINES], "a copy of the labels"),
    "recoded labels": (join_columns([7, 3] * 7, FEATURE_LINES), "a copy of the labels"),
    "label names": (NAMED_LINES, "a copy of the labels"),
}


@pytest.mark.parametrize("name", EXTRA_COLUMNS)
def test_column_is_excluded_with_note(name):
    lines, reason = EXTRA_COLUMNS[name]
    dataset = read_table(lines, CODES)
    assert_dataset(dataset, CODES)
    assert any(reason in note for note in dataset.notes)


def test_sample_row_number_column():
    dataset = load_files(ReadOptions(DATA_DIRECTORY / "row_number_column.csv"))
    assert dataset.feature_names == ["weight", "width"]


def test_named_sequence_of_years_is_feature():
    dataset = read_table(["year," + HEADER, *join_columns(range(2000, 2014), NAMED_LINES)])
    assert dataset.features[:, 0].tolist() == list(range(2000, 2014))


LABEL_COLUMNS = {
    "last": (CODED_LINES, {}),
    "named class": (["Class,a,b", *join_columns(CODES, FEATURE_LINES)], {}),
    "by number": (join_columns(CODES, FEATURE_LINES), {"label_column": "1"}),
    "by name": (["Kind,a,class", *join_columns(CODES, FEATURE_LINES)], {"label_column": "kind"}),
    "before dropped": (
        ["a,b,y,note", *join_columns(CODED_LINES, ["ok"] + [""] * 13)],
        {"dropped_columns": ("note",)},
    ),
    "before ID": (["a,b,y,id", *join_columns(CODED_LINES, SHUFFLED_ROW_NUMBERS)], {}),
}


@pytest.mark.parametrize("name", LABEL_COLUMNS)
def test_label_column_is_selected(name):
    lines, options = LABEL_COLUMNS[name]
    dataset = read_table(lines, **options)
    assert_dataset(dataset, CODES)
    assert any("contains the labels" in note for note in dataset.notes)


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        (FEATURE_LINES, {}, "column 2 has 14 different values in 14 rows"),
        (join_columns(FEATURE_LINES, [0.5, 1.5] * 7), {}, "numbers that are not integers"),
        (join_columns(FEATURE_LINES, [0] * 14), {}, "only one value"),
        (["label,a,b,class", *join_columns(CODES, CODED_LINES)], {}, "Choose with --label"),
        ([HEADER, *CODED_LINES], {"label_column": "e"}, "1 to 3 or one of: height, mass, kind"),
        (CODED_LINES, {"dropped_columns": ("4",)}, "--drop '4' matches 0 columns"),
        (CODED_LINES, {"dropped_columns": ("1",), "label_column": "1"}, "both --label and --drop"),
        (CODES, {}, "no feature column remains"),
    ],
)
def test_label_column_is_invalid(lines, options, message):
    assert message in read_error(lines, **options)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (["1.0", "2e0"], [1, 2]),
        (["\u22121", "+1"], [-1, 1]),
        (
            ["12345678901234567891", "12345678901234567892"],
            [12345678901234567891, 12345678901234567892],
        ),
        (["a", "A"], ["a", "A"]),
        (["e\u0301t\u00e9", "\u00e9te\u0301"], ["été", "été"]),
    ],
)
def test_label_values(fields, expected):
    assert read_table(FEATURE_LINES, fields * 7).labels == expected * 7


@pytest.mark.parametrize(
    "labels_file",
    [
        ['"x"', *join_columns(QUOTED_ROW_NUMBERS, CODES, delimiter=" ")],
        ["Id,Cover", *join_columns(ROW_NUMBERS, CODES)],
        [",0", *join_columns(range(1, 15), CODES)],
        join_columns(ROW_NUMBERS, CODES),
    ],
)
def test_labels_file_with_row_names(labels_file):
    assert_dataset(read_table([",a,b", *NUMBERED_LINES], labels_file), CODES)


def test_labels_file_with_text_ids():
    ids = [f"tree{number}" for number in ROW_NUMBERS]
    lines = ["id,a,b", *join_columns(ids, FEATURE_LINES)]
    assert_dataset(read_table(lines, ["id,label", *join_columns(ids, NAMES)]))


@pytest.mark.parametrize(
    ("lines", "labels", "message"),
    [
        (FEATURE_LINES, [*CODES, 1], "my table.csv has 14 rows, but y.csv has 15 labels"),
        (FEATURE_LINES, replace_line(CODES, 5, ""), "line 5 of y.csv is empty"),
        (FEATURE_LINES, ["fig", *NAMES], "the lengths differ"),
        (
            FEATURE_LINES,
            replace_line(CODES, 4, "l"),
            "y.csv, line 4: the label 'l' is not a number",
        ),
        (FEATURE_LINES, replace_line(CODES, 4, "1;2"), "y.csv, line 4: the label '1;2' is not"),
        (
            FEATURE_LINES,
            replace_line(NAMES, 4, "FIG"),
            "line 4: the label 'FIG' differs from 'fig'",
        ),
        (CODES, CODED_LINES, "swapped"),
        (NAMES, [f"{mass} {height}" for height, mass in ROWS], "swapped"),
        (
            [",a,b", *NUMBERED_LINES],
            [",y", *join_columns(SHUFFLED_ROW_NUMBERS, CODES)],
            "y.csv, line 3: the row name is '5', but it is '1'",
        ),
        ([1] * 2002, [*range(1001)] * 2, "at most 1,000 different labels"),
    ],
)
def test_labels_file_is_invalid(lines, labels, message):
    assert message in read_error(lines, labels)
