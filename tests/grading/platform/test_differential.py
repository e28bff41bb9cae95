"""Compare the grader with a real CPython 3.10 and NumPy 1.26."""

import json
import subprocess

import pytest

from nbkit.grading.checks.library_names import (
    PORTABLE_EQUIVALENTS,
    get_installed_names,
    get_platform_names,
    load_platform_names,
)
from nbkit.grading.isolation import supervisor
from nbkit.grading.isolation.external import grade_with_interpreter
from nbkit.grading.report import GradingRequest
from nbkit.paths import PROJECT_ROOT
from tests.support.corpus import iter_all_attempts, read_attempt

pytest.importorskip("numpy")

ATTEMPTS = dict(iter_all_attempts())


@pytest.mark.slow
@pytest.mark.parametrize("source", ATTEMPTS.values(), ids=ATTEMPTS)
def test_passing_attempt_or_patch_passes_on_oldest_versions(source, platform_python):
    request = GradingRequest(source)
    report = supervisor.grade_attempt(request)
    if report.patched_source:
        request = GradingRequest(report.patched_source, is_patched=True)
        report = supervisor.grade_attempt(request)
    # A one-step drill has steps that only the grader can supply.
    if report.passed and len(report.step_statuses) in (0, 4):
        assert grade_with_interpreter(request, platform_python).findings == ()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["fstring", "math_alias", "np_pow", "typing_self"])
def test_newer_sample_fails_on_oldest_versions(name, platform_python):
    request = GradingRequest(read_attempt(f"platform/{name}"))
    assert grade_with_interpreter(request, platform_python).findings


@pytest.mark.slow
@pytest.mark.parametrize("name", ["np_inf", "one_element_array"])
def test_older_sample_passes_on_oldest_versions(name, platform_python):
    report = grade_with_interpreter(
        GradingRequest(read_attempt(f"platform/{name}")), platform_python
    )
    assert report.passed
    assert "Python 3.10." in report.notes[0]
    assert "NumPy 1.26." in report.notes[0]


@pytest.mark.slow
def test_platform_names_match_generator(platform_python):
    script_path = PROJECT_ROOT / "scripts" / "generate_platform_names.py"
    output = subprocess.check_output([platform_python, script_path])
    assert load_platform_names() == json.loads(output)


def test_portable_equivalents_exist_in_both_versions():
    for path, template in PORTABLE_EQUIVALENTS.items():
        if template.startswith("{}."):
            namespace, name = path.rpartition(".")[0], template[3:].partition("(")[0]
            assert name in get_platform_names(namespace)
            assert name in get_installed_names(namespace)
