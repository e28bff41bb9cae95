"""Tests for argument parsing, error reporting and exit codes."""

import errno
import os
import subprocess
import sys
from unittest.mock import Mock

import pytest

from nbkit import __version__
from nbkit.paths import PROJECT_ROOT


def test_version_option_prints_version(run_cli, capsys):
    with pytest.raises(SystemExit) as exit_info:
        run_cli("--version")
    assert exit_info.value.code == 0
    assert capsys.readouterr().out == f"nbkit {__version__}\n"


@pytest.mark.parametrize(
    ("command", "option"),
    [("check", "--python EXECUTABLE"), ("homework", "--class-names NAMES"), ("drill", "--minutes")],
)
def test_help_option_describes_command(run_cli, capsys, command, option):
    with pytest.raises(SystemExit):
        run_cli(command, "--help")
    help_text = capsys.readouterr().out
    assert f"nbkit {command}" in help_text
    assert option in help_text


def test_main_reports_usage_error(run_cli_expecting_error):
    message = run_cli_expecting_error("show", 5)
    assert "invalid choice" in message
    assert "nbkit show --help" in message


@pytest.mark.parametrize("command", ["solve", "run", "plot", "homework"])
@pytest.mark.parametrize("encoding", ["utf-9", "base64", "rot13", "undefined", ""])
def test_encoding_option_rejects_non_text_codec(run_cli_expecting_error, command, encoding):
    message = run_cli_expecting_error(command, "--encoding", encoding)
    assert f"{encoding!r} is not a text encoding" in message


def test_main_escapes_control_characters_in_errors(run_cli_expecting_error):
    assert "missing\\x1b.json: No such file" in run_cli_expecting_error("solve", "missing\x1b.json")


@pytest.mark.parametrize(
    ("error", "exit_code"),
    [
        (KeyboardInterrupt(), 130),
        (BrokenPipeError(), 141),
        pytest.param(OSError(errno.EINVAL, "Invalid argument"), 141, id="windows-broken-pipe"),
    ],
)
def test_main_exits_silently_when_stopped(run_cli, monkeypatch, error, exit_code):
    monkeypatch.setattr("nbkit.cli.commands.solve.run", Mock(side_effect=error))
    monkeypatch.setattr(os, "dup2", Mock())
    result = run_cli("solve")
    assert result.exit_code == exit_code
    assert result.stderr == ""


def test_main_reports_os_error_with_file_name(run_cli_expecting_error, monkeypatch):
    error = OSError(errno.EINVAL, "Invalid argument", "a?.txt")
    monkeypatch.setattr("nbkit.cli.commands.solve.run", Mock(side_effect=error))
    assert run_cli_expecting_error("solve") == "nbkit: a?.txt: Invalid argument\n"


def test_main_ignores_solution_py_in_working_directory(tmp_path):
    (tmp_path / "solution.py").write_text("raise SystemExit('the wrong file')")
    environment = {**os.environ, "PYTHONPATH": f".{os.pathsep}{PROJECT_ROOT}"}
    command = [sys.executable, "-m", "nbkit", "solve"]
    assert subprocess.check_output(command, cwd=tmp_path, env=environment).strip() == b"[1, 0, 1]"
