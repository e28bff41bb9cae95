"""`nbkit run`."""

import math
import re
import shlex
from pathlib import Path

import pytest

from nbkit.cases.loader import read_case_file
from nbkit.cli.rendering.comparison import render_comparison
from nbkit.grading.report import Finding, RunComparison, Step, ValueComparison
from nbkit.paths import OFFICIAL_EXAMPLE_PATH
from nbkit.practice import history
from nbkit.practice.workspace import ATTEMPT_PATH
from nbkit.reference.source import build_reference_source
from tests.support.attempt_builder import (
    NUMPY_DENSITY,
    NUMPY_LOG_DENSITY,
    NUMPY_STEP_BODIES,
    build_attempt,
    convert_to_free_form,
    fill_skeleton,
)
from tests.support.corpus import load_attempts, read_attempt
from tests.support.oracle import compute_exact_scores

CASE = "x_train = [[0], [2], [8], [9]], y_train = [3, 3, 5, 5], x_test = [[1], [9]]"


@pytest.fixture
def run_source(run_cli, in_process):
    """Return a function that runs a source. Consecutive spaces in its output are collapsed."""

    def run_attempt(source, *options):
        ATTEMPT_PATH.write_text(source)
        result = run_cli("run", *options)
        assert result.stderr == ""
        return result._replace(stdout=re.sub(" +", " ", result.stdout))

    return run_attempt


def find_rows(stdout, row_name):
    """Return the text of the values in each table row named `row_name`."""
    return re.findall(rf"(?m)^ (?:.* )?{row_name} (.*?)(?: <- first difference)?$", stdout)


def render_values(actual, expected, difference_index):
    """Return the table for one comparison that differs, with consecutive spaces collapsed."""
    item = ValueComparison("priors", actual, expected, True, difference_index)
    lines = render_comparison(ATTEMPT_PATH, "", RunComparison({Step.PRIORS: [item]}))
    return re.sub(" +", " ", "\n".join(lines))


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[] if name in ("numpy", "large_epsilon") else pytest.mark.slow)
        for name in load_attempts("correct")
    ],
)
def test_run_correct_attempt_shows_identical_rows(run_source, name):
    result = run_source(read_attempt(f"correct/{name}"))
    assert result.exit_code == 0
    assert "first difference" not in result.stdout
    assert find_rows(result.stdout, "expected")[-1] == "[1, 0, 1]"
    assert find_rows(result.stdout, "actual") == find_rows(result.stdout, "expected")


def test_run_rounds_accepted_value_in_both_rows(run_source):
    # The variance is 1.341875, which the epsilon moves across a rounding boundary.
    assert "variance, class 1 actual 1.3419 0.541875" in run_source(build_attempt("numpy")).stdout


def test_render_comparison_adds_digits_to_distinguish_values():
    table = render_values([0.5, 1000000.25], [0.5, 1000000.75], 1)
    assert find_rows(table, "actual") == ["0.5 1000000"]
    assert find_rows(table, "expected") == ["0.5 1000001"]


def test_render_comparison_includes_late_difference():
    table = render_values([0.0] * 20, [0.0] * 10 + [1.0] * 10, 10)
    assert find_rows(table, "expected") == ["0 0 0 0 0 0 ... 1 ..."]


