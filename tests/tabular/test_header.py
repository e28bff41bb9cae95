"""Headers, titles and comments above the data, and headers repeated below it."""

import pytest

pytest.importorskip("numpy")

from tests.tabular.tables import (
    CODED_LINES,
    CODES,
    FEATURE_LINES,
    HEADER,
    NAME_FIRST_LINES,
    NAMED_LINES,
    NAMES,
    ROWS,
    apply_suggestion,
    assert_dataset,
    join_columns,
    read_error,
    read_table,
    replace_line,
    replace_text,
)

# The labels are in the first column, and the last column could also be labels.
CODE_FIRST_LINES = join_columns(CODES, [height for height, _ in ROWS], [0, 1, 2] * 5)


def convert_to_spaces(lines):
    return replace_text(lines, ",", " ")


@pytest.mark.parametrize("header", [HEADER, "400,450,class", "# height,mass,kind", "#h,m,k"])
def test_header_is_not_data(header):
    assert_dataset(read_table([header, *NAMED_LINES]))


@pytest.mark.parametrize(
    "lines_above",
    [
        ["Trees,,", "Site,North,", HEADER],
        ["Trees, Oslo, 2026", HEADER],
        ["size,,", HEADER, "----------"],
        ["some,old,trees", "height,mass,class"],
    ],
)
def test_header_among_titles(lines_above):
    dataset = read_table(lines_above + NAMED_LINES)
    assert_dataset(dataset)
    assert dataset.feature_names == ["height", "mass"]


def test_header_with_number_in_range_of_column():
    lines = ["14,4,fig,yam,oak", *join_columns(FEATURE_LINES, CODED_LINES)]
    assert_dataset(read_table(lines), CODES, [row * 2 for row in ROWS])


def test_header_with_only_label_name():
    assert_dataset(read_table(["label,,", *NAME_FIRST_LINES]))


def test_header_without_rows():
    assert "no rows below the header" in read_error([HEADER])


@pytest.mark.parametrize("line", ["cm,kg,name", "cm,kg,", "tall,heavy,7", "oops,,", "-,-"])
def test_header_is_one_line(line):
    assert ", line 2" in read_error([HEADER, line, *CODED_LINES])


@pytest.mark.parametrize("lines_above", [[HEADER], ["Trees,,", HEADER], ["Trees"], ["# h,m,k"], []])
@pytest.mark.parametrize("line", ["-,-,0", "n.a.,n.a.,1", "-,-,-", "#REF!,#DIV/0!,#REF!"])
def test_malformed_first_row_is_reported(lines_above, line):
    message = read_error([*lines_above, line, line, *CODED_LINES])
    assert f"line {len(lines_above) + 1}, column 1" in message


@pytest.mark.parametrize("lines_above", [["height mass kind"], []])
def test_malformed_first_row_starting_with_hash_is_reported(lines_above):
    message = read_error([*lines_above, "#REF! - 0", *convert_to_spaces(CODED_LINES)])
    assert f"line {len(lines_above) + 1}, column 1" in message


@pytest.mark.parametrize("labels", [["fig", "yam"], [0, 1]])
def test_malformed_first_row_of_sorted_table_is_reported(labels):
    lines = join_columns(FEATURE_LINES, [labels[0]] * 4 + [labels[1]] * 10)
    assert "line 1, column 1" in read_error([f"n.a.,n.a.,{labels[0]}", *lines])


@pytest.mark.parametrize("line", ["n.a.,0", "-,0", "#DIV/0!,0"])
def test_malformed_first_row_is_not_numbered_header(line):
    lines = join_columns([mass for _, mass in ROWS], CODES)
    assert "line 1, column 1" in read_error([line, *lines])


def test_ambiguous_first_row_with_unique_label():
    lines = ["400,450,kind", *NAMED_LINES]
    assert "--no-header" in read_error(lines)
    suggestion, dataset = apply_suggestion(lines)
    assert suggestion == "--header"
    assert_dataset(dataset)
    assert read_table(lines, header=False).labels == ["kind", *NAMES]


