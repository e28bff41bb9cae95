"""`nbkit` without a command."""

import os
import re
from datetime import UTC, datetime, timedelta

import pytest

from nbkit.practice import history
from nbkit.practice.workspace import ATTEMPT_PATH

START_TIME = datetime(2026, 3, 2, 12, tzinfo=UTC)


def run_status(run_cli):
    """Return the first line of the status and the commands that it suggests."""
    result = run_cli()
    assert result.exit_code == 0
    assert result.stderr == ""
    assert result.stdout.endswith("nbkit --help\n")
    lines = result.stdout.splitlines()
    assert max(map(len, lines)) <= 80
    return lines[0], re.findall(r"^  nbkit (.+?)  ", result.stdout, re.MULTILINE)


def test_status_in_empty_directory(run_cli):
    _, commands = run_status(run_cli)
    assert commands == ["solve --explain", "show", "drill"]
    assert os.listdir() == []


@pytest.mark.parametrize(
    ("elapsed_minutes", "expected_text"),
    [(4, "11:00 left"), (9000, "15:00 target has expired"), (-5, "attempt.py. Next:")],
)
def test_status_during_drill(run_cli, monkeypatch, elapsed_minutes, expected_text):
    monkeypatch.setattr(history, "get_current_time", lambda: START_TIME)
    run_cli("drill")
    history.append_record(history.read_history().current, "check", passed=False, step=2)
    current_time = START_TIME + timedelta(minutes=elapsed_minutes)
    monkeypatch.setattr(history, "get_current_time", lambda: current_time)
    heading, commands = run_status(run_cli)
    assert expected_text in heading
    assert commands == ["run", "check", "hint"]


def test_status_after_pass_suggests_failed_step(run_cli):
    run_cli("drill", "--lists")
    history.append_record(history.read_history().current, "check", passed=False, step=3)
    history.append_record(history.read_history().current, "check", passed=True)
    _, commands = run_status(run_cli)
    assert commands == ["drill --step 3 --lists", "history"]


def test_status_with_missing_attempt_suggests_new_drill(run_cli):
    run_cli("drill")
    ATTEMPT_PATH.unlink()
    _, commands = run_status(run_cli)
    assert commands == ["drill"]


def test_status_with_corrupt_history_suggests_check(run_cli):
    run_cli("drill")
    history.HISTORY_PATH.write_bytes(b"\xff{")
    _, commands = run_status(run_cli)
    assert commands == ["run", "check", "hint"]
