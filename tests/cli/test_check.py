"""`nbkit check` and its two report formats."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from nbkit.cases.model import Case
from nbkit.cli.rendering.report import render_report
from nbkit.grading.mistakes import MISTAKES
from nbkit.grading.report import (
    Evidence,
    ExpressionMismatch,
    Finding,
    PassCount,
    Report,
    StepStatus,
    Violation,
)
from nbkit.paths import PROJECT_ROOT
from nbkit.practice import history
from nbkit.practice.workspace import ATTEMPT_PATH
from tests.support.attempt_builder import (
    NUMPY_STEP_BODIES,
    PLAIN_STEP_BODIES,
    build_attempt,
    fill_skeleton,
)

pytest.importorskip("psutil")

SOURCE = "import os\nvariance = rows.std(axis=0)  # [bold]\n"
INPUTS = {"x_train": [[4.0], [1.0]], "y_train": [0, 1], "x_test": [[0.0]]}
REPORT = Report(
    findings=(
        Finding(
            "wrong function",
            steps=(1,),
            lines=(2,),
            case=Case(**INPUTS, expected=[0]),
            evidence=Evidence(
                mismatch=ExpressionMismatch("rows.std(axis=0)", [float("nan")], [2.25]),
                predictions=([1], [0]),
            ),
        ),
    ),
    step_statuses={1: StepStatus.FAILED} | dict.fromkeys((2, 3, 4), StepStatus.PASSED),
    pass_counts=(PassCount("official", 1, 1), PassCount("basic", 6, 32)),
    violations=(Violation("Do not import os.", (1,)),),
)
MISSING_PRIOR = ("math.log(self.prior[i]) + ", "")


@pytest.fixture
def check_report(run_cli, stub_grader):
    """Return a function that runs `nbkit check` with options on a file that gets a given report."""
    ATTEMPT_PATH.write_text(SOURCE)

    def run_check(report, *options):
        stub_grader(report)
        return run_cli("check", *options)

    return run_check


def build_report(finding_count):
    """Return `REPORT` with `finding_count` findings, each of a different known mistake."""
    findings = [
        Finding(mistake.title, mistake.steps[:1], mistake.key, lines=(2,))
        for mistake in list(MISTAKES.values())[:finding_count]
    ]
    return REPORT._replace(findings=(REPORT.findings[0], *findings))


def fill_attempt(bodies):
    """Write `bodies` into the drill's skeleton and return the resulting source."""
    source = fill_skeleton(bodies, skeleton=ATTEMPT_PATH.read_text())
    ATTEMPT_PATH.write_text(source)
    return source


def parse_suggested_command(stdout):
    """Return the arguments of the `nbkit` command on the last line of `stdout`."""
    return shlex.split(stdout.splitlines()[-1])[1:]


def test_check_text_format(check_report):
    result = check_report(REPORT)
    assert result.exit_code == 1
    assert result.stdout.splitlines()[:-1] == [
        "attempt.py: FAILED",
        "Tests passed: official 1/1, basic 6/32",
        "  step 1  get_descriptives  failed",
        "  step 2  get_priors        passed",
        "  step 3  gaussian_density  passed",
        "  step 4  get_prediction    passed",
        "",
        "1. step 1: wrong function",
        "   attempt.py:2: variance = rows.std(axis=0)  # [bold]",
        '   Input: {"x_train": [[4.0], [1.0]], "y_train": [0, 1], "x_test": [[0.0]]}',
        "   `rows.std(axis=0)` is [nan]; expected [2.25].",
        "   Prediction is [1]; expected [0].",
        "",
        "Do not import os.",
        "   attempt.py:1: import os",
        "",
        "Reproduce finding 1 with:",
    ]


def test_check_json_format(check_report):
    result = check_report(REPORT, "--format", "json")
    report = json.loads(result.stdout, parse_constant=pytest.fail)
    assert result.exit_code == 1
    assert report["passed"] is False
    assert report["tests"]["basic"] == {"passed": 6, "total": 32}
    assert report["steps"] == {"1": "failed", "2": "passed", "3": "passed", "4": "passed"}
    assert report["violations"] == [{"message": "Do not import os.", "lines": [1]}]
    (finding,) = report["findings"]
    assert finding["mistake"] is None
    assert finding["title"] == "wrong function"
    assert finding["steps"] == [1]
    assert finding["lines"] == [2]
    assert finding["input"] == INPUTS | {"expected": [0]}


def test_check_json_format_in_passing_drill(run_cli, stub_grader):
    run_cli("drill")
    stub_grader(Report())
    result = run_cli("check", "--format", "json")
    assert result.exit_code == 0
    assert json.loads(result.stdout)["passed"] is True
    assert history.read_history().current.passed


@pytest.mark.parametrize("command", ["check", "hint", "fix"])
def test_internal_error_is_reported_in_one_line(command, run_cli, stub_grader):
    ATTEMPT_PATH.write_text(SOURCE)
    stub_grader(REPORT._replace(internal_error="Traceback: KeyError"))
    result = run_cli(command)
    (line,) = [line for line in result.stderr.splitlines() if "internal error" in line]
    assert "NBKIT_DEBUG=1" in line
    assert "KeyError" not in result.stdout + result.stderr


def test_check_many_findings_fit_one_screen(check_report):
    report = build_report(10)
    stdout = check_report(report).stdout
    assert [key for key in report.mistake_keys if f"[{key}]" not in stdout] == []
    assert len(stdout.splitlines()) <= 45


