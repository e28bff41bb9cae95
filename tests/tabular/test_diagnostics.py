"""Error messages, and the options that they suggest."""

import shlex
from pathlib import Path

import pytest

pytest.importorskip("numpy")

from nbkit.errors import InputError
from nbkit.tabular.options import ReadOptions
from tests.tabular.tables import (
    CODES,
    FEATURE_LINES,
    HEADER,
    NAMED_LINES,
    NAMES,
    ROW_NUMBERS,
    ROWS,
    TABLE_PATH,
    apply_suggestion,
    assert_dataset,
    join_columns,
    load_files,
    read_error,
    read_table,
    replace_line,
    write_table,
)

VISIT_LINES = join_columns(NAMES, [mass for _, mass in ROWS], [0, 1, 2] * 5)
SERIAL_LINES = join_columns([f"no {number}" for number in ROW_NUMBERS], NAMED_LINES)


def build_passenger_lines():
    """Return a table like the Titanic data set, with an ID, text and missing values."""
    lines = ["PassengerId,Survived,Full name,Age,Ticket,Cabin,Fare"]
    for i in range(60):
        age = "" if i % 10 == 3 else 20 + i % 13
        ticket = "PC 17" if i > 40 or i % 4 == 0 else 100 + i % 7
        cabin = "C8" if i % 9 == 0 else ""
        lines.append(f'{i},{i % 2},"Doe, Mr. {i}",{age},{ticket},{cabin},{i * 1.25}')
    return lines


@pytest.mark.parametrize("name", ["Full name", "Age", "Ticket", "Cabin", "Fare"])
def test_error_names_every_unusable_column(name):
    assert repr(name) in read_error(build_passenger_lines())


def test_suggested_command_runs(run_cli, run_cli_expecting_error):
    pytest.importorskip("rich")
    write_table(build_passenger_lines())
    message = run_cli_expecting_error("homework", TABLE_PATH)
    result = run_cli(*shlex.split(message.splitlines()[-1])[1:])
    assert result.exit_code == 0
    assert result.stdout.startswith("54 rows of 2 features")


def test_table_with_several_problems_is_parsed_once():
    byte_counts = []
    with pytest.raises(InputError):
        load_files(write_table(build_passenger_lines()), byte_counts.append)
    assert sum(byte_counts) == len(TABLE_PATH.read_text())


@pytest.mark.parametrize(
    ("line_number", "line", "message"),
    [
        (1, "1,x,3,4", "line 1, column 2: 'x' is not a number"),
        (9, "#DIV/0!,2,3,4", "line 9, column 1: '#DIV/0!' is not a number"),
        (9, "1,2,3,inf", "line 9, column 4: 'inf' is not a finite number"),
        (9, '1,2,3,"4,5"', "'4,5' does not have the decimal separator '.'"),
        (1, "1,2,3", "line 1: expected 4 field(s), found 3"),
        (14, "1,2,3,4,5", "line 14: expected 4 field(s), found 5"),
    ],
)
def test_error_names_location(line_number, line, message):
    lines = replace_line(join_columns(FEATURE_LINES, FEATURE_LINES), line_number, line)
    assert message in read_error(lines, CODES)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["kind,mass,visits", *VISIT_LINES], "--label kind"),
        (VISIT_LINES, "--label 1"),
        ([",mass,visits", *VISIT_LINES], "--label 1"),
        (
            ["who,kind,mass,visits", *(f"Ann {i},{VISIT_LINES[i]}" for i in ROW_NUMBERS)],
            "--label kind --drop who",
        ),
        (
            ["ripe,kind,mass", *(f"{i // 7},{NAMES[i]},{ROWS[i][1]}" for i in ROW_NUMBERS)],
            "--label kind",
        ),
        (["ripe,a,b", *join_columns(CODES, FEATURE_LINES)], "--label ripe"),
        (
            ["site," + HEADER, *join_columns("NNNNNNNSSSSSSS", NAMED_LINES)],
            "--label kind --drop site",
        ),
    ],
)
def test_suggested_label_column(lines, expected):
    suggestion, dataset = apply_suggestion(lines)
    assert suggestion == expected
    assert dataset.features.shape == (14, 2)


def test_suggestion_keeps_column_named_class():
    assert apply_suggestion(["kind,mass,class", *VISIT_LINES])[0] == "--drop kind"


def test_suggestion_covers_former_label_column():
    lines = ["kind,mass,visits", *replace_line(VISIT_LINES, 3, "fig,1.5,")]
    assert apply_suggestion(lines)[0] == "--label kind --skip-incomplete"


@pytest.mark.parametrize("name", ["Full name", "cost ($)", "$x", "@a", "a;b", "-x", "it's", "é"])
def test_suggestion_uses_number_for_name_that_needs_quoting(name):
    lines = [f"{name},height,mass,class", *SERIAL_LINES]
    assert apply_suggestion(lines)[0] == "--drop 1"
    suggestion, _ = apply_suggestion([*lines, "a,,,"], dropped_columns=(name,))
    assert suggestion == "--drop 1 --skip-incomplete"


def test_suggestion_avoids_number_that_is_column_name():
    suggestion, dataset = apply_suggestion(["Full name,0,1,class", *SERIAL_LINES])
    assert suggestion == "--drop 01"
    assert_dataset(dataset)


def test_build_arguments_protects_path_starting_with_dash():
    assert ReadOptions(Path("-x.csv")).build_arguments() == ["./-x.csv"]


@pytest.mark.parametrize("integer_row_count", [0, 60])
def test_ambiguous_thousands_separator(integer_row_count):
    lines = [
        "mass;kind",
        *["7;fig", "9;yam"] * integer_row_count,
        "844;fig",
        "910;fig",
        "1.797;yam",
    ]
    assert "1.797 can have a decimal separator or a thousands separator" in read_error(lines)
    assert read_table(lines, decimal="comma").features[-1, 0] == 1797
    assert read_table(lines, decimal="point").features[-1, 0] == 1.797
    assert read_table([*lines, "2.5;yam"]).features[-2, 0] == 1.797


@pytest.mark.parametrize("lines", [["1,234\t5", "6\t7"], ["1.234;5,5", "6;7"]])
def test_ambiguous_thousands_separator_location(lines):
    assert "line 1, column 1: 1" in read_error(lines, [1, 2])


@pytest.mark.parametrize(("field", "decimal"), [("1,234.5", "point"), ("1.234,5", "comma")])
def test_thousands_separator_suggests_decimal(field, decimal):
    lines = ["mass;class", f"{field};fig", *(f"{ROWS[i][0]};{NAMES[i]}" for i in ROW_NUMBERS)]
    suggestion, dataset = apply_suggestion(lines)
    assert suggestion == f"--decimal {decimal}"
    assert dataset.features[0, 0] == 1234.5
