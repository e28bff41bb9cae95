"""Test the conversion to log space by executing the original and the patched source."""

import ast
import math
import re

import pytest

pytest.importorskip("numpy")

import numpy as np

from nbkit.cases.model import Case
from nbkit.grading.execution.instrumentation import InstrumentedRunner
from nbkit.grading.execution.options import Environment, StepConventions
from nbkit.grading.repair.density_taint import find_density_nodes
from nbkit.grading.repair.operators.context import OperatorContext
from nbkit.grading.repair.operators.log_space import add_log_prior, convert_to_log_space
from nbkit.grading.source.edits import apply_edits, resolve_changes
from nbkit.grading.source.parsed_module import ParsedModule
from tests.support.corpus import load_attempts

ROWS = [[1.0, 2.1], [1.6, 2.9], [0.7, 1.8], [1.2, 2.2], [2.4, 3.3], [3.1, 2.6], [2.2, 3.9]]
LABELS = [3, 3, 3, 3, 7, 7, 7]
NOMINAL_ROW = [1.9, 2.8]
# Both densities of this row underflow. Class 7 has the larger variances, so it is more probable.
OUTLIER_ROW = [90.0, 80.0]
OUTLIER_LABEL = 7

SAMPLE_METADATA = {
    "normalized_posterior": {
        "preserved": ["chances(X, y, row)"],
        "posteriors": "chances(X, y, row)",
        "stale_lines": [9],
    },
    "second_caller": {"preserved": ["model.density(3, X[0])", "model.log_fit(3, X[0])"]},
    "single_feature_underflow": {
        "preserved": ["chances(X, y, row)", "chance_table(X, y, rows)"],
        "posteriors": "chance_table(X, y, [row])[0]",
    },
}
ATTEMPTS = load_attempts("log_space") | {
    name: attempt._replace(metadata=SAMPLE_METADATA[name])
    for name, attempt in load_attempts("patches").items()
    if name in SAMPLE_METADATA
}
WITHHELD_NAMES = [name for name, attempt in ATTEMPTS.items() if attempt.metadata.get("withheld")]
CONVERTIBLE_NAMES = [name for name in ATTEMPTS if name not in WITHHELD_NAMES]


def list_names_with(key):
    return [name for name, attempt in ATTEMPTS.items() if key in attempt.metadata]


def generate_patches(context, operator=convert_to_log_space):
    """Return (patch, patched source) for each patch of `operator` anywhere in the module."""
    return [
        (patch, apply_edits(context.source, resolve_changes(context, patch.changes)))
        for node in ast.walk(context.tree)
        for patch in operator.propose_patches(node, context)
    ]


def convert_snippet(source):
    """Return the patched versions of `source`, which is not executed."""
    return [patched for _, patched in generate_patches(OperatorContext(ParsedModule(source)))]


def evaluate_expression(source, expression, row=NOMINAL_ROW):
    """Return the value of `expression` in the namespace that the manifest describes."""
    namespace = {"__name__": "attempt"}
    exec(source, namespace)
    namespace |= {"np": np, "X": np.array(ROWS), "y": np.array(LABELS)}
    namespace |= {"rows": ROWS, "labels": LABELS, "row": row}
    for value in list(namespace.values()):
        if isinstance(value, type) and hasattr(value, "fit"):
            namespace["model"] = value()
            namespace["model"].fit(namespace["X"], namespace["y"])
    return eval(expression, namespace)


def collect_words(source):
    return set(re.findall(r"\w+", ParsedModule(source).masked_source))


@pytest.fixture(scope="module")
def patches(tmp_path_factory):
    """Return the (patch, patched source) pairs of each attempt, given a run on nominal rows."""
    case = Case(ROWS, LABELS, [NOMINAL_ROW, ROWS[0], ROWS[-1]])
    environment = Environment(tmp_path_factory.mktemp("scratch"))
    patches_by_name = {}
    for name, attempt in ATTEMPTS.items():
        runner = InstrumentedRunner(
            attempt.source, False, StepConventions(), environment, capture_values=True
        )
        trace = runner.run(case)
        patches_by_name[name] = generate_patches(OperatorContext(trace.module, trace.values))
    return patches_by_name


@pytest.mark.parametrize("name", CONVERTIBLE_NAMES)
def test_convert_to_log_space_classifies_outlier(patches, name):
    [(_, patched)] = patches[name]
    has_solution = "def solution" in patched
    call = "solution(rows, labels, [row])" if has_solution else "model.predict(np.array([row]))"

    assert list(evaluate_expression(patched, call, OUTLIER_ROW)) == [OUTLIER_LABEL]


@pytest.mark.parametrize("name", list_names_with("preserved"))
def test_convert_to_log_space_preserves_return_values(patches, name):
    [(_, patched)] = patches[name]
    for expression in ATTEMPTS[name].metadata["preserved"]:
        expected = evaluate_expression(ATTEMPTS[name].source, expression)
        actual = evaluate_expression(patched, expression)

        assert type(actual) is type(expected), expression
        assert actual == pytest.approx(expected, rel=1e-9, abs=0), expression


@pytest.mark.parametrize("name", list_names_with("posteriors"))
def test_convert_to_log_space_normalizes_posteriors_of_outlier(patches, name):
    [(_, patched)] = patches[name]
    posteriors = evaluate_expression(patched, ATTEMPTS[name].metadata["posteriors"], OUTLIER_ROW)
    probabilities = posteriors.values() if isinstance(posteriors, dict) else posteriors

    assert sum(probabilities) == pytest.approx(1)


@pytest.mark.parametrize("name", list_names_with("added"))
def test_convert_to_log_space_adds_log_names(patches, name):
    [(_, patched)] = patches[name]

    assert collect_words(patched) >= set(ATTEMPTS[name].metadata["added"])


