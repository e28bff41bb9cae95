"""Tests of the operators for syntax errors and exceptions."""

import re

import pytest

pytest.importorskip("numpy")

from nbkit.grading.execution.results import INFINITE_LOOP, ExceptionInfo, capture_exception
from nbkit.grading.repair.candidates import generate_error_candidates
from nbkit.grading.repair.error_search import repair_errors
from nbkit.grading.repair.operators import OPERATORS
from nbkit.grading.repair.operators.name_errors import is_misspelling
from nbkit.grading.repair.patches import Applicability
from nbkit.grading.repair.program_cache import ProgramCache
from nbkit.grading.report import ATTEMPT_FILENAME, GradingRequest
from nbkit.grading.source.revision import Revision
from tests.support.attempt_builder import apply_replacements, convert_to_free_form
from tests.support.corpus import read_attempt

pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning")

ERROR_OPERATORS = [operator for operator in OPERATORS if operator.repairs_error]
NOTEBOOK = "remove_notebook_commands"
NOTEBOOK_CALLS = "remove_notebook_calls"
PUNCTUATION = "replace_non_ascii_punctuation"


def generate_candidates(source):
    """Return the candidates for the error that running `source` raises."""
    revision = Revision.from_source(source)
    if source.startswith("i = 0\nwhile"):
        return list(generate_error_candidates(revision, ExceptionInfo(INFINITE_LOOP, "", 2)))
    with pytest.raises(Exception) as raised:  # noqa: PT011  The type depends on `source`.
        exec(compile(source, ATTEMPT_FILENAME, "exec"), {})
    return list(generate_error_candidates(revision, capture_exception(raised.value)))


def list_patched_sources(source, operator_name):
    """Return the sources that the operator called `operator_name` proposes for `source`."""
    candidates = generate_candidates(source)
    return [patch.after.source for patch in candidates if patch.operator.name == operator_name]


@pytest.fixture
def error_patches(environment, reduced_suite):
    """Return a function that returns the patches that the search selects for a source."""
    return lambda source: repair_errors(ProgramCache(GradingRequest(source), environment, None))


@pytest.mark.parametrize("operator", ERROR_OPERATORS, ids=lambda operator: operator.name)
def test_operator_patches_its_example(operator):
    before, after = operator.example
    assert after in list_patched_sources(before, operator.name)


@pytest.mark.parametrize("operator", ERROR_OPERATORS, ids=lambda operator: operator.name)
def test_operator_has_short_title_and_complete_message(operator):
    assert re.fullmatch(r"[a-z][\w-]*( \w+){1,6}", operator.title)
    for candidate in generate_candidates(operator.example[0]):
        assert re.fullmatch(r"[A-Z`].*\.", candidate.patch.message)


@pytest.mark.parametrize(
    ("operator_name", "source", "expected"),
    [
        (PUNCTUATION, "a = [1\uff0c2\uff3d\nb\uff1da \uff0a 2", "a = [1,2]\nb=a * 2"),
        (PUNCTUATION, "if a\uff1a\n\u00a0\u00a0b\u200b = 1", "if a:\n  b = 1"),
        (PUNCTUATION, "a = \u22121, '\uff0c'  # \uff08\u201c", "a = -1, '\uff0c'  # \uff08\u201c"),
        (PUNCTUATION, "a = \u2018b\uff0c\u2019", "a = 'b\uff0c'"),
        (PUNCTUATION, "\u03bc = x\u00b2  \uff03 a\uff0cb", "\u03bc = x**2  # a\uff0cb"),
        (NOTEBOOK, "%%time\n!pip install numpy\na = 1\n", "a = 1\n"),
        (NOTEBOOK, "if a:\n  %who\n  !ls\nb = 1\n", "if a:\n  pass\nb = 1\n"),
        (NOTEBOOK, "if a:\n  %who\n  %time b = f()\n", "if a:\n  b = f()\n"),
        (NOTEBOOK, "%who\na = (b\n%c)\n'''\n%d'''\n", "a = (b\n%c)\n'''\n%d'''\n"),
        (NOTEBOOK_CALLS, "if 1:\n  display(1)\n  display(2)\n", "if 1:\n  pass\n"),
        (NOTEBOOK_CALLS, "a = 1; display(a)\n", "a = 1; pass\n"),
        (NOTEBOOK_CALLS, "a = [1]\ndisplay(a.pop())\n", "a = [1]\nprint(a.pop())\n"),
        (NOTEBOOK_CALLS, "get_ipython().system('ls')\na = 1\n", "a = 1\n"),
        (NOTEBOOK_CALLS, "get_ipython().run_line_magic('time', 'a = 1')\n", "a = 1\n"),
        (
            NOTEBOOK_CALLS,
            "if 1:\n  get_ipython().run_cell_magic('time', '', 'a = 1\\nb = 2')\n",
            "if 1:\n  a = 1\n  b = 2\n",
        ),
    ],
)
def test_operator_patches_all_occurrences_and_nothing_else(operator_name, source, expected):
    assert list_patched_sources(source, operator_name) == [expected]


