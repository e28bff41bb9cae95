"""`nbkit homework`. The table formats are tested in tests/tabular."""

import os
import random
import re
import shlex
import statistics
from pathlib import Path

import pytest

from tests.support.oracle import compute_exact_labels

pytest.importorskip("numpy")

RNG = random.Random(4)
LABELS = [1 + index % 3 for index in range(21)]
ROWS = [[round(RNG.gauss(label, 1.5), 2) for _ in range(4)] for label in LABELS]


def write_tables(rows=ROWS, labels=LABELS):
    """Write x.csv and y.csv, and return the arguments that evaluate them."""
    Path("x.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    Path("y.csv").write_text("".join(f"{label}\n" for label in labels))
    return "homework", "x.csv", "y.csv"


def generate_rows(feature_count):
    rng = random.Random(0)
    return [[rng.randrange(256) for _ in range(feature_count)] for _ in LABELS]


def parse_section(stdout, title):
    """Return the fields of each row of the table under `title`."""
    lines = stdout.split(title)[1].split("\n\n")[0].splitlines()[1:]
    return [re.split(" {2,}", line.strip()) for line in lines if line.startswith(" ")]


def parse_matrix(stdout, part):
    return [list(map(int, row[1:])) for row in parse_section(stdout, f"{part} confusion")[1:]]


def test_homework_prints_parameters(run_cli):
    result = run_cli(*write_tables())
    assert result.exit_code == 0
    assert result.stdout.startswith("21 rows of 4 features: 18 train, 3 test\n")
    columns = list(zip(*ROWS[:18:3]))
    for title, statistic in (("Means", statistics.mean), ("Standard", statistics.pstdev)):
        expected = [f"{statistic(column):.8f}" for column in columns]
        assert parse_section(result.stdout, title)[0] == ["1", *expected]
    assert parse_section(result.stdout, "Priors") == [[label, "0.33333333"] for label in "123"]


@pytest.mark.parametrize(("part", "rows"), [("Training", slice(18)), ("Test", slice(18, None))])
def test_homework_prints_matrix_with_test_only_label(run_cli, part, rows):
    y_true = [*LABELS[:20], 9]
    stdout = run_cli(*write_tables(labels=y_true), "--train", 18).stdout
    pairs = list(zip(compute_exact_labels(ROWS[:18], LABELS[:18], ROWS), y_true))[rows]
    expected = [[pairs.count((row, column)) for column in (1, 2, 3, 9)] for row in (1, 2, 3, 9)]
    assert parse_matrix(stdout, part) == expected
    expected_accuracy = statistics.mean(predicted == true for predicted, true in pairs)
    assert f"{part} accuracy: {expected_accuracy:.2%}" in stdout


@pytest.mark.parametrize(("feature_count", "options"), [(6, []), (7, ["--full"])])
def test_homework_prints_every_feature(run_cli, feature_count, options):
    stdout = run_cli(*write_tables(generate_rows(feature_count)), *options).stdout
    assert len(list(map(float, parse_section(stdout, "Means")[0][1:]))) == feature_count


def test_homework_abbreviates_long_rows_and_column_names(run_cli):
    stdout = run_cli(*write_tables([list("abcdefg"), *generate_rows(7)])).stdout
    header, first_row, *_ = parse_section(stdout, "Means")
    assert header == ["a", "b", "c", "...", "e", "f", "g"]
    assert first_row[4] == "..."


@pytest.mark.parametrize(
    ("options", "is_stratified", "test_counts"),
    [([], True, [1, 1, 1]), (["--train", 18], False, [0, 0, 3])],
)
def test_homework_stratifies_sorted_file_by_default(run_cli, options, is_stratified, test_counts):
    result = run_cli(*write_tables(labels=sorted(LABELS)), *options)
    assert ("6/7 of each class" in result.stderr) == is_stratified
    assert list(map(sum, zip(*parse_matrix(result.stdout, "Test")))) == test_counts


@pytest.mark.parametrize("train_size", [0, -1, 21])
def test_homework_rejects_train_size_out_of_range(run_cli_expecting_error, train_size):
    message = run_cli_expecting_error(*write_tables(), "--train", train_size)
    assert f"(--train) is {train_size}; it must be at least 1 and less than" in message


def test_homework_rejects_overflowing_feature(run_cli_expecting_error):
    message = run_cli_expecting_error(*write_tables([*ROWS[:2], [1e200, 2, 3, 4], *ROWS[3:]]))
    assert message.startswith("nbkit: x.csv: ")


def test_homework_escapes_control_characters_in_class_names(run_cli):
    stdout = run_cli(*write_tables(), "--class-names", "\x1b[2J,[bold],c").stdout
    assert [row[0] for row in parse_section(stdout, "Priors")] == ["\\x1b[2J", "[bold]", "c"]


def test_class_names_follow_numeric_order_of_labels(run_cli):
    arguments = write_tables(labels=[10, 9, 100] * 7)
    stdout = run_cli(*arguments, "--class-names", "nine, red ten ,hundred").stdout
    names = ["nine", "red ten", "hundred"]
    for title in ("Means", "Standard", "Priors"):
        assert [row[0] for row in parse_section(stdout, title)] == names
    header, *rows = parse_section(stdout, "Test confusion")
    assert header[1:] == names
    assert [row[0] for row in rows] == names
    assert parse_matrix(stdout, "Training") == parse_matrix(run_cli(*arguments).stdout, "Training")


def test_class_names_include_test_only_label(run_cli):
    arguments = write_tables(labels=[*LABELS[:20], 0])
    stdout = run_cli(*arguments, "--train", 18, "--class-names", "zero,a,b,c").stdout
    assert [row[0] for row in parse_section(stdout, "Priors")] == ["a", "b", "c"]
    assert parse_section(stdout, "Test confusion")[0][1:] == ["zero", "a", "b", "c"]


@pytest.mark.parametrize(
    ("class_names", "message"),
    [
        ("a,b", "has 2 names; expected 3, separated by commas, for the labels in this order: 1, 2"),
        ("a,b,c,d", "has 4 names; expected 3"),
        ("", "expected 3"),
        ("a,b, a", "duplicate name, 'a'"),
        ("a,,c", "empty or duplicate name, ''"),
    ],
)
def test_class_names_rejects_invalid_list(run_cli_expecting_error, class_names, message):
    assert message in run_cli_expecting_error(*write_tables(), "--class-names", class_names)


@pytest.mark.parametrize("class_names", ["red elm,b,c", "-1,0,+1", "-a,b,c"])
def test_suggested_command_keeps_options(run_cli, run_cli_expecting_error, class_names):
    arguments = write_tables([*ROWS[:6], [1, "", 3, 4], *ROWS[7:]])
    message = run_cli_expecting_error(*arguments, "--train=15", f"--class-names={class_names}")
    stdout = run_cli(*shlex.split(message.splitlines()[-1])[1:]).stdout
    assert "15 train" in stdout
    assert [row[0] for row in parse_section(stdout, "Priors")] == class_names.split(",")


def test_suggested_command_keeps_plot_and_full(run_cli_expecting_error):
    pytest.importorskip("matplotlib")
    arguments = write_tables([*ROWS[:6], [1, "", 3, 4], *ROWS[7:]])
    message = run_cli_expecting_error(*arguments, "--plot", "out", "--full")
    assert message.endswith(" --plot out --full\n")


@pytest.mark.slow
def test_homework_plot_preserves_existing_file(run_cli):
    pytest.importorskip("matplotlib")
    os.mkdir("out")
    Path("out/means.png").write_text("original")
    assert run_cli(*write_tables(generate_rows(9)), "--plot", "out").exit_code == 0
    new_names = {f"{stem}-2.png" for stem in ("confusion", "deviations", "means", "samples")}
    assert set(os.listdir("out")) == {"means.png", *new_names}
    assert Path("out/means.png").read_text() == "original"


@pytest.mark.parametrize(
    ("feature_count", "stems"),
    [
        (4, ["curves", "confusion"]),
        (9, ["samples", "means", "deviations", "confusion"]),
        (30, ["confusion"]),
    ],
)
@pytest.mark.slow
def test_homework_plot_shows_class_names_in_every_figure(
    run_cli, monkeypatch, feature_count, stems
):
    text_module = pytest.importorskip("matplotlib.text")
    figures = {}
    monkeypatch.setattr(
        "nbkit.plots.homework.save_figure", lambda figure, path: figures.update({path.stem: figure})
    )
    arguments = write_tables(generate_rows(feature_count))
    assert run_cli(*arguments, "--class-names", "Coat,$x$,Bag", "--plot", "out").exit_code == 0
    assert list(figures) == stems
    for figure in figures.values():
        texts = {
            text.get_text().removeprefix("class ") for text in figure.findobj(text_module.Text)
        }
        assert texts >= {"Coat", "$x$", "Bag"}


def test_homework_plot_rejects_too_many_classes(run_cli_expecting_error):
    pytest.importorskip("matplotlib")
    arguments = write_tables(ROWS * 7, list(range(21)) * 7)
    assert "21 classes are too many" in run_cli_expecting_error(*arguments, "--plot", "out")
