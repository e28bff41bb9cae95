"""The restrictions on imports, starter code, syntax and library names."""

import subprocess
import sys
import tomllib

import pytest

pytest.importorskip("numpy")

from nbkit.grading.checks.constraints import find_violations
from nbkit.grading.repair.operators.portability import generate_portability_edits
from nbkit.grading.source.edits import apply_edits
from nbkit.grading.source.parsed_module import ParsedModule
from nbkit.paths import PROJECT_ROOT
from tests.support.attempt_builder import build_attempt
from tests.support.corpus import ATTEMPTS_DIRECTORY, read_attempt

SNIPPETS = tomllib.loads((ATTEMPTS_DIRECTORY / "platform" / "snippets.toml").read_text("utf-8"))
NEWER, PORTABLE = SNIPPETS["newer"], SNIPPETS["portable"]
# .ci/windows runs on Python 3.14, which lacks the features in these snippets.
if sys.version_info[:2] == (3, 14):
    for name in (
        "builtin",
        "double_star_in_comprehension",
        "lazy_import",
        "math_star_import",
        "math_submodule",
        "star_in_comprehension",
    ):
        del NEWER[name]


def rewrite_source(source):
    return apply_edits(source, generate_portability_edits(ParsedModule(source)))


def run_source(executable, source):
    return subprocess.run([executable, "-c", source], capture_output=True).returncode


@pytest.mark.parametrize("snippet", NEWER.values(), ids=NEWER)
def test_find_violations_newer_feature(snippet):
    violation = find_violations(snippet["source"], in_drill=False)[0]
    assert snippet["names"] in violation.message
    assert violation.lines == (len(snippet["source"].splitlines()),)


@pytest.mark.parametrize("source", PORTABLE.values(), ids=PORTABLE)
def test_find_violations_portable_code(source):
    assert find_violations(source, in_drill=False) == ()


@pytest.mark.parametrize("snippet", NEWER.values(), ids=NEWER)
def test_generate_portability_edits_newer_feature(snippet):
    assert rewrite_source(snippet["source"]) == snippet.get("rewritten", snippet["source"])


@pytest.mark.slow
@pytest.mark.parametrize("snippet", NEWER.values(), ids=NEWER)
def test_newer_snippet_fails_only_on_oldest_versions(snippet, platform_python):
    exec(snippet["source"], {})
    assert run_source(platform_python, snippet["source"]) == 1
    assert run_source(platform_python, snippet.get("rewritten", "")) == 0


@pytest.mark.slow
@pytest.mark.parametrize("source", PORTABLE.values(), ids=PORTABLE)
def test_portable_snippet_runs_on_oldest_versions(source, platform_python):
    assert run_source(platform_python, source) == 0


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("from numpy import pow as p\np(1, 2)", "from numpy import power\npower(1, 2)"),
        ("from math import sumprod\nsumprod(*v)", "sum(a * b for a, b in zip(*v, strict=True))"),
        ("from numpy import pow\npower = pow(1, 2)", "from numpy import pow\npower = pow(1, 2)"),
    ],
)
def test_generate_portability_edits_imported_name(source, expected):
    assert rewrite_source(source) == expected


@pytest.mark.slow
@pytest.mark.parametrize("name", ["math_alias", "np_pow", "typing_self"])
def test_generate_portability_edits_makes_sample_pass(name, verdict):
    source = read_attempt(f"platform/{name}")
    assert verdict(source).violations
    assert verdict(rewrite_source(source)).passed


def test_find_violations_comment_in_fstring():
    (violation,) = find_violations('a = 1\nf"""{a # why\n}"""', in_drill=False)
    assert "comment" in violation.message
    assert violation.lines == (2,)


def test_find_violations_repeated_name_is_one_violation():
    source = "def f():\n    import math as m\n    m.cbrt(1)\n    m.cbrt(2)"
    assert [violation.lines for violation in find_violations(source, False)] == [(3, 4)]


def test_find_violations_imported_name_is_reported_at_import():
    source = "from math import cbrt\ncbrt(1)"
    assert [violation.lines for violation in find_violations(source, False)] == [(1,)]


@pytest.mark.parametrize("name", ["ln", "Inf", "float"])
def test_find_violations_name_missing_here_is_left_to_the_run(name):
    assert find_violations(f"import numpy as np\nnp.{name}", in_drill=False) == ()


@pytest.mark.parametrize(
    "line", ["import statistics", "from collections import Counter", "__import__('os')"]
)
def test_find_violations_forbidden_import(line):
    (violation,) = find_violations(f"import math\n{line}", in_drill=False)
    assert violation.lines == (2,)


def test_find_violations_many_forbidden_imports():
    (violation,) = find_violations("import a, b, c, d, e, f, g", in_drill=False)
    assert violation.message.endswith("a, b, c, d, e and 2 more.")


def test_find_violations_import_under_main_guard():
    assert find_violations("if __name__ == '__main__':\n    import pandas", in_drill=False) == ()


def test_find_violations_changed_starter_code():
    source = build_attempt(
        "numpy", "return model.predict(x_test)", "return [*model.predict(x_test)]"
    )
    (violation,) = find_violations(source, in_drill=True)
    assert source.splitlines()[violation.lines[0] - 1].startswith("def solution(")
    assert find_violations(source, in_drill=False) == ()


def test_find_violations_added_helper_in_drill():
    source = build_attempt("numpy") + "\n\ndef square(x):\n    return x * x\n"
    assert find_violations(source, in_drill=True) == ()


@pytest.mark.slow
def test_find_violations_does_not_import_numpy():
    script = (
        "import sys\n"
        "from nbkit.grading.checks.constraints import find_violations\n"
        "assert find_violations('import numpy as np; np.pow', False)\n"
        "assert 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=PROJECT_ROOT, check=True)
