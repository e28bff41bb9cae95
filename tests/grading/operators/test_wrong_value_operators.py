"""Test the patches that the wrong-value operators generate, without searching."""

import ast
from types import SimpleNamespace

import pytest

pytest.importorskip("numpy")

from nbkit.cases.model import Case
from nbkit.grading.execution.instrumentation import InstrumentedRunner
from nbkit.grading.execution.options import StepConventions
from nbkit.grading.oracle.intermediates import IntermediateOracle
from nbkit.grading.repair.operators import OPERATORS
from nbkit.grading.repair.operators.context import OperatorContext
from nbkit.grading.source.edits import apply_edits, resolve_changes
from nbkit.grading.source.parsed_module import ParsedModule
from tests.support.corpus import load_attempts

WRONG_VALUE_OPERATORS = {
    operator.name: operator for operator in OPERATORS if not operator.repairs_error
}
CASE = Case(
    x_train=[[1.0, 7.5], [2.3, 4.1], [4.9, 5.2], [8.2, 0.3], [6.1, 2.9]],
    y_train=[0, 0, 0, 1, 1],
    x_test=[[3.7, 3.3]],
)


@pytest.fixture
def generate_patches(environment):
    """Return a function that maps each source that an operator produces to the patch's title.

    A source that defines `solution` is first run on `CASE`, so that its values are known.
    """

    def generate_patches(operator_name, source):
        operator, context = WRONG_VALUE_OPERATORS[operator_name], build_context(source, environment)
        return {
            apply_edits(source, resolve_changes(context, patch.changes)): (
                patch.title or operator.title
            )
            for node in ast.walk(context.tree)
            for patch in operator.propose_patches(node, context)
        }

    return generate_patches


def build_context(source, environment):
    if "def solution" not in source:
        return OperatorContext(ParsedModule(source))
    runner = InstrumentedRunner(source, True, StepConventions(), environment, capture_values=True)
    trace = runner.run(CASE)
    oracle = IntermediateOracle(trace.module.tree, CASE)
    return OperatorContext(trace.module, trace.values, SimpleNamespace(case=CASE, oracle=oracle))


@pytest.mark.parametrize("name", WRONG_VALUE_OPERATORS)
def test_operator_reproduces_example(name, generate_patches):
    before, after = WRONG_VALUE_OPERATORS[name].example
    assert after + "\n" in generate_patches(name, before + "\n")


def test_every_operator_repairs_some_attempt():
    # tests/grading/repair/test_phases.py verifies that the search selects the listed operators.
    attempts = load_attempts("repairable").values()
    listed_names = {name for attempt in attempts for name in attempt.operators}
    assert WRONG_VALUE_OPERATORS.keys() - listed_names == set()


@pytest.mark.parametrize("name", WRONG_VALUE_OPERATORS)
def test_operator_title_is_short_phrase(name):
    title = WRONG_VALUE_OPERATORS[name].title
    assert 2 <= len(title.split()) <= 12
    assert not title[0].isupper()
    assert not title.endswith(".")


@pytest.mark.parametrize(
    ("name", "before", "after", "title"),
    [
        (
            "add_keyword_argument",
            "max(d)",
            "max(d, key=d.get)",
            "`max` of a dict compares its keys",
        ),
        ("swap_operands", "f(a, b)", "f(b, a)", "arguments swapped"),
        ("swap_operands", "t[i][j]", "t[j][i]", "indices swapped"),
        ("replace_index_literal", "x.sum(axis=1)", "x.sum(axis=0)", "wrong axis"),
        ("replace_function", "2 * np.e", "2 * np.pi", "wrong constant"),
        ("remove_unary_operator", "not a", "a", "inverted condition"),
        (
            "dedent_statement",
            "if a:\n  f()\n  g()",
            "if a:\n  f()\ng()",
            "statement inside the `if`",
        ),
        ("replace_count", "def f(y): k = 3", "def f(y): k = len(set(y))", "hard-coded count"),
    ],
)
def test_patch_title_names_specific_fault(name, before, after, title, generate_patches):
    assert generate_patches(name, before + "\n")[after + "\n"] == title


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("add_prior", "log_prior = 1\ns = 0", "log_prior = 1\ns = log_prior"),
        ("accumulate_assignment", "s = 0\ns = -d", "s = 0\ns = s - d"),
        (
            "apply_prior_once",
            "sum(log_prior + f(v) for v in r)",
            "log_prior + sum(f(v) for v in r)",
        ),
    ],
)
def test_operator_generates_variant(name, before, after, generate_patches):
    assert after + "\n" in generate_patches(name, before + "\n")


def test_add_divisor_skips_correct_prior(generate_patches):
    source = (
        "import math\n"
        "def solution(x, y, t):\n"
        "    total = math.log(y.count(0) / len(y)) + sum(t[0])\n"
    )
    patched_sources = generate_patches("add_divisor", source)
    assert any("sum(t[0]) / len(t)" in patched for patched in patched_sources)
    assert not any("len(y)) / " in patched for patched in patched_sources)


def test_add_divisor_accepts_record_that_starts_with_count(generate_patches):
    source = "def solution(x, y, t):\n    record = [2, [0.5]]\n    total = sum(record[1])\n"
    expected = source.replace("sum(record[1])", "sum(record[1]) / len(record)")
    assert expected in generate_patches("add_divisor", source)


def test_add_prior_passes_priors_through_every_caller(generate_patches):
    source = (
        "def score(c):\n    total = 1\n"
        "def choose(row):\n    return score(0), score(1)\n"
        "def solution(x, y, t):\n    return choose(t[0]), len(y)\n"
    )
    expected = (
        "def score(c, priors):\n    total = priors[c]\n"
        "def choose(row, priors):\n    return score(0, priors), score(1, priors)\n"
        "def solution(x, y, t):\n"
        "    priors = {c: list(y).count(c) / len(y) for c in set(y)}\n"
        "    return choose(t[0], priors), len(y)\n"
    )
    assert expected in generate_patches("add_prior", source)


def test_add_prior_keeps_signature_used_at_module_level(generate_patches):
    source = (
        "def score(c):\n    total = 1\n    return c\n"
        "def solution(x, y, t):\n    return score(0), len(y)\n"
        "score(1)\n"
    )
    assert not generate_patches("add_prior", source)


def test_replace_function_skips_assignment_target(generate_patches):
    assert not generate_patches("replace_function", "import numpy as np\nsort = {}\n")
