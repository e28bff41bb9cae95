"""Tests of the worker process: its limits, its failures and its cleanup."""

import os
import signal
import subprocess
import sys
import time

import pytest

from nbkit.cases.model import Case
from nbkit.errors import InputError
from nbkit.grading.isolation import supervisor
from nbkit.grading.report import GradingRequest, Step
from nbkit.paths import PROJECT_ROOT
from tests.support.attempt_builder import build_attempt, convert_to_free_form

psutil = pytest.importorskip("psutil")
pytest.importorskip("numpy")

CASE = Case([[0.0], [1.0], [8.0], [9.0]], [0, 0, 1, 1], [[7.5]], [1])
INCORRECT_SOURCE = build_attempt("plain", "max(scores)", "min(scores)")
HANG_IN_C = "sum(range(10**12))"


def build_source(*lines):
    """Return an attempt whose `solution` consists of `lines`, from line 2 on."""
    return "\n    ".join(["def solution(x_train, y_train, x_test):", *lines]) + "\n"


@pytest.fixture
def short_timeout(monkeypatch):
    monkeypatch.setattr(supervisor, "CPU_TIMEOUT_SECONDS", 0.5)
    monkeypatch.setattr(supervisor, "RERUN_TIMEOUT_FRACTION", 1)


@pytest.fixture
def break_pipeline(monkeypatch):
    """Return a function that makes a function of the pipeline raise TypeError in the worker."""

    def disable_function(name):
        statements = f"import nbkit.grading.pipeline as p; p.{name} = None; main()"
        script = supervisor._WORKER_SCRIPT.replace("main()", statements)
        monkeypatch.setattr(supervisor, "_WORKER_SCRIPT", script)

    return disable_function


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "limits", "title_fragment"),
    [
        ("import os; os._exit(0)", {}, "terminated the process"),
        ("return 10 ** 10 ** 9", {"CPU_TIMEOUT_SECONDS": 0.25}, "0.25 seconds of CPU time"),
        (f"return b'x' * 10**8, {HANG_IN_C}", {"MAX_MEMORY_BYTES": 10**8}, "memory limit"),
        ("import time; time.sleep(99)", {"WALL_TIMEOUT_SECONDS": 1}, "1 seconds of elapsed time"),
        ("print(input())", {}, "EOFError"),
    ],
)
def test_grade_attempt_stops_attempt(monkeypatch, body, limits, title_fragment):
    for name, value in limits.items():
        monkeypatch.setattr(supervisor, name, value)
    report = supervisor.grade_attempt(GradingRequest(build_source(body), is_patched=True))
    assert title_fragment in report.findings[0].title
    assert psutil.Process().children() == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "statement", ["while n < 1:\n        n = abs(n)\n        n = min(n, 0)", "return 10 ** 10 ** 9"]
)
def test_grade_attempt_locates_timeout(short_timeout, statement):
    report = supervisor.grade_attempt(GradingRequest(build_source("n = 0", statement)))
    assert report.findings[0].lines == (3,)
    assert report.findings[0].case


@pytest.mark.slow
def test_cpu_timeout_excludes_sleep(monkeypatch):
    monkeypatch.setattr(supervisor, "CPU_TIMEOUT_SECONDS", 0.1)
    source = f"import time\ntime.sleep(0.2)\n{build_attempt('plain')}"
    assert supervisor.run_attempt(GradingRequest(source, case=CASE)).passed


def test_internal_error_before_verdict_raises(break_pipeline):
    break_pipeline("build_verdict")
    with pytest.raises(InputError, match="in nbkit, not in your code: TypeError"):
        supervisor.grade_attempt(GradingRequest(INCORRECT_SOURCE))


