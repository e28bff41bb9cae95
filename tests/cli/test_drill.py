"""`nbkit drill`, and the drill's timer and history."""

import ast
from datetime import timedelta
from pathlib import Path

import pytest

from nbkit.grading.report import Report
from nbkit.practice import history
from nbkit.practice.workspace import ATTEMPT_PATH
from tests.support.attempt_builder import PLAIN_STEP_BODIES, apply_replacements, fill_skeleton


def start_drill_at(offset):
    """Record a drill that starts at `offset` from now, with an empty attempt."""
    history.append_record(history.Drill(history.get_current_time() + offset), "start")
    ATTEMPT_PATH.touch()


@pytest.mark.slow
def test_drill_from_skeleton_to_pass(run_cli, in_process):
    assert run_cli("drill", "--minutes", 10, "--lists").exit_code == 0
    source = fill_skeleton(PLAIN_STEP_BODIES, skeleton=ATTEMPT_PATH.read_text())
    assert run_cli("check").exit_code == 1

    ATTEMPT_PATH.write_text(apply_replacements(source, "math.log(self.prior[i]) + ", ""))
    assert "of 10:00" in run_cli("check").stdout
    for _ in range(3):
        run_cli("hint")

    ATTEMPT_PATH.write_text(source)
    assert "is not a best time" in run_cli("check").stdout
    assert "already passed" in run_cli("check").stdout
    *_, check_count, hint_count, mistakes = run_cli("history").stdout.splitlines()[1].split()
    assert check_count == "3"
    assert hint_count == "3"
    assert mistakes == "prior-dropped"
    created_names = {path.name for path in Path().rglob("*")}
    assert created_names == {
        ".gitignore",
        ".nbkit",
        "attempt.py",
        "failing_case.json",
        "history.jsonl",
    }


@pytest.mark.parametrize("options", [[], ["--numpy"]])
def test_drill_skeleton_contains_no_solution(run_cli, options):
    run_cli("drill", *options)
    source = ATTEMPT_PATH.read_text()
    definitions = ast.parse(source).body[1:]
    assert [node.name for node in definitions] == ["NaiveBayesClassifier", "solution"]
    assert [term for term in ("log(", "sqrt", "exp", "epsilon", "1e-") if term in source] == []
    assert source.count("np.array(") == 3


def test_drill_header_describes_one_step_with_lists(run_cli):
    run_cli("drill", "--step", 2, "--lists")
    header = ATTEMPT_PATH.read_text().partition("\n\n")[0]
    assert "Implement step 2" in header
    assert "plain lists" in header
    assert "provides self.classes, self.mean and self.variance" in header


def test_drill_archives_each_previous_attempt(run_cli):
    for number in range(3):
        content = b"\xff attempt %d" % number
        ATTEMPT_PATH.write_bytes(content)
        archive_path = Path(run_cli("drill").stdout.splitlines()[0].split()[-1])
        assert archive_path.read_bytes() == content
    assert len(list(Path(".nbkit/attempts").iterdir())) == 3


@pytest.mark.parametrize("minutes", ["nan", "0", "1441"])
def test_drill_rejects_invalid_minutes(run_cli_expecting_error, minutes):
    assert f"--minutes is {minutes}" in run_cli_expecting_error("drill", "--minutes", minutes)


def test_drill_rejects_directory_named_like_attempt(run_cli_expecting_error):
    ATTEMPT_PATH.mkdir()
    assert "is a directory" in run_cli_expecting_error("drill")


def test_drill_passes_after_target_time(run_cli, stub_grader):
    stub_grader(Report())
    start_drill_at(timedelta(minutes=-61))
    result = run_cli("check")
    assert result.exit_code == 0
    assert "1:01:" in result.stdout
    assert "over the target" in result.stdout


def test_drill_is_untimed_if_clock_was_set_back(run_cli, stub_grader):
    stub_grader(Report())
    start_drill_at(timedelta(hours=1))
    assert "set back" in run_cli("check").stdout
    history_output = run_cli("history").stdout
    assert "untimed" in history_output
    assert "Best time: none yet" in history_output