@pytest.mark.parametrize(
    ("name", "other"),
    [("varience", "variance"), ("mena", "mean"), ("xtrain", "X_train"), ("log_pirr", "log_prir")],
)
def test_is_misspelling_accepts_typing_errors(name, other):
    assert is_misspelling(name, other)


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("y", "y_train"),
        ("x_test", "y_test"),
        ("xtrain", "ytrain"),
        ("mean_0", "mean_1"),
        ("log_prior", "log_prob"),
        ("prior", "get_priors"),
    ],
)
def test_is_misspelling_rejects_different_names(name, other):
    assert not is_misspelling(name, other)


@pytest.mark.parametrize(
    "source", ["mu = 1\na = mean", "means = [1]\na = mean", "totals = totall = 1\na = totale"]
)
def test_replace_undefined_name_requires_validation_of_guesses(source):
    applicabilities = {patch.patch.applicability for patch in generate_candidates(source)}
    assert applicabilities == {Applicability.REQUIRES_VALIDATION}


@pytest.mark.parametrize(
    ("attempt", "correct", "faulty", "message"),
    [
        ("plain", "zip(x_train, y_train)", "zip(x_train y_train)", "no comma"),
        ("plain", "math.pi * v", "math.pi v", "needs `*`"),
        ("plain", "self.prior[i]", "self.prior(i)", "needs square brackets"),
        ("plain", "(value - m)", "(value - mean)", "`mean` is not defined. Use `m`."),
        ("plain", "scores.append", "scors.append", "Use `scores`."),
        ("small_functions", "1e-9", "eps", "Use a number like 1e-9."),
        ("plain", "range(len(rows[0]))", "range(rows[0])", "Write `len(rows[0])`."),
        ("plain", "self.prior = ", "prior = ", "`self.prior` is never set"),
        ("plain", "max(scores))]", "max(scores)))", "`)` in this statement has no matching `(`"),
        ("numpy", ".var(", ".variance(", "no attribute `variance`. Use `var`."),
        ("numpy", "np.pi", "np.pi()", "`np.pi` is not a function"),
        ("numpy", "len(y_train)", "len(x_train)", "Use `y_train`."),
        ("numpy", "self.variance = ", "self.varience = ", "This line has `varience`"),
        ("numpy", "def get_prediction", "def get_predction", "This line has `get_predction`"),
        ("numpy", "    def get_priors", "def get_priors", "indented too little"),
        ("numpy", "c].var(", "c.var(", "`[` in this statement has no matching `]`"),
        ("estimator_class", "_joint(self,", "_joint(slef,", "This line has `slef`"),
        ("estimator_class", "smoothing=", "smothing=", "This line has `smothing`"),
        ("small_functions", "math.log(prior)", "log(prior)", "Write `math.log`."),
        ("small_functions", "model.items()", "model", "Write `model.items()`."),
        ("small_functions", ".setdefault(label, [])", "[label]", "`groups` starts empty"),
        ("estimator_class", "_joint(self, row)", "_joint(row)", "must be `self`"),
        ("estimator_class", "__init__", "_init_", "must be named `__init__`"),
    ],
)
def test_repair_errors_restores_attempt(error_patches, attempt, correct, faulty, message):
    source = read_attempt(f"correct/{attempt}")
    (patch,) = error_patches(source.replace(correct, faulty, 1))
    assert message in patch.patch.message
    assert patch.after.source == source


