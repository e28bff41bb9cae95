"""Loading a program that contains unimplemented functions."""

import pytest

from nbkit.grading.checks.program import ProgramLoadError, ProgramUnderTest
from nbkit.grading.report import SKELETON_STEPS, GradingRequest, StepStatus
from tests.support.attempt_builder import build_attempt, convert_to_free_form
from tests.support.corpus import read_attempt

PLACEHOLDER_FUNCTIONS = """\
def unused(x): ...
def fit_model(x, y):
    return ...
def predict_row(model, row):
    label = ...
    return label
def solution(x_train, y_train, x_test):
    means, variances = fit_model(x_train, y_train)
    return [predict_row(means, row) for row in x_test]
"""


def test_verdict_reports_ellipses_as_unimplemented_steps(verdict):
    pytest.importorskip("numpy")
    report = verdict(read_attempt("drills/ellipsis_assignments"))
    assert report.step_statuses == dict.fromkeys(SKELETON_STEPS, StepStatus.UNIMPLEMENTED)
    assert report.findings == ()


def test_program_names_required_placeholders(environment):
    with pytest.raises(ProgramLoadError) as error:
        ProgramUnderTest(GradingRequest(PLACEHOLDER_FUNCTIONS), environment)
    exception = error.value.exception
    assert exception.type_name == "NotImplementedError"
    assert exception.message.endswith(": `fit_model`, `predict_row`.")
    assert exception.line == 2


def test_program_names_placeholder_solution(environment):
    source = "def solution(x_train, y_train, x_test):\n    return ..."
    with pytest.raises(ProgramLoadError) as error:
        ProgramUnderTest(GradingRequest(source), environment)
    assert "`solution`" in error.value.exception.message


def test_program_ignores_unused_stub_in_failing_attempt(environment):
    source = convert_to_free_form(build_attempt("plain", "max(scores)", "min(scores)"))
    program = ProgramUnderTest(GradingRequest(f"def unused(): ...\n{source}"), environment)
    assert not program.conventions.uses_skeleton


def test_verdict_ignores_called_stub_in_correct_attempt(verdict):
    source = build_attempt("plain", "out = []", "out = get_cache() or []")
    assert verdict(f"def get_cache(): ...\n{source}").passed
