"""Delimiters, quotes, comments, encodings and size limits."""

import os
import re

import pytest

pytest.importorskip("numpy")

from nbkit.errors import InputError
from nbkit.tabular import dialect
from nbkit.tabular.options import ReadOptions
from tests.tabular.tables import (
    CODED_LINES,
    CODES,
    DATA_DIRECTORY,
    FEATURE_LINES,
    HEADER,
    NAMED_LINES,
    NAMES,
    ROWS,
    TABLE_PATH,
    apply_suggestion,
    assert_dataset,
    join_columns,
    load_files,
    read_error,
    read_table,
    replace_line,
    replace_text,
)

SEMICOLON_LINES = replace_text(FEATURE_LINES, ",", ";")
TAB_LINES = replace_text(FEATURE_LINES, ",", "\t")


def replace_pattern(lines, pattern, replacement):
    return [re.sub(pattern, replacement, str(line)) for line in lines]


DIALECTS = {
    "semicolons": (SEMICOLON_LINES, CODES),
    "decimal commas": (replace_text(SEMICOLON_LINES, ".", ","), replace_pattern(CODES, "$", ";")),
    "tabs": (TAB_LINES, CODES),
    "tabs and decimal commas": (replace_text(TAB_LINES, ".", ","), CODES),
    "aligned tabs": (replace_line(TAB_LINES, 1, "150\t\t1.5"), CODES),
    "bars": (replace_text(FEATURE_LINES, ",", " | "), CODES),
    "spaces": (replace_text(FEATURE_LINES, ",", "  "), replace_pattern(CODES, "$", ".000e+00")),
    "spaces after commas": (
        replace_text(FEATURE_LINES, ",", ", "),
        replace_pattern(CODES, "$", " "),
    ),
    "quotes": (replace_pattern(FEATURE_LINES, "[^,]+", r'"\g<0>"'), [f'"{c}"' for c in CODES]),
    "spaces around quotes": (replace_pattern(FEATURE_LINES, "[^,]+", r' "\g<0>" '), CODES),
    "quoted decimal commas": (replace_pattern(FEATURE_LINES, r"(\d+)\.(\d+)", r'"\1,\2"'), CODES),
    "CRLF": (replace_pattern(FEATURE_LINES, "$", "\r"), replace_pattern(CODES, "$", "\r")),
    "empty rows": (["", *replace_pattern(FEATURE_LINES, "$", '\n,\n \n"",""')], ["", *CODES, ""]),
    "trailing delimiters": (replace_pattern(FEATURE_LINES, "$", ","), CODES),
    "row terminators": (replace_pattern(FEATURE_LINES, "$", ";"), CODES),
    "comments": (["# Created by Octave"] * 60 + FEATURE_LINES + ['# "end'], ["# y", *CODES]),
}


@pytest.mark.parametrize("name", DIALECTS)
@pytest.mark.parametrize("fields_per_chunk", [5, 10_000])
def test_dialect_is_inferred(monkeypatch, name, fields_per_chunk):
    monkeypatch.setattr("nbkit.tabular.parser.FIELDS_PER_CHUNK", fields_per_chunk)
    assert_dataset(read_table(*DIALECTS[name]), CODES)


@pytest.mark.parametrize("delimiter", ["\t", ";", "|", " "])
@pytest.mark.parametrize("has_header", [True, False])
def test_delimiter_with_decimal_commas_beside_text(delimiter, has_header):
    masses = [mass for _, mass in ROWS]
    sites = ["north"] * 7 + ["south"] * 7
    lines = join_columns(replace_text(masses, ".", ","), sites, NAMES, delimiter=delimiter)
    header = [delimiter.join(["mass", "site", "kind"])] * has_header
    dataset = read_table(header + lines, dropped_columns=("2",))
    assert_dataset(dataset, rows=[[mass] for mass in masses])


@pytest.mark.parametrize(
    ("delimiter", "label"),
    [
        (delimiter, label)
        for delimiter in ",;\t|"
        for label in ["fig|", "fig;", "fig,", "|fig", "a|1", "a;b", "a,1", "a, b", "class 1"]
        if delimiter not in label
    ],
)
def test_label_contains_other_delimiter(delimiter, label):
    labels = [label] * 42 + ["fig"] * 14
    lines = join_columns(*zip(*ROWS * 4), labels, delimiter=delimiter)
    assert_dataset(read_table(lines), labels, ROWS * 4)


@pytest.mark.parametrize(
    "labels", [["x|", "x"], ["x;", "x"], ["a|b", "a|c"], ["class 1", "class 2"]]
)
def test_labels_file_label_contains_delimiter(labels):
    assert_dataset(read_table(FEATURE_LINES, labels * 7), labels * 7)