def test_render_comparison_shows_output_before_timeout():
    error = Finding("timeout", lines=(1,), explanation=("Is the loop infinite?",))
    comparison = RunComparison({}, captured_output="class 0\n", errors=(error,))
    assert list(render_comparison(ATTEMPT_PATH, "while True:", comparison)) == [
        "Captured output",
        "  class 0",
        "",
        "Error: timeout",
        "  attempt.py:1: while True:",
        "  Is the loop infinite?",
        "",
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("replacements", "expected_exit_code", "expected_row"),
    [
        ([".var(", ".std(", "/ (2 * v)", "/ v"], 0, "variance, class 0 actual 1.5107"),
        (["/ len(y_train)", ""], 0, "priors actual 6 4 4"),
        (
            [NUMPY_LOG_DENSITY, NUMPY_DENSITY, "/ (2 * v)", "/ v"],
            1,
            " density, row 0, class 0 actual",
        ),
        (["argmax", "argmin"], 1, "actual [0, 1, 0]"),
    ],
)
def test_run_marks_first_difference(run_source, replacements, expected_exit_code, expected_row):
    result = run_source(build_attempt("numpy", *replacements))
    (marked_row,) = [line for line in result.stdout.splitlines() if "first difference" in line]
    assert expected_row in marked_row
    assert result.exit_code == expected_exit_code
    assert "expected 2.28222 0.185556 1.02472 2.03333" in result.stdout


def test_run_incomplete_attempt_shows_implemented_steps(run_source):
    bodies = [NUMPY_STEP_BODIES[0] + "print('classes', self.classes)", "", "", ""]
    result = run_source(fill_skeleton(bodies, numpy=True))
    assert result.exit_code == 1
    assert result.stdout.count(": unimplemented") == 3
    assert "classes [0 1 2]" in result.stdout
    assert "mean, class 1 actual -0.625 1.825 1.9 -0.25" in result.stdout


@pytest.mark.parametrize("step", [1, 2, 3, 4])
def test_run_one_step_drill_shows_predictions_only_for_step_4(run_cli, run_source, step):
    run_cli("drill", "--step", step)
    body = NUMPY_STEP_BODIES[step - 1]
    result = run_source(fill_skeleton([body], skeleton=ATTEMPT_PATH.read_text()))
    assert result.exit_code == 0
    assert re.findall(r"(?m)^Step (\d)", result.stdout) == [str(step)]
    assert ("[1, 0, 1]" in result.stdout) == (step == 4)
    assert history.read_history().current.check_count == 0


@pytest.mark.slow
def test_run_one_step_drill_fails_for_wrong_step(run_cli, run_source):
    run_cli("drill", "--step", 2)
    body = NUMPY_STEP_BODIES[1].replace("/ len(y_train)", "")
    result = run_source(fill_skeleton([body], skeleton=ATTEMPT_PATH.read_text()))
    assert result.exit_code == 1
    assert result.stdout.endswith("The step is wrong.\n")


@pytest.mark.slow
def test_run_shows_output_of_infinite_loop(run_cli):
    pytest.importorskip("numpy")
    pytest.importorskip("psutil")
    result = run_cli("run", load_attempts("drills")["output_before_timeout"].path)
    output, _, error = result.stdout.partition("Error: ")
    assert result.exit_code == 1
    assert "class 0 row [" in output
    assert "while i < len(self.prior):" in error


def test_run_truncates_long_output(run_source):
    source = "def solution(a, b, c):\n    print('row\\n' * 50_000)\n    return [1, 0, 1]\n"
    result = run_source(source)
    assert result.exit_code == 0
    assert "more lines" in result.stdout
    assert "after 100,000 bytes" in result.stdout
    assert len(result.stdout.splitlines()) < 60


@pytest.mark.slow
def test_run_shows_output_warning_and_exception(run_source, small_search_budget):
    statements = "print(*range(99), sep='\\n'); np.log(-x); return undefined("
    result = run_source(convert_to_free_form(build_attempt("numpy", "return int(", statements)))
    assert result.exit_code == 1
    assert "59 more lines" in result.stdout
    assert re.search(r"attempt\.py:\d+: warning: .*invalid value", result.stdout)
    assert re.search(r"Error: NameError.*\n attempt\.py:\d+: print", result.stdout)


def test_run_compares_with_expected_labels_of_case(run_source):
    assert run_source(build_attempt("plain"), "--case", CASE).exit_code == 0
    Path("case.txt").write_text(CASE + "\nExpected Output: [5, 5]")
    result = run_source(build_attempt("plain"), "--case", "case.txt")
    assert result.exit_code == 1
    assert "expected [5, 5]" in result.stdout
    assert "reference solution predicts [3, 5]" in result.stdout


