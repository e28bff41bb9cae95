"""`nbkit show`."""

import pytest

from nbkit.paths import PROJECT_ROOT

MAX_REFERENCE_LINES = 70


@pytest.mark.parametrize(
    ("options", "first_line"), [([], "import math"), (["--numpy"], "import numpy as np")]
)
def test_show_prints_short_file_without_annotations(run_cli, options, first_line):
    result = run_cli("show", *options)
    lines = result.stdout.splitlines()
    assert result.exit_code == 0
    assert lines[0] == first_line
    assert "def solution(x_train, y_train, x_test):" in lines
    assert "->" not in result.stdout
    assert len(lines) <= MAX_REFERENCE_LINES


def test_show_step_includes_required_import_and_helpers(run_cli):
    source = run_cli("show", 1).stdout
    assert source.startswith("import math\n")
    assert "def mean(values):" in source
    assert "def variance(values):" in source
    assert "def priors" not in source


def test_show_numpy_step_omits_starter_code(run_cli):
    assert run_cli("show", 2, "--numpy").stdout == (
        "_, counts = np.unique(y_train, return_counts=True)\nself.prior = counts / len(y_train)\n"
    )


def test_show_full_prints_solution_module(run_cli):
    result = run_cli("show", "--full")
    assert result.exit_code == 0
    assert result.stdout == (PROJECT_ROOT / "solution.py").read_text(encoding="utf-8")
    assert result.stderr == ""


@pytest.mark.parametrize("option", [1, "--numpy"])
def test_show_full_rejects_other_options(run_cli_expecting_error, option):
    message = run_cli_expecting_error("show", option, "--full")
    assert "cannot be used with STEP or --numpy" in message
