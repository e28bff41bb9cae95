"""Tests of the pytest options in conftest.py and nbkit/pytest_plugin.py."""

import os
import runpy
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from nbkit.paths import PROJECT_ROOT
from tests.support.attempt_builder import build_attempt

CONFTEST_PATH = PROJECT_ROOT / "conftest.py"
SAMPLE_TESTS = """
import pytest

def test_fast(): pass

@pytest.mark.slow
def test_slow(): pass

@pytest.mark.skip
def test_skipped(): pass
"""


def run_pytest(directory, *arguments):
    """Run pytest in a subprocess in `directory` and return the `CompletedProcess`."""
    # Neither plugin is needed here, and the Hypothesis plugin is slow to load.
    disabled_plugins = ["-p", "no:cacheprovider", "-p", "no:hypothesispytest"]
    return subprocess.run(
        [sys.executable, "-m", "pytest", *disabled_plugins, *arguments],
        cwd=directory,
        env={**os.environ, "PYTEST_ADDOPTS": "", "PYTHONPATH": str(PROJECT_ROOT)},
        capture_output=True,
        text=True,
    )


def apply_worker_defaults(**overrides):
    """Return the options of a bare `pytest`, with `overrides`, after `pytest_cmdline_main`."""
    defaults = {
        "file_or_dir": [],
        "keyword": "",
        "solution": None,
        "usepdb": False,
        "trace": False,
        "capture": "fd",
        "numprocesses": None,
        "maxprocesses": None,
    }
    option = SimpleNamespace(**defaults | overrides)
    hook = runpy.run_path(str(CONFTEST_PATH))["pytest_cmdline_main"]
    next(hook(SimpleNamespace(option=option)))
    return option


@pytest.fixture
def run_pytest_on_solution(tmp_path, pytestconfig):
    """Return a function that saves a source outside the checkout and passes it to `--solution`."""

    def run_on_source(source):
        path = tmp_path / "attempt.py"
        path.write_text(source, encoding="utf-8")
        # Without the installed plugin, pytest would treat a separate argument as a test path.
        is_installed = pytestconfig.pluginmanager.has_plugin("nbkit")
        arguments = ["--solution", str(path)] if is_installed else [f"--solution={path}"]
        return run_pytest(PROJECT_ROOT, "-v", *arguments)

    return run_on_source


@pytest.fixture
def run_sample_suite(tmp_path):
    """Return a function that runs SAMPLE_TESTS, without xdist, under the root conftest.py."""
    shutil.copy(CONFTEST_PATH, tmp_path)
    (tmp_path / "test_sample.py").write_text(SAMPLE_TESTS, encoding="utf-8")
    return lambda *arguments: run_pytest(tmp_path, "-v", "-p", "no:xdist", *arguments)


@pytest.mark.slow
def test_solution_option_passes_correct_attempt(run_pytest_on_solution):
    result = run_pytest_on_solution(build_attempt("plain"))
    assert result.returncode == pytest.ExitCode.OK
    assert "test_case[divisor_is_n] PASSED" in result.stdout
    assert "string_labels" not in result.stdout  # That case has the level "extreme".


@pytest.mark.slow
def test_solution_option_fails_incorrect_attempt(run_pytest_on_solution):
    source = build_attempt("plain", "len(values) + 1e-9", "(len(values) - 0.9) + 1e-9")
    result = run_pytest_on_solution(source)
    assert result.returncode == pytest.ExitCode.TESTS_FAILED
    assert "test_case[divisor_is_n] FAILED" in result.stdout


@pytest.mark.slow
def test_solution_option_reports_syntax_error_once(run_pytest_on_solution):
    result = run_pytest_on_solution("def solution(:\n")
    assert result.returncode == pytest.ExitCode.TESTS_FAILED
    assert " 1 failed" in result.stdout
    assert "def solution(:" in result.stdout
    assert len(result.stdout.splitlines()) < 30


@pytest.mark.slow
def test_solution_option_rejects_missing_file(run_sample_suite):
    result = run_sample_suite("--solution=missing.py")
    assert result.returncode == pytest.ExitCode.USAGE_ERROR
    assert "--solution must name an existing file, got 'missing.py'." in result.stderr


@pytest.mark.slow
def test_solution_option_is_not_registered_in_other_projects(tmp_path):
    (tmp_path / "conftest.py").write_text(
        "def pytest_addoption(parser): parser.addoption('--solution')"
    )
    (tmp_path / "test_option.py").write_text(
        "def test_option(pytestconfig): assert pytestconfig.option.solution == 'x'"
    )
    assert run_pytest(tmp_path, "--solution", "x").returncode == pytest.ExitCode.OK


def test_slow_marker_is_deselected_by_default(run_sample_suite):
    result = run_sample_suite()
    assert result.returncode == pytest.ExitCode.OK
    assert "test_fast PASSED" in result.stdout
    assert "1 passed, 1 skipped, 1 deselected" in result.stdout


@pytest.mark.parametrize(
    "argument",
    [
        "--everything",
        pytest.param("test_sample.py", marks=pytest.mark.slow),
        pytest.param("-ktest_slow", marks=pytest.mark.slow),
        pytest.param("-mslow", marks=pytest.mark.slow),
    ],
)
def test_slow_marker_runs_when_requested(run_sample_suite, argument):
    assert "test_slow PASSED" in run_sample_suite(argument).stdout


@pytest.mark.slow
def test_no_skips_option_fails_on_skipped_test(run_sample_suite):
    result = run_sample_suite("--no-skips")
    assert result.returncode == pytest.ExitCode.TESTS_FAILED
    assert "1 passed, 1 skipped" in result.stdout


def test_workers_are_enabled_for_whole_suite():
    option = apply_worker_defaults()
    assert option.numprocesses == "auto"
    assert option.maxprocesses == 8


@pytest.mark.parametrize("option_name", ["numprocesses", "maxprocesses"])
def test_workers_respect_explicit_count(option_name):
    assert getattr(apply_worker_defaults(**{option_name: 1}), option_name) == 1


@pytest.mark.parametrize(
    ("option_name", "value"),
    [
        ("trace", True),
        ("usepdb", True),
        ("capture", "no"),
        ("keyword", "grade"),
        ("file_or_dir", ["tests/cli"]),
        ("solution", "attempt.py"),
    ],
)
def test_workers_are_disabled_for_subset_or_debugging(option_name, value):
    assert apply_worker_defaults(**{option_name: value}).numprocesses is None
