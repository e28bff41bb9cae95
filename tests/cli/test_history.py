"""`nbkit history`."""

import shutil
from pathlib import Path

import pytest

from nbkit.grading.mistakes import MISTAKES
from nbkit.practice import history
from nbkit.practice.history import FIX_MARKER, HISTORY_PATH


def test_history_opens_version_1_file(run_cli):
    HISTORY_PATH.parent.mkdir()
    shutil.copy(Path(__file__).parents[1] / "data" / "history_v1.jsonl", HISTORY_PATH)
    result = run_cli("history")
    assert result.exit_code == 0
    assert result.stderr == ""
    assert [" ".join(line.split()) for line in result.stdout.splitlines()[1:]] == [
        "2027-01-02 09:00 all steps 17:30 3 1 n-minus-1, argmin",
        "2027-01-03 09:00 step 1, NumPy 2:05 2 0 n-minus-1",
        "",
        "Best time: 17:30 (all steps), 2:05 (step 1)",
        f"Repeated mistake: {MISTAKES['n-minus-1'].title} (2 drills)",
        "Next: nbkit drill --step 1 (step 1 failed or needed hints)",
    ]


def test_history_reports_invalid_lines(run_cli):
    HISTORY_PATH.parent.mkdir()
    HISTORY_PATH.write_text("\n[]\n{\n")
    result = run_cli("history")
    assert "history.jsonl:2:" in result.stderr
    assert "2 lines" in result.stderr
    assert "no drills" in result.stdout


@pytest.mark.parametrize(
    ("lines_before_pass", "lines_after_pass", "has_best_time"),
    [
        ([], [FIX_MARKER], True),
        (["a", "a", "b"], [], True),
        (["a", "a", "a"], [], False),
        ([FIX_MARKER], [], False),
    ],
)
def test_history_has_no_best_time_if_solution_was_shown(
    run_cli, lines_before_pass, lines_after_pass, has_best_time
):
    run_cli("drill")
    drill = history.read_history().current
    for line in lines_before_pass:
        history.append_record(drill, "hint", step=None if line == FIX_MARKER else 3, line=line)
    history.append_record(drill, "check", passed=True)
    for line in lines_after_pass:
        history.append_record(drill, "hint", step=3, line=line)
    assert ("Best time: 0:0" in run_cli("history").stdout) == has_best_time
