"""Tests for `nbkit solve`."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from nbkit.paths import PROJECT_ROOT

ARGUMENTS = {
    "x_train": [[0], [2], [8], [9]],
    "y_train": ["é", "é", "[b]", "[b]"],
    "x_test": [[1], [9]],
}


def write_case(encoding="utf-8", **fields):
    path = Path("case.json")
    path.write_text(json.dumps(ARGUMENTS | fields, ensure_ascii=False), encoding=encoding)
    return path


def test_solve_defaults_to_official_example(run_cli):
    result = run_cli("solve")
    assert result.exit_code == 0
    assert result.stdout == "[1, 0, 1]\n"
    assert "the official example" in result.stderr


def test_solve_prints_only_labels_when_answer_matches(run_cli):
    result = run_cli("solve", "gapped_labels")
    assert result.exit_code == 0
    assert result.stdout == "[-3, 40]\n"
    assert result.stderr == ""


def test_solve_exits_1_when_answer_differs(run_cli):
    result = run_cli("solve", write_case(expected=["é", "é"]))
    assert result.exit_code == 1
    assert result.stdout == "['é', '[b]']\n"
    assert "test row 1" in result.stderr


def test_solve_compares_answer_in_markdown_heading(run_cli):
    text = "x_train = [[1], [3], [7], [9]]\ny_train = [0, 0, 1, 1]\nx_test = [[4]]\n"
    result = run_cli("solve", text + "## Expected Output: [1]\n")
    assert result.exit_code == 1
    assert result.stdout == "[0]\n"


def test_solve_reports_that_nothing_was_compared(run_cli):
    result = run_cli("solve", write_case())
    assert result.exit_code == 0
    assert result.stdout == "['é', '[b]']\n"
    assert "nothing was compared" in result.stderr


def test_solve_uses_encoding_option(run_cli):
    result = run_cli("solve", write_case("cp1252"), "--encoding", "cp1252")
    assert result.stdout == "['é', '[b]']\n"


@pytest.mark.parametrize(
    ("x_test", "message"), [([["1"]], "x_test row 0, column 0"), ([[1e200]], "float range")]
)
def test_solve_rejects_invalid_values(run_cli_expecting_error, x_test, message):
    error_output = run_cli_expecting_error("solve", write_case(x_test=x_test))
    assert "case.json: " in error_output
    assert message in error_output


def test_explain_prints_published_values(run_cli):
    result = run_cli("solve", "--explain")
    text = " ".join(result.stdout.split())
    assert result.exit_code == 0
    assert "class 0 -0.23333333 -0.63333333 -0.18333333 0.20000000" in text
    assert "class 0 2.28222222 0.18555556 1.02472222 2.03333333" in text
    assert "class 1 4/14" in text
    for posterior in ("0.856259", "0.725294", "0.926970"):
        assert f"{posterior} <- largest" in text
    assert result.stdout.endswith("\n[1, 0, 1]\n")


@pytest.mark.parametrize(
    ("case_name", "message"),
    [
        ("constant_column", "x[2] is the same in every training row"),
        ("zero_variance_one_class", "x[0] is constant in class 1"),
    ],
)
def test_explain_describes_zero_variance(run_cli, case_name, message):
    assert message in run_cli("solve", case_name, "--explain").stdout


@pytest.mark.skipif(sys.version_info < (3, 15), reason="needs lazy imports")
def test_solve_imports_only_modules_needed_for_json():
    program = "import sys; from nbkit.cli.main import main; main(['solve']); print(*sys.modules)"
    # -S excludes the modules that .pth files import.
    command = [sys.executable, "-S", "-c", program]
    modules = set(subprocess.check_output(command, cwd=PROJECT_ROOT, text=True).split())
    assert {name for name in modules if name.startswith("nbkit.")} == {
        "nbkit.cases",
        "nbkit.cases.json_format",
        "nbkit.cases.loader",
        "nbkit.cases.model",
        "nbkit.cli",
        "nbkit.cli.commands",
        "nbkit.cli.commands.solve",
        "nbkit.cli.main",
        "nbkit.cli.parser",
        "nbkit.errors",
        "nbkit.files",
        "nbkit.paths",
    }
    assert modules.isdisjoint({"ast", "difflib", "shutil", "textwrap", "typing"})