def test_first_label_recurring_below_sample_is_data():
    lines = ["1,2,oak", *NAMED_LINES * 4, "3,4,oak"]
    assert read_table(lines).labels == ["oak", *NAMES * 4, "oak"]


def test_header_option_selects_line_below_padded_title():
    assert_dataset(read_table(["Trees,,", "400,450,kind", *NAMED_LINES], header=True))


def test_numbered_header_above_decimals():
    rows = [[mass, mass + 0.25] for _, mass in ROWS]
    assert_dataset(read_table(["0,1,2", *join_columns(*zip(*rows), CODES)]), CODES, rows)


def test_numbered_header_with_label_name():
    assert_dataset(read_table(["0,1,target", *CODED_LINES]), CODES)


def test_numbered_first_row_above_integers_is_ambiguous():
    assert "a header or data" in read_error(["0,1,2", *["5,6,1", "7,9,2"] * 4])


def test_numbered_first_row_with_known_label_is_data():
    lines = ["0,1,fig", *["0.5,1.5,fig", "2.5,3.25,yam", "1.5,0.5,fig"] * 3]
    assert read_table(lines).features[0].tolist() == [0, 1]


@pytest.mark.parametrize(
    "comments",
    [
        ["# label,0,1"],
        ["# label, a, b"],
        ["#label,a,b"],
        ['# "label","a","b"'],
        ["# class,a b,c", "# saved today"],
        ["Trees,,", "# label,a,b"],
    ],
)
@pytest.mark.parametrize("header", [None, True])
def test_comment_is_header(comments, header):
    assert read_table(comments + CODE_FIRST_LINES, header=header).labels == CODES


def test_comment_header_above_units():
    assert "line 2, column 2" in read_error(["# label,a,b", "code,cm,kg", *CODE_FIRST_LINES])


@pytest.mark.parametrize(
    "lines",
    [
        ["# label comes last", *convert_to_spaces(CODED_LINES)],
        ["#class is last", *convert_to_spaces(CODED_LINES)],
        ["# label, as ever, comes last", *CODED_LINES],
        ["# label comes last", *CODED_LINES],
    ],
)
def test_ambiguous_comment_does_not_select_labels(lines):
    suggestion, dataset = apply_suggestion(lines)
    assert suggestion == "--no-header"
    assert_dataset(dataset, CODES)
    assert_dataset(read_table(lines, label_column="3"), CODES)


def test_ambiguous_comment_is_header_by_option():
    lines = ["# label height mass", *convert_to_spaces(NAME_FIRST_LINES)]
    suggestion, dataset = apply_suggestion(lines)
    assert suggestion == "--header"
    assert_dataset(dataset)
    assert_dataset(read_table(lines, label_column="label"))


@pytest.mark.parametrize(
    ("name", "step", "role"), [("id", 7, "is an ID"), ("year", 1, "is a feature")]
)
def test_ambiguous_comment_does_not_select_features(name, step, role):
    lines = convert_to_spaces(join_columns(range(2000, 2100, step), NAMED_LINES))
    assert f"column 1 {role}" in read_error([f"# {name} a b kind", *lines])


def test_ambiguous_comment_without_effect_is_ignored():
    dataset = read_table(["# some old trees", *convert_to_spaces(NAMED_LINES)])
    assert dataset.feature_names == ["", ""]


@pytest.mark.parametrize("header", [None, True])
def test_short_header_above_repeated_names(header):
    suggestion, dataset = apply_suggestion(["height,mass", *NAME_FIRST_LINES], header=header)
    assert suggestion.startswith("--label 1")
    assert_dataset(dataset)


def test_short_header_with_label_name():
    lines = ["height,mass,class", *join_columns(["a", "b", "c"] * 5, NAMED_LINES)]
    suggestion, dataset = apply_suggestion(lines)
    assert suggestion == "--drop 1"
    assert_dataset(dataset)