def test_render_report_fits_small_terminal():
    lines = render_report(ATTEMPT_PATH, "\n" + "x" * 90, build_report(5), 17, terminal_width=80)
    assert lines[0] == "attempt.py: FAILED"
    assert sum(len(line) // 81 + 1 for line in lines) <= 17


def test_check_prints_verdict_if_history_is_unwritable(run_cli, stub_grader, monkeypatch):
    def raise_permission_error(*_):
        raise PermissionError(13, "Permission denied", ".nbkit")

    run_cli("drill")
    stub_grader(Report())
    monkeypatch.setattr(history, "append_check", raise_permission_error)
    result = run_cli("check")
    assert result.exit_code == 0
    assert result.stdout.startswith("attempt.py: PASSED")
    assert ".nbkit: Permission denied" in result.stderr


def test_check_saves_large_failing_case(check_report, run_cli):
    case = Case([[float(value)] for value in range(60)], [0, 1] * 30, [[0.0]], [0])
    result = check_report(Report((Finding("wrong predictions", case=case),)))
    assert "Input: 60 training rows with 1 feature." in result.stdout
    assert result.stdout.endswith(" --case .nbkit/failing_case.json\n")
    assert run_cli("solve", ".nbkit/failing_case.json").exit_code == 0


def test_check_rejects_missing_file(run_cli_expecting_error):
    assert "nbkit drill" in run_cli_expecting_error("check")
    assert "missing.py: No such file" in run_cli_expecting_error("check", "missing.py")


@pytest.mark.parametrize("content", [b"PK\3\4\0\0\x81", b"#" * 2**21], ids=["binary", "too_large"])
def test_check_rejects_unreadable_file(content, run_cli_expecting_error):
    ATTEMPT_PATH.write_bytes(content)
    assert "attempt.py" in run_cli_expecting_error("check")


def test_check_rejects_json_with_watch(run_cli_expecting_error):
    assert "--watch" in run_cli_expecting_error("check", "--watch", "--format", "json")


def test_check_one_step_drill(run_cli, in_process):
    run_cli("drill", "--step", 2, "--lists")
    fill_attempt([PLAIN_STEP_BODIES[1]])
    result = run_cli("check")
    assert result.exit_code == 0
    assert result.stdout.count("  step ") == 1
    assert "steps 1, 3 and 4" in result.stdout


@pytest.mark.slow
def test_check_printed_input_reproduces_failure(run_cli, in_process):
    source = "\ufeff" + build_attempt("plain", *MISSING_PRIOR)
    Path("solution.py").write_text(source, "utf-8", newline="\r\n")
    stdout = run_cli("check", "solution.py").stdout
    assert "1. [prior-dropped] step 4: " in stdout
    assert os.listdir() == ["solution.py"]
    assert run_cli(*parse_suggested_command(stdout)).exit_code == 1
    Path("case.json").write_text(stdout.partition("Input: ")[2].splitlines()[0])
    assert run_cli("run", "solution.py", "--case", "case.json").exit_code == 1


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--numpy"]])
def test_check_drill_passes_arrays_to_steps(options, run_cli, in_process):
    run_cli("drill", *options)
    source = "import math\n" + fill_attempt(PLAIN_STEP_BODIES)
    ATTEMPT_PATH.write_text(source)
    assert "no attribute 'count'" in run_cli("check").stdout
    ATTEMPT_PATH.write_text(source.replace("y_train.count", "list(y_train).count"))
    assert run_cli("check").exit_code == 0


@pytest.mark.slow
@pytest.mark.parametrize("next_line", ["import numpy", "        m, v = "])
def test_check_drill_requires_math_import(next_line, run_cli, in_process):
    run_cli("drill")
    source = fill_attempt([body.replace("np.pi", "math.pi") for body in NUMPY_STEP_BODIES])
    assert "name 'math' is not defined" in run_cli("check").stdout
    indent = next_line.removesuffix(next_line.lstrip())
    ATTEMPT_PATH.write_text(source.replace(next_line, f"{indent}import math\n{next_line}"))
    assert run_cli("check").exit_code == 0


@pytest.mark.slow
def test_check_array_code_in_list_drill_gets_note(run_cli, in_process, small_search_budget):
    run_cli("drill", "--step", 1, "--lists")
    fill_attempt(["self.mean = x_train.mean(axis=0)"])
    assert "the steps receive lists" in " ".join(run_cli("check").stdout.split())


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="The test needs POSIX signals.")
def test_check_watch_grades_each_save(tmp_path):
    path = tmp_path / ATTEMPT_PATH
    path.write_text("")
    command = [sys.executable, "-m", "nbkit", "check", "--watch"]
    variables = os.environ | {"PYTHONPATH": str(PROJECT_ROOT)}
    with subprocess.Popen(command, cwd=tmp_path, env=variables, stdout=subprocess.PIPE) as process:

        def read_report():
            return b"".join(iter(lambda: process.stdout.readline().partition(b"Watching")[0], b""))

        try:
            assert b"is empty" in read_report()
            path.write_text(build_attempt("plain"))
            assert b"PASSED" in read_report()
            path.write_bytes(b"\0\0\x81")
            assert b"was not graded" in read_report()
        finally:
            process.terminate()
    assert process.returncode == 2
