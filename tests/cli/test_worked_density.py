"""Tests for the worked example in `nbkit solve --explain`."""

import decimal
import json
import math
import re
from decimal import Decimal
from statistics import NormalDist

import pytest

from nbkit.paths import CASES_DIRECTORY

TRAINING_DATA = {"x_train": [[1], [3], [7], [9]], "y_train": [0, 0, 1, 1]}
EXTREME_CASES = [
    {**TRAINING_DATA, "x_test": []},
    {**TRAINING_DATA, "x_test": [[2]]},
    {**TRAINING_DATA, "x_test": [[-1e150]]},
    {"x_train": [[-1e153], [1e153], [0], [1]], "y_train": [0, 0, 1, 1], "x_test": [[1e200]]},
    {"x_train": [[1e-150], [2e-150], [4e-150]], "y_train": [0, 0, 0], "x_test": [[-1e-150 / 3]]},
    {"x_train": [[1.7e15], [1.7e15 + 1], [1.7e15 + 1]], "y_train": [0] * 3, "x_test": [[1.7e15]]},
]
CONSTANT_CASE_NAMES = ["all_features_constant", "single_row"]
VARYING_CASE_NAMES = sorted(
    path.stem for path in CASES_DIRECTORY.glob("*.json") if path.stem not in CONSTANT_CASE_NAMES
)


def get_worked_example(run_cli, case):
    result = run_cli("solve", case if isinstance(case, str) else json.dumps(case), "--explain")
    assert result.exit_code == 0
    return next(part for part in result.stdout.split("\n\n") if "Worked example" in part)


def parse_equations(paragraph):
    """Return the right-hand sides of each equation in `paragraph`, by name."""
    lines = re.sub(r"\n +=", " =", paragraph).splitlines()
    equations = [line.strip().split(" = ") for line in lines if " = " in line]
    return {name.strip(): sides for name, *sides in equations}


def evaluate_formula(formula):
    """Return the value of `formula`, computed with 50 significant digits."""
    code = re.sub(r"\d[\d.]*(e[-+]\d+)?", r"Decimal('\g<0>')", formula).replace("^", "**")
    namespace = {"Decimal": Decimal, "pi": Decimal(math.pi), "log": Decimal.ln, "exp": Decimal.exp}
    with decimal.localcontext(decimal.Context(prec=50)):
        return eval(code, namespace)


def test_worked_example_uses_published_mean_and_variance(run_cli):
    paragraph = get_worked_example(run_cli, "pinterest_example")
    equations = parse_equations(paragraph)
    assert "x[0] of test row 0 in class 1" in paragraph
    assert equations["x - mean"] == ["-0.1 - (-0.625)", "0.525"]
    assert equations["second term"][0] == "0.525^2 / (2 * 1.341875)"
    expected_density = NormalDist(-0.625, math.sqrt(1.341875)).pdf(-0.1)
    assert float(equations["density"][-1]) == pytest.approx(expected_density, rel=1e-8)


@pytest.mark.parametrize("case", VARYING_CASE_NAMES + EXTREME_CASES)
def test_worked_example_matches_exact_arithmetic_within_line_width(run_cli, case):
    paragraph = get_worked_example(run_cli, case)
    equations = parse_equations(paragraph)
    assert max(map(len, paragraph.splitlines())) <= 80
    assert ("density" in equations) != ("too small for a float" in paragraph)
    for name in equations.keys() - {"x", "mean", "variance"}:
        formula, value = equations[name]
        half_last_digit = Decimal("0.5000001").scaleb(Decimal(value).adjusted() - 8)
        assert abs(evaluate_formula(formula) - Decimal(value)) <= half_last_digit, name


def test_worked_example_keeps_digits_of_mean_close_to_x(run_cli):
    case = {"x_train": [[1700000000], [1700000001]], "y_train": [0, 0], "x_test": [[1700000002]]}
    assert parse_equations(get_worked_example(run_cli, case))["x - mean"][-1] == "1.5"


def test_worked_example_prefers_varying_feature(run_cli):
    case = {"x_train": [[5, 1], [5, 3], [7, 8]], "y_train": [0, 0, 1], "x_test": [[5, 2]]}
    assert "Worked example: x[1]" in get_worked_example(run_cli, case)


def test_worked_example_mentions_substituted_variance(run_cli):
    case = {"x_train": [[0], [2]], "y_train": [0, 1], "x_test": [[0]]}
    paragraph = get_worked_example(run_cli, case)
    assert "substituted" in paragraph
    assert parse_equations(paragraph)["variance"] == ["1e-06"]


@pytest.mark.parametrize("case_name", CONSTANT_CASE_NAMES)
def test_worked_example_is_omitted_when_all_features_are_constant(run_cli, case_name):
    assert "no density to compute" in run_cli("solve", case_name, "--explain").stdout