def test_run_accepts_either_label_on_tie(run_source):
    tie = "x_train = [[0], [2], [8], [10]], y_train = [3, 3, 5, 5], x_test = [[5]]"
    result = run_source("def solution(a, b, c):\n    return [5]\n", "--case", tie)
    assert result.exit_code == 0
    assert find_rows(result.stdout, "expected") == ["[5]"]
    assert "reference solution predicts [3]" in result.stdout


def test_run_rejects_invalid_case(run_cli_expecting_error):
    ATTEMPT_PATH.touch()
    assert "x_test" in run_cli_expecting_error("run", "--case", CASE.replace("[1]", "[1, 1]"))


@pytest.mark.slow
@pytest.mark.parametrize("convert", [str, convert_to_free_form])
def test_run_shows_class_scores_and_first_finding(run_source, convert):
    stdout = run_source(convert(build_attempt("plain", "(2 * v)", "v"))).stdout
    case = read_case_file(OFFICIAL_EXAMPLE_PATH)
    x = case.x_test[int(re.search(r"log score, row (\d)", stdout)[1])]
    # The exact scores omit the constant, which is log(2 pi) / 2 for each of the four features.
    scores = compute_exact_scores(case.x_train, case.y_train, x).values()
    expected = " ".join(f"{float(score) - 2 * math.log(2 * math.pi):.6g}" for score in scores)
    assert expected in find_rows(stdout, "expected")
    assert re.search(r"attempt\.py:\d+: .*\*\* 2 / v", stdout)


@pytest.mark.slow
@pytest.mark.parametrize(
    "replacements",
    [
        [" / len(y_train)", ""],
        [
            *("import math", "import math\nPAIRS = []"),
            *("in zip(x_train, y_train)", "in PAIRS"),
            *("self.classes = ", "PAIRS.extend(zip(x_train, y_train)); self.classes = "),
        ],
    ],
    ids=["wrong_step_with_correct_predictions", "leaked_state"],
)
def test_run_command_from_check_reproduces_failure(run_cli, in_process, replacements):
    ATTEMPT_PATH.write_text(build_attempt("plain", *replacements))
    _, *arguments = shlex.split(run_cli("check").stdout.splitlines()[-1])
    assert run_cli(*arguments).exit_code == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("base", "labels", "exit_code", "expected_row"),
    [
        ("int", [3, 5], 0, "[3, 5]"),
        ("int", [5, 5], 1, "[5, 5]"),
        ("str", ["3", "5"], 1, "['3', '5']"),
    ],
)
def test_run_shows_labels_of_learner_subclass(run_cli, base, labels, exit_code, expected_row):
    ATTEMPT_PATH.write_text(
        f"class Label({base}): pass\n"
        f"def solution(x_train, y_train, x_test): return list(map(Label, {labels}))\n"
    )
    result = run_cli("run", "--case", CASE)
    assert result.stderr == ""
    assert result.exit_code == exit_code
    assert find_rows(re.sub(" +", " ", result.stdout), "actual")[-1] == expected_row


@pytest.mark.slow
def test_run_shows_misshapen_step_outputs_with_learner_objects(run_cli):
    source = build_reference_source().replace("return self.prior", "return {Key(): Number(1)}")
    assert "Key()" in source
    ATTEMPT_PATH.write_text(f"class Key: pass\nclass Number(int): pass\n{source}")
    result = run_cli("run", "--case", CASE)
    assert result.stderr == ""
    assert "{<Key>: 1}" in result.stdout


def test_run_in_step_3_drill_rejects_densities_without_logs(run_cli, run_source):
    run_cli("drill", "--step", 3)
    result = run_source(read_attempt("drills/step_3_without_logs"))
    assert result.exit_code == 1
    assert "log density, row 0" in result.stdout