@pytest.mark.parametrize("is_debug", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_internal_error_after_verdict_keeps_verdict(break_pipeline, monkeypatch, capfd, is_debug):
    monkeypatch.setenv("NBKIT_DEBUG", str(int(is_debug)))
    break_pipeline("repair_program")
    report = supervisor.grade_attempt(GradingRequest(INCORRECT_SOURCE))
    assert report.failed_steps == [Step.PREDICTION]
    assert report.internal_error.startswith("Traceback")
    assert (report.internal_error in capfd.readouterr().err.replace("\r\n", "\n")) == is_debug


@pytest.mark.slow
def test_internal_error_after_comparison_keeps_comparison(break_pipeline):
    break_pipeline("repair_program")
    comparison = supervisor.run_attempt(GradingRequest(INCORRECT_SOURCE, case=CASE))
    assert comparison.first_difference
    assert "TypeError" in comparison.internal_error


@pytest.mark.slow
def test_on_verdict_is_called_before_diagnosis():
    verdicts = []
    source = build_attempt("numpy", "/ (2 * v)", "/ v")
    report = supervisor.grade_attempt(GradingRequest(source), verdicts.append)
    assert [verdict.mistake_keys for verdict in verdicts] == [[]]
    assert report.mistake_keys == ["two-dropped"]


@pytest.mark.slow
def test_repair_skips_patch_that_hangs(short_timeout):
    # Only a patched source reaches the hang, because the original returns a wrong label.
    hang = f"max(scores) == min(scores) or scores[best] < max(scores) or {HANG_IN_C}"
    old = "return self.classes[scores.index(max(scores))]"
    new = f"best = scores.index(min(scores))\n        {hang}\n        return self.classes[best]"
    request = GradingRequest(build_attempt("plain", old, new))
    report = supervisor.grade_attempt(request, needs_patch=True)
    assert report.failed_steps == [Step.PREDICTION]
    assert supervisor.grade_attempt(GradingRequest(report.patched_source)).passed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "expected_start"),
    [
        (
            (PROJECT_ROOT / "tests/data/attempts/drills/output_before_timeout.py").read_text(),
            "class 0 row [7.5]\nclass 0 row [7.5]\n",
        ),
        (build_source("print(x_test, end='')", HANG_IN_C) + "print('loaded')", "loaded\n[[7.5]]"),
        (f"print('loading')\n{HANG_IN_C}", "loading\n"),
        (build_source("print(x_test)", "import os; os._exit(1)"), "[[7.5]]\n"),
    ],
    ids=["recognized loop", "timeout", "timeout on load", "exit"],
)
def test_run_attempt_keeps_output_of_stopped_attempt(short_timeout, source, expected_start):
    comparison = supervisor.run_attempt(GradingRequest(source, case=CASE))
    assert comparison.captured_output.startswith(expected_start)
    assert comparison.errors


@pytest.mark.slow
@pytest.mark.parametrize(
    ("replacements", "expected_steps"),
    [
        (["scores = []", f"scores = [{HANG_IN_C}]"], (4,)),
        (["scores = []", "while abs(sum(self.gaussian_density(0, x))) + 1: scores = []"], (4,)),
        (["out = []", f"out = [{HANG_IN_C}]", "prior = [", f"prior = {HANG_IN_C}, ["], (2, 3)),
        (["scores = []", "__import__('os')._exit(1)"], (4,)),
    ],
    ids=["timeout", "loop that calls step 3", "two timeouts", "exit"],
)
def test_needs_patch_replaces_stopped_steps(short_timeout, verdict, replacements, expected_steps):
    request = GradingRequest(build_attempt("plain", *replacements))
    report = supervisor.grade_attempt(request, needs_patch=True)
    assert report.replaced_steps == expected_steps
    assert verdict(report.patched_source).passed


@pytest.mark.slow
@pytest.mark.parametrize("needs_patch", [False, True])
def test_stopped_attempt_has_no_patch_by_default_or_outside_skeleton(short_timeout, needs_patch):
    source = build_attempt("plain", "scores = []", f"scores = [{HANG_IN_C}]")
    request = GradingRequest(convert_to_free_form(source) if needs_patch else source)
    assert supervisor.grade_attempt(request, needs_patch=needs_patch).patched_source is None


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(
    ("signal_name", "exit_code"), [("SIGINT", 130), ("SIGTERM", 130), ("SIGKILL", -9)]
)
def test_interrupted_check_leaves_no_process(tmp_path, signal_name, exit_code):
    (tmp_path / "attempt.py").write_text("open('started', 'w').close()\n10 ** 10 ** 9")
    check = subprocess.Popen(
        [sys.executable, "-m", "nbkit", "check"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(PROJECT_ROOT), "TMPDIR": str(tmp_path)},
        # A background job inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while check.poll() is None and not any(tmp_path.glob("*/scratch/started")):
        time.sleep(0.02)
    workers = psutil.Process(check.pid).children(recursive=True)
    check.send_signal(getattr(signal, signal_name))
    assert check.wait(30) == exit_code
    _, remaining = psutil.wait_procs(workers, timeout=0.5)
    assert {process.status() for process in remaining} <= {psutil.STATUS_ZOMBIE}
