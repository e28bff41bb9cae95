"""The code works when it is pasted into an assessment platform."""

import ast
import itertools
import json
import os
import subprocess
import sys
import textwrap

import pytest

from nbkit.cases.loader import load_bundled_cases
from nbkit.cases.model import LEVELS
from nbkit.paths import PROJECT_ROOT
from nbkit.reference.source import (
    IMPLEMENT_MARKER,
    build_reference_source,
    build_skeleton,
    build_step_body,
    read_solution_module,
)

# CI lists every supported interpreter in this variable.
INTERPRETERS = os.environ.get("NBKIT_PYTHONS", sys.executable).split(os.pathsep)
ASSESSMENT_LEVELS = ("basic", "edge")
STAR_IMPORTS = "".join(
    f"from {module} import *\n"
    for module in ("string", "re", "collections", "math", "random", "statistics", "operator")
)
NUMPY_STAR_IMPORT = "from numpy import *\n"
DRIVER = """
import json, sys
for x_train, y_train, x_test in json.load(sys.stdin):
    print(ascii(solution(x_train, y_train, x_test)))
"""
# This text follows candidates' reports. It is independent of the skeleton that nbkit builds.
PLATFORM_SKELETON = """import numpy as np

class NaiveBayesClassifier:
    def get_descriptives(self, x_train, y_train):
        # implement this
{0}
        return self.mean, self.variance

    def get_priors(self, y_train):
        # implement this
{1}
        return self.prior

    def gaussian_density(self, class_idx, x):
        # implement this
{2}

    def get_prediction(self, x):
        # implement this
{3}

    def fit(self, x_train, y_train):
        self.get_descriptives(x_train, y_train)
        self.get_priors(y_train)

    def predict(self, x_test):
        return [self.get_prediction(x) for x in x_test]

def solution(x_train, y_train, x_test):
    x_train, y_train, x_test = np.array(x_train), np.array(y_train), np.array(x_test)
    classifier = NaiveBayesClassifier()
    classifier.fit(x_train, y_train)
    return classifier.predict(x_test)
"""


def load_cases_with_expected_labels(levels):
    return [case for case in load_bundled_cases(levels) if case.expected is not None]


def assert_program_passes_cases(source, directory, levels=LEVELS, interpreter=sys.executable):
    """Run `source` in a new process and compare its predictions on the cases at `levels`."""
    cases = load_cases_with_expected_labels(levels)
    path = directory / "main.py"
    path.write_text(source + DRIVER)
    result = subprocess.run(
        [interpreter, "-I", "-W", "error", path],
        input=json.dumps([[case.x_train, case.y_train, case.x_test] for case in cases]),
        capture_output=True,
        text=True,
    )
    assert result.stderr == ""
    # Comparing text distinguishes a NumPy integer from an int.
    assert result.stdout.splitlines() == [ascii(case.expected) for case in cases]


def build_indented_body(step, numpy):
    return textwrap.indent(build_step_body(step, numpy), " " * 8)


def load_mixed_solution(numpy_steps, arrays):
    """Return the skeleton's `solution`, with NumPy in `numpy_steps` and `math` in the others."""
    source = ("" if arrays else "import numpy as np\n") + build_skeleton(arrays)
    for step in (1, 2, 3, 4):
        body = build_indented_body(step, step in numpy_steps)
        source = source.replace(" " * 8 + IMPLEMENT_MARKER, body, 1)
    namespace = {}
    exec(source, namespace)
    return namespace["solution"]


@pytest.mark.parametrize("interpreter", INTERPRETERS)
def test_solution_module_runs_after_star_imports(interpreter, tmp_path):
    source = STAR_IMPORTS + read_solution_module()
    assert_program_passes_cases(source, tmp_path, interpreter=interpreter)


def test_solution_module_runs_when_numpy_shadows_builtins(tmp_path):
    pytest.importorskip("numpy")
    assert_program_passes_cases(NUMPY_STAR_IMPORT + read_solution_module(), tmp_path)


@pytest.mark.parametrize("numpy", [False, True], ids=["math", "numpy"])
@pytest.mark.parametrize("preamble", ["", STAR_IMPORTS + NUMPY_STAR_IMPORT], ids=["plain", "star"])
@pytest.mark.slow
def test_step_bodies_run_in_platform_skeleton(tmp_path, preamble, numpy):
    pytest.importorskip("numpy")
    bodies = [build_indented_body(step, numpy) for step in (1, 2, 3, 4)]
    source = preamble + PLATFORM_SKELETON.format(*bodies)
    assert_program_passes_cases(source, tmp_path, ASSESSMENT_LEVELS)


@pytest.mark.parametrize("numpy", [False, True], ids=["math", "numpy"])
def test_reference_solution_runs_as_complete_file(tmp_path, numpy):
    if numpy:
        pytest.importorskip("numpy")
    assert_program_passes_cases(build_reference_source(numpy), tmp_path, ASSESSMENT_LEVELS)


@pytest.mark.parametrize("arrays", [True, False], ids=["arrays", "lists"])
def test_mixed_steps_pass_unless_numpy_step_1_receives_lists(arrays):
    pytest.importorskip("numpy")
    cases = load_cases_with_expected_labels(ASSESSMENT_LEVELS)
    for uses_numpy in itertools.product([False, True], repeat=4):
        numpy_steps = set(itertools.compress((1, 2, 3, 4), uses_numpy))
        solution = load_mixed_solution(numpy_steps, arrays)
        if 1 in numpy_steps and not arrays:
            with pytest.raises(TypeError):
                solution([[1.0], [3.0], [7.0], [9.0]], [0, 0, 1, 1], [[4.0]])
            continue
        for case in cases:
            actual = solution(case.x_train, case.y_train, case.x_test)
            assert actual == case.expected, (numpy_steps, case.name)


@pytest.mark.parametrize(
    ("filename", "expected"),
    [
        ("solution.py", {"math"}),
        ("naive_bayes_math.py", {"collections.abc", "math", "solution", "typing"}),
    ],
)
def test_module_has_no_other_dependency(filename, expected):
    nodes = list(ast.walk(ast.parse((PROJECT_ROOT / filename).read_text())))
    modules = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    modules |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert modules == expected