@pytest.mark.parametrize("name", list_names_with("removed"))
def test_convert_to_log_space_removes_obsolete_names(patches, name):
    [(_, patched)] = patches[name]

    assert not collect_words(patched) & set(ATTEMPTS[name].metadata["removed"])


@pytest.mark.slow
@pytest.mark.parametrize("name", CONVERTIBLE_NAMES)
def test_finding_lists_stale_comments(grade, name):
    notes = " ".join(finding.patch_note for finding in grade(ATTEMPTS[name].source).findings)
    listed_lines = [int(number) for number in re.findall(r"line (\d+)", notes)]

    assert listed_lines == ATTEMPTS[name].metadata.get("stale_lines", [])


@pytest.mark.parametrize("name", CONVERTIBLE_NAMES)
def test_convert_to_log_space_reports_line_of_exp(patches, name):
    [(patch, _)] = patches[name]
    [line_number] = patch.lines

    assert re.search(r"exp\(|\be \*\*", ATTEMPTS[name].source.split("\n")[line_number - 1])


@pytest.mark.parametrize("name", WITHHELD_NAMES)
def test_convert_to_log_space_withholds_patch_for_attempt(patches, name):
    assert patches[name] == []


@pytest.mark.parametrize(
    "source",
    [
        pytest.param("def f(p, z):\n    p *= exp(-z)\n    return p", id="parameter"),
        pytest.param("@cache\ndef pdf(z):\n    return exp(-z)", id="decorator"),
        pytest.param("def pdf(*z):\n    return exp(-z[0])", id="variadic"),
        pytest.param("def pdf(z): return exp(-z)", id="one_line"),
        pytest.param("def pdf(z):\n    return exp(-z)\ndef pdf(z):\n    return 1", id="redefined"),
        pytest.param("p = exp(-a)\ns = prior * sum(p)", id="summed_densities"),
        pytest.param("p = exp(-a)\np -= 1", id="subtraction"),
        pytest.param("count = p = 1\np *= exp(-a)", id="shared_initial_value"),
    ],
)
def test_convert_to_log_space_withholds_patch_for_snippet(source):
    assert convert_snippet(source) == []


@pytest.mark.parametrize(
    "statement",
    [
        "s = w / (d * w) / d * d * d",
        "s = 1 / w * d",
        "s = d / (1 / (w * w))",
        "s = (d\n     * w)",
        "s = d if w > 5 else 0.25",
        "s = max(d, 0.9)",
        "s = {1: d}.get(2, 0.25)",
        "s = prod([d, d])",
        "s = np.where(w > 5, d, 0.25)",
        "pairs = [[d, 3], [d * d, 7]]\ns = max(pairs)[0]",
        "t = d + d * w\ns = d\ns /= t",
        "s = d\ns *= prod([d, w])",
        "t = np.array([[d, d * w], [d, d]]).sum()\ns = d\ns /= t",
        "s = np.ones(2)\ns *= d\ns = s[0]",
    ],
)
def test_convert_to_log_space_computes_log_of_original_value(statement):
    source = f"import numpy as np\nfrom math import prod\nw = 3.0\nd = np.exp(-0.7)\n{statement}\n"
    [patched] = convert_snippet(source)

    expected = math.log(evaluate_expression(source, "s"))
    assert evaluate_expression(patched, "log_s") == pytest.approx(expected)


def test_convert_to_log_space_keeps_density_in_record():
    [patched] = convert_snippet("d = exp(-z)\nrecord = {'index': i, 'density': d}\n")

    assert patched == "log_d = -z\nrecord = {'index': i, 'density': exp(log_d)}\n"


def test_convert_to_log_space_converts_repeated_formula_in_one_patch():
    patched_sources = convert_snippet("a = exp(-x)\nb = exp(-y)\nlabel = a > b\n")

    assert set(patched_sources) == {"log_a = -x\nlog_b = -y\nlabel = log_a > log_b\n"}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("_pdf", "_log_pdf"),
        ("best_prob", "best_log_prob"),
        ("classProb", "logClassProb"),
        ("calculateProb", "calculateLogProb"),
        ("scores", "scores"),
        ("log_terms", "log_terms"),
    ],
)
def test_convert_to_log_space_follows_naming_convention(name, expected):
    assert convert_snippet(f"{name} = exp(-z)\n") == [f"{expected} = -z\n"]


def test_add_log_prior_replaces_product_with_sum():
    context = OperatorContext(ParsedModule("import math\nscore = prior * total\n"))
    [(_, patched)] = generate_patches(context, add_log_prior)

    assert patched == "import math\nscore = math.log(prior) + total\n"


def test_find_density_nodes_ends_at_log():
    module = ParsedModule("d = exp(-z) / w\ns = log(d) + log(p)\n")
    calculations = (ast.Call, ast.BinOp)
    nodes = [node for node in find_density_nodes(module) if isinstance(node, calculations)]

    assert set(map(ast.unparse, nodes)) == {"exp(-z)", "exp(-z) / w"}


@pytest.mark.slow
@pytest.mark.parametrize("name", CONVERTIBLE_NAMES)
def test_grade_source_offers_passing_log_space_patch(grade, verdict, name):
    report = grade(ATTEMPTS[name].source)

    assert verdict(report.patched_source, is_patched=True).passed


def test_convert_to_log_space_keeps_statement_on_line_of_unused_import():
    source = "from math import log\nimport math; z = 2\nscore = log(math.e**z)\n"
    [patched] = convert_snippet(source)
    namespace = {}
    exec(patched, namespace)
    assert namespace["score"] == 2