def test_mixed_whitespace_with_quoted_labels():
    lines = [f'{height}   {mass}\t"red {name}"' for (height, mass), name in zip(ROWS, NAMES)]
    assert_dataset(read_table(lines), ["red fig", "red yam"] * 7)


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize(
    "note", ['5" pipe', 'a|"b', 'said "hi', '"Big" Joe', '"a\n# ""b""\n"', '"\nb"']
)
def test_quote_in_field(delimiter, note):
    lines = replace_text(
        ["note," + HEADER, *join_columns(["ok"] * 14, NAMED_LINES)], ",", delimiter
    )
    lines[3] = lines[3].replace("ok", note)
    assert_dataset(read_table(lines, dropped_columns=("note",)))


@pytest.mark.parametrize("later_line", ["1,2,fig", '1,"2,fig'])
def test_quote_not_closed(later_line):
    lines = replace_line(replace_line(NAMED_LINES, 3, '1,"2,fig'), 9, later_line)
    assert "line 3: a quoted field starts here and is not closed" in read_error(lines)


def test_row_starting_with_hash_is_not_comment():
    lines = ["# saved today", "label,a,b", *join_columns(["#0", "#1"] * 7, FEATURE_LINES), "#end"]
    dataset = read_table(lines)
    assert_dataset(dataset, ["#0", "#1"] * 7)
    assert "my table.csv: 2 comment line(s) ignored" in dataset.notes


@pytest.mark.parametrize(
    ("codec", "encoding"),
    [
        ("utf-8", None),
        ("utf-8-sig", None),
        ("utf-8-sig", "utf-8"),
        ("utf-16", None),
        ("cp1251", "cp1251"),
    ],
)
def test_encoding_applies_to_both_files(codec, encoding):
    labels = ["клён", "дуб"] * 7
    table, labels_file = ("\r\n".join(lines).encode(codec) for lines in (FEATURE_LINES, labels))
    assert_dataset(read_table(table, labels_file, encoding=encoding), labels)


@pytest.mark.parametrize("ascii_repeats", [0, 100])
def test_encoding_is_not_guessed(ascii_repeats):
    content = "\n".join([*NAMED_LINES * ascii_repeats, "1,2,érable"]).encode("cp1252")
    assert "--encoding cp1252" in read_error(content)


def test_encoding_is_kept_in_suggestion():
    content = "\n".join([*CODED_LINES, "é,2,0"]).encode("cp1252")
    suggestion, _ = apply_suggestion(content, encoding="cp1252")
    assert suggestion == "--label 3 --encoding cp1252 --skip-incomplete"


def test_sample_gbk():
    options = ReadOptions(DATA_DIRECTORY / "gbk.csv")
    with pytest.raises(InputError, match="--encoding"):
        load_files(options)
    assert set(load_files(options._replace(encoding="gbk")).labels) == {"橙子", "苹果"}


def test_sample_label_pipe():
    assert set(load_files(ReadOptions(DATA_DIRECTORY / "label_pipe.csv")).labels) == {"x", "x|"}


def test_sample_tsv_quote():
    options = ReadOptions(DATA_DIRECTORY / "tsv_quote.tsv", dropped_columns=("note",))
    assert load_files(options).features[50].tolist() == [1.68, 0.85]


def test_sample_decimal_comma_with_text():
    options = ReadOptions(DATA_DIRECTORY / "decimal_comma_with_text.txt", dropped_columns=("2",))
    assert load_files(options).features[:2].tolist() == [[12.1], [15.3]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        pytest.param(b"", "the file is empty", id="empty"),
        pytest.param(b"PK\3\4\0\0\x81", "the file is not utf-8 text", id="binary"),
        pytest.param(b"7" * 5_000_000, "a line may be at most 4 MiB", id="long line"),
        pytest.param(b"1," * 100_000 + b"1", "at most 100,000 columns", id="wide"),
    ],
)
def test_file_is_not_table(content, message):
    assert message in read_error(content)


def test_file_size_limit(monkeypatch):
    monkeypatch.setattr(dialect, "MAX_FILE_SIZE", 10)
    assert "a file may be at most" in read_error(NAMED_LINES)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_file_is_pipe():
    os.mkfifo(TABLE_PATH)
    with pytest.raises(InputError, match="not a pipe"):
        load_files(ReadOptions(TABLE_PATH))


def test_delimiter_with_more_numbers_at_decimal_commas():
    lines = [f"{mass};{name};{height} kg/{mass}" for (height, mass), name in zip(ROWS, NAMES)]
    dataset = read_table(replace_text(lines, ".", ","), dropped_columns=("3",))
    assert_dataset(dataset, rows=[[mass] for _, mass in ROWS])


@pytest.mark.parametrize("terminator", [";", "|"])
def test_terminator_is_not_part_of_label(terminator):
    assert_dataset(read_table([line + terminator for line in [HEADER, *NAMED_LINES]]))
