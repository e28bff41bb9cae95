"""The verdict from another interpreter. Here that is a second process of the current one."""

import sys
import venv

import pytest

from nbkit.errors import InputError
from nbkit.grading.isolation import supervisor
from nbkit.grading.isolation.external import grade_with_interpreter
from nbkit.grading.report import GradingRequest, StepStatus
from nbkit.reference.source import build_skeleton
from tests.support.attempt_builder import build_attempt
from tests.support.corpus import read_attempt

np = pytest.importorskip("numpy")
pytestmark = pytest.mark.slow
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="This needs POSIX.")

SIGNATURE = "def solution(x_train, y_train, x_test):\n    "


def grade_externally(source, executable=sys.executable, **options):
    return grade_with_interpreter(GradingRequest(source, **options), str(executable))


@pytest.mark.full_suite
@pytest.mark.parametrize("strict", [False, True])
def test_grade_with_interpreter_counts_match_normal_check(strict, verdict):
    source = build_attempt("numpy", "np.argmax", "np.argmin")
    report = grade_externally(source, strict=strict)
    assert report.pass_counts == verdict(source, strict=strict).pass_counts
    assert report.findings[0].case


@pytest.mark.parametrize(
    "source",
    [
        build_attempt("plain"),
        read_attempt("correct/estimator_class"),
        read_attempt("correct/debug_prints"),
        read_attempt("correct/free_form").replace("def solution(", "def classify("),
    ],
    ids=["skeleton", "estimator", "prints", "function"],
)
def test_grade_with_interpreter_correct_attempt(source):
    report = grade_externally(source)
    assert report.passed
    assert f"Python {sys.version.split()[0]} with NumPy {np.__version__}" in report.notes[0]


@pytest.mark.parametrize(
    ("source", "title", "lines"),
    [
        (SIGNATURE + "return 1 / 0", "ZeroDivisionError", (2,)),
        ("a = 1\nb = c", "NameError", (2,)),
        ("a = 1\nb = (", "SyntaxError", (2,)),
        ("a = 1", "solution", ()),
        (SIGNATURE + "return (label for label in y_train)", "wrong predictions", ()),
        (SIGNATURE + "__import__('os')._exit(0)", "exit code 0", ()),
    ],
)
def test_grade_with_interpreter_failing_attempt(source, title, lines):
    (finding,) = grade_externally(source).findings
    assert title in finding.title
    assert finding.lines == lines


def test_grade_with_interpreter_violation():
    report = grade_externally(read_attempt("platform/np_pow"))
    assert report.findings == ()
    assert not report.passed


def test_grade_with_interpreter_unfinished_drill():
    report = grade_externally(build_skeleton(), in_drill=True)
    assert report.step_statuses == dict.fromkeys([1, 2, 3, 4], StepStatus.UNIMPLEMENTED)


def test_grade_with_interpreter_one_step_drill():
    with pytest.raises(InputError, match="all four steps"):
        grade_externally(build_skeleton(), in_drill=True, drill_step=2)


def test_grade_with_interpreter_working_directory_is_empty():
    assert (
        grade_externally("import os\nassert not os.listdir()\n" + build_attempt("plain")).findings
        == ()
    )


def test_grade_with_interpreter_blocks_write_outside_working_directory(tmp_path):
    path = tmp_path / "output.txt"
    assert grade_externally(f"open({str(path)!r}, 'w')\n" + build_attempt("plain")).findings
    assert not path.exists()


@posix_only
def test_grade_with_interpreter_cpu_timeout(monkeypatch):
    monkeypatch.setattr(supervisor, "CPU_TIMEOUT_SECONDS", 0.2)
    (finding,) = grade_externally(SIGNATURE + "while True: pass").findings
    assert "0.2 seconds of CPU time" in finding.title
    assert finding.case


def test_grade_with_interpreter_wall_timeout(monkeypatch):
    monkeypatch.setattr(supervisor, "WALL_TIMEOUT_SECONDS", 5)
    (finding,) = grade_externally("import time\ntime.sleep(60)").findings
    assert "5 seconds" in finding.title


def test_check_missing_executable(run_cli_expecting_error, tmp_path):
    (tmp_path / "attempt.py").write_text(build_attempt("plain"))
    message = run_cli_expecting_error("check", "attempt.py", "--python", "./missing")
    assert "'./missing'" in message


@posix_only
@pytest.mark.parametrize(
    ("content", "cause"), [("#!/bin/sh\necho broken >&2\n", "broken"), ("text", "cannot run")]
)
def test_grade_with_interpreter_broken_executable(content, cause, tmp_path):
    executable = tmp_path / "python"
    executable.write_text(content)
    executable.chmod(0o755)
    with pytest.raises(InputError, match=cause):
        grade_externally(build_attempt("plain"), executable)


@posix_only
def test_grade_with_interpreter_without_numpy(tmp_path, monkeypatch):
    venv.create(tmp_path / "bare", symlinks=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", np.__path__[0].removesuffix("numpy"))
    with pytest.raises(InputError, match="No module named 'numpy'"):
        grade_externally(build_attempt("plain"), "bare/bin/python")