@pytest.mark.parametrize(
    ("attempt", "correct", "faulty"),
    [
        ("plain", "self.prior[i])", "self.prior)"),
        ("plain", "y_train.count(c)", "Counter(y_train)[c]"),
        ("plain", "return out", "retrun out"),
        ("numpy", "np.log(self.prior)", "np.log(self.likelihood) * 0"),
        ("small_functions", "groups = {}", "groups = defaultdict(list)"),
    ],
)
def test_repair_errors_states_no_false_cause(error_patches, attempt, correct, faulty):
    assert error_patches(read_attempt(f"correct/{attempt}").replace(correct, faulty)) == []


@pytest.mark.parametrize(
    ("attempt", "title", "expected_text"),
    [
        ("patches/undefined_name", "undefined name", "np.sum(y_train == tags[j])"),
        ("patches/notebook_display", "notebook-only code", "1e-9\n        return"),
        ("patches/fullwidth_punctuation", "non-ASCII punctuation", "enumerate(self.classes):"),
        ("defaults/prior_not_initialized", "variable not initialized", "self.prior = []"),
        ("repairable/misspelled_dict_key", "wrong dictionary key", '(t - f["mu"])'),
    ],
)
def test_repair_errors_patches_sample(error_patches, attempt, title, expected_text):
    patch, *_ = error_patches(read_attempt(attempt))
    assert patch.title == title
    assert expected_text in patch.after.source


def test_repair_errors_imports_annotation(error_patches):
    source = read_attempt("correct/small_functions").replace("(column):", "(column: List):")
    (patch,) = error_patches(source)
    assert patch.after.source == f"from typing import List\n{source}"


def test_repair_errors_preserves_starter_code(error_patches):
    source = read_attempt("correct/numpy")
    faulty_source = apply_replacements(
        source, "self.prior = ", "self.priors = ", "(self.prior)", "(self.priors)"
    )
    assert error_patches(faulty_source)[-1].after.source == source


def test_repair_errors_reindents_only_the_faulty_line(error_patches):
    source = convert_to_free_form(read_attempt("correct/index_loops"))
    faulty_source = source.replace("    count = [0] * k", "count = [0] * k")
    _, last_patch = error_patches(faulty_source.replace("(k):", "(k)", 1))
    assert last_patch.after.source == source


@pytest.mark.slow
def test_grade_reports_each_error_and_the_fault_behind_them(grade):
    source = read_attempt("correct/numpy")
    replacements = ["self.variance = ", "self.varience = ", "** 2", "^ 2", "argmax", "argmin"]
    report = grade(apply_replacements(source, *replacements, "(self, x):", "(self, x)"))
    titles = [finding.title for finding in report.findings]
    assert titles[:3] == ["missing colon", "undefined name", "xor used instead of power"]
    assert len(titles) == 4
    assert report.patched_source == source


@pytest.mark.slow
def test_grade_keeps_error_patch_beside_unrepaired_fault(grade, small_search_budget):
    source = convert_to_free_form(read_attempt("correct/numpy"))
    source = re.sub(r"return -0\.5 .*", "return np.tanh(x)", source)
    report = grade(source.replace("np.log(self", "np.ln(self"))
    assert report.patched_source == source


@pytest.mark.slow
def test_grade_reports_infinite_loop_at_its_header(grade):
    source = re.sub(r" *\w+ \+= 1\n", "", read_attempt("correct/while_loops"), count=1)
    finding = grade(source).findings[0]
    assert finding.title == "infinite loop"
    assert source.split("\n")[finding.lines[0] - 1].split()[0] == "while"
