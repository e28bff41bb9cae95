"""Tests for reading and writing files."""

import errno
import os
import signal
import subprocess
import sys

import pytest

from nbkit import files
from nbkit.paths import PROJECT_ROOT

requires_file_size_limit = pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_FSIZE")


def write_over_size_limit(path, signal_action):
    program = (
        "import pathlib, resource, signal; from nbkit.files import write_file_atomically\n"
        "resource.setrlimit(resource.RLIMIT_CORE, (0, 0))\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))\n"
        f"signal.signal(signal.SIGXFSZ, signal.{signal_action})\n"
        f"write_file_atomically(pathlib.Path({str(path)!r}), bytes(10**5))"
    )
    command = [sys.executable, "-B", "-c", program]
    return subprocess.run(command, cwd=PROJECT_ROOT, capture_output=True, text=True)


@pytest.fixture
def target_path(tmp_path):
    path = tmp_path / "a.png"
    path.write_text("original")
    return path


def test_find_unused_paths_uses_one_suffix_for_all_paths(tmp_path):
    (tmp_path / "b.png").touch()
    (tmp_path / "a-2.png").touch()
    paths = files.find_unused_paths([tmp_path / "a.png", tmp_path / "b.png"])
    assert [path.name for path in paths] == ["a-3.png", "b-3.png"]


def test_decode_text_removes_bom_and_normalizes_newlines():
    assert files.decode_text(b"\xef\xbb\xbfa\r\nb\rc", "data.txt", "utf-8") == "a\nb\nc"


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions and symlinks")
def test_write_file_atomically_preserves_mode_and_symlink(target_path):
    target_path.chmod(0o640)
    link_path = target_path.with_name("link.png")
    link_path.symlink_to(target_path)
    files.write_file_atomically(link_path, b"new")
    assert target_path.read_bytes() == b"new"
    assert target_path.stat().st_mode & 0o777 == 0o640
    assert link_path.is_symlink()


@requires_file_size_limit
def test_write_file_atomically_preserves_target_on_failure(target_path):
    result = write_over_size_limit(target_path, "SIG_IGN")
    assert f"InputError: {target_path}: {os.strerror(errno.EFBIG)}" in result.stderr
    assert target_path.read_text() == "original"
    assert list(target_path.parent.iterdir()) == [target_path]


@requires_file_size_limit
def test_write_file_atomically_preserves_target_when_killed(target_path):
    result = write_over_size_limit(target_path, "SIG_DFL")
    assert result.returncode == -signal.SIGXFSZ
    assert target_path.read_text() == "original"