def test_short_header_above_repeated_numbers():
    lines = ["height,mass", *join_columns(CODES, FEATURE_LINES)]
    assert "use --label 1" in read_error(lines)
    assert_dataset(read_table(lines, label_column="1"), CODES)


def test_short_header_above_decimal_commas():
    assert "one field short" in read_error(["a", *(f"{i}7,5" for i in range(14))], CODES)


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ([HEADER], [HEADER], "line 9: the header is repeated. Delete it"),
        ([HEADER], ['\ufeff"Height","Mass","Kind"'], "line 9: the header is repeated"),
        (["North,,", HEADER], ["", "South,,", HEADER], "line 12: the header is repeated"),
        (["North", HEADER], ["South, east", "", HEADER], "line 12: the header is repeated"),
        ([HEADER], ["mass,height,kind"], "Its columns are in a different order"),
        (["400,450,class"], ["400,450,class"], "line 9: the header is repeated"),
        (["0,1,2"], ["0,1,2"], "line 9: the header is repeated"),
        (["North", HEADER], ["South site"], "If 'South site' is a title, delete it"),
        (["North,,", HEADER], ["South site,,"], "'South site' is not a number"),
    ],
)
@pytest.mark.parametrize("lines", [NAMED_LINES, CODED_LINES], ids=["names", "codes"])
def test_second_header_or_title_is_rejected(first, second, message, lines):
    assert message in read_error([*first, *lines[:7], *second, *lines[7:]])


def test_row_equal_to_numbered_header_is_data():
    dataset = read_table(["0,1,2", "0,1,2", "5,7,1", "0,1,2", "6,8,1"], header=True)
    assert_dataset(dataset, [2, 1, 2, 1], [[0, 1], [5, 7], [0, 1], [6, 8]])


TWO_FILE_HEADERS = {
    "table only": (["a,b"], []),
    "dates": (["2026-01,2026-02"], []),
    "labels only": ([], ["label"]),
    "titles": (["Trees; all, Oslo, 2026", "", "a,b"], ["Trees, 2026", "label"]),
    "unknown names": ([], ["Trees, by kind", "", "species"]),
    "pandas table": (["0,1"], []),
    "pandas table and named labels": (["0,1"], ["species"]),
    "pandas both": (["0,1"], ["0"]),
}


@pytest.mark.parametrize("name", TWO_FILE_HEADERS)
@pytest.mark.parametrize("labels", [NAMES, CODES], ids=["names", "codes"])
def test_two_files_with_headers(name, labels):
    table_header, labels_header = TWO_FILE_HEADERS[name]
    dataset = read_table(table_header + FEATURE_LINES, labels_header + labels)
    assert_dataset(dataset, labels)
    assert any("read as a header" in note for note in dataset.notes)


def test_two_files_with_ambiguous_pandas_headers():
    suggestion, dataset = apply_suggestion(["0,1,2", "3,4,5", "6,7,9"], [0, 1, 0])
    assert suggestion == "--header"
    assert_dataset(dataset, [1, 0], [[3, 4, 5], [6, 7, 9]])


def test_labels_header_does_not_hide_missing_label():
    message = read_error(FEATURE_LINES, replace_line(NAMES, 1, "species"))
    assert "y.csv, line 1: 'species' occurs only here" in message


def test_unique_first_label_does_not_make_zero_a_header():
    labels = ["oak", "elm", *NAMES]
    assert read_table([0, *range(20, 50, 2)], labels).labels == labels


def test_unique_word_in_suggested_label_column():
    lines = ["oak,2.5,1", *join_columns(NAMES, [mass for _, mass in ROWS], [0, 1, 2] * 5)]
    suggestion, dataset = apply_suggestion(lines)
    assert suggestion == "--label 1 --no-header"
    assert dataset.labels == ["oak", *NAMES]
