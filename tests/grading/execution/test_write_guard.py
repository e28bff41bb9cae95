"""Tests that no run of an attempt modifies files outside its scratch directory."""

import importlib
import os
import sys

import pytest

from nbkit.grading.execution.write_guard import SideEffectBlockedError, restrict_side_effects
from tests.support.attempt_builder import build_attempt, convert_to_free_form

CONTENT = "1.0,0\n2.0,1\n"


@pytest.fixture
def data_path(tmp_path):
    path = tmp_path / "train.csv"
    path.write_text(CONTENT)
    return path


@pytest.fixture
def scratch_directory(tmp_path, monkeypatch):
    directory = tmp_path / "scratch"
    directory.mkdir()
    monkeypatch.chdir(directory)
    return directory


def execute_guarded(statement, directory, path):
    """Execute `statement` under the guard for `directory`, with `path` and its modules in scope."""
    module_names = ["logging", "os", "shutil", "socket", "sqlite3", "subprocess", "sys", "numpy"]
    namespace = {
        name: pytest.importorskip(name) for name in module_names if f"{name}." in statement
    }
    with restrict_side_effects(directory):
        exec(statement, {**namespace, "path": path})


@pytest.mark.parametrize(
    "statement",
    [
        "open(path, 'w')",
        "open(path, 'a')",
        "open(path, 'r+b')",
        "open('../train.csv', 'w')",
        "open(path.with_name('new.csv'), 'x')",
        "os.open(path, os.O_WRONLY | os.O_TRUNC)",
        "path.write_text('')",
        "numpy.savetxt(path, [1])",
        "numpy.zeros(1).tofile(path)",
        "logging.FileHandler(path, 'w')",
        "os.remove(path)",
        "os.truncate(path, 0)",
        "os.rename(path, 'moved')",
        "open('new', 'w').close(); os.replace('new', path)",
        "open('new', 'w').close(); shutil.copy2('new', path)",
        "shutil.rmtree(path.parent)",
        "sqlite3.connect(f'file:{path}.db', uri=True)",
        "os.system('exit')",
        "subprocess.run([sys.executable, '-V'])",
        "socket.socket()",
    ],
)
def test_guard_blocks_side_effect(tmp_path, scratch_directory, data_path, statement):
    with pytest.raises(SideEffectBlockedError):
        execute_guarded(statement, scratch_directory, data_path)
    assert data_path.read_text() == CONTENT
    assert sorted(os.listdir(tmp_path)) == ["scratch", "train.csv"]


@pytest.mark.parametrize(
    "statement", ["open('copy.csv', 'x').close()", "shutil.copyfile(path, 'copy.csv')"]
)
def test_guard_allows_write_in_scratch_directory(scratch_directory, data_path, statement):
    execute_guarded(statement, scratch_directory, data_path)
    assert (scratch_directory / "copy.csv").exists()


def test_guard_error_names_operation_and_path(scratch_directory, data_path):
    with pytest.raises(SideEffectBlockedError, match=r"os\.remove") as error:
        execute_guarded("os.remove(path)", scratch_directory, data_path)
    assert str(data_path) in str(error.value)


def test_guard_allows_bytecode_cache(tmp_path, scratch_directory, monkeypatch):
    (tmp_path / "cached_library.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    with restrict_side_effects(scratch_directory):
        importlib.import_module("cached_library")
    assert os.path.exists(sys.modules.pop("cached_library").__spec__.cached)


def test_verdict_reports_blocked_write_during_load(verdict, data_path):
    report = verdict(f"import math\nlog = open({str(data_path)!r}, 'a')\n{build_attempt('plain')}")
    assert report.findings[0].lines == (2,)
    assert data_path.read_text() == CONTENT


def test_verdict_reports_blocked_write_during_call(verdict, data_path):
    source = f"def solution(x, y, z):\n    print(1, file=open({str(data_path)!r}, 'a'))\n"
    assert verdict(source).findings[0].lines == (2,)
    assert data_path.read_text() == CONTENT


def test_verdict_reports_writing_library_as_forbidden_import(verdict, data_path, monkeypatch):
    data_path.with_name("writing_library.py").write_text(f"open({str(data_path)!r}, 'w')")
    monkeypatch.syspath_prepend(data_path.parent)
    report = verdict(f"import writing_library\n{build_attempt('plain')}")
    assert report.findings == ()
    assert [violation.lines for violation in report.violations] == [(1,)]
    assert data_path.read_text() == CONTENT


def test_verdict_reports_missing_data_file(verdict, scratch_directory):
    report = verdict(f"rows = open('train.csv').read()\n{build_attempt('plain')}")
    assert report.findings[0].lines == (1,)


def test_module_file_is_in_scratch_directory(verdict, environment):
    report = verdict(f"open(__file__ + '.log', 'w').close()\n{build_attempt('plain')}")
    assert report.passed
    assert (environment.scratch_directory / "attempt.py.log").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    "statement",
    [
        "open(LOG_FILE, 'w').write('fitted')",
        "import logging; logging.basicConfig(filename=DATA_FILE); logging.error('fitted')",
        "import threading; threading.Timer(0.001, open, (DATA_FILE, 'w')).start(); 1 / 0",
    ],
)
def test_fix_preserves_file_that_attempt_names(run_cli, data_path, statement):
    pytest.importorskip("numpy")
    pytest.importorskip("psutil")
    source = build_attempt("numpy", "    return model.", f"    {statement}\n    return model.")
    constants = f"DATA_FILE = {str(data_path)!r}\nLOG_FILE = 'logs/debug.log'\n"
    data_path.with_name("attempt.py").write_text(constants + convert_to_free_form(source))
    result = run_cli("fix", "attempt.py")
    assert result.exit_code == 1
    assert "open(DATA_FILE" not in result.stdout
    assert data_path.read_text() == CONTENT
