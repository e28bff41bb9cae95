"""Reading and decoding attempts, and rejecting notebooks."""

import json
from pathlib import Path

import pytest

from nbkit.errors import InputError
from nbkit.practice.source_file import decode_source
from tests.support.corpus import load_attempts

PATH = Path("attempt.py")
NOTEBOOK = json.dumps({"cells": [{"cell_type": "code", "source": ["x = 1"]}], "nbformat": 4})


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"# \xc2\xb5\n", "# \u00b5\n"),
        (b"\xef\xbb\xbfx = 1\r\ny = 2\r\n", "x = 1\ny = 2\n"),
        (b"# coding: cp1251\n# \xe4\xe0\n", "# coding: cp1251\n# \u0434\u0430\n"),
    ],
)
def test_decode_source_follows_python(content, expected):
    assert decode_source(content, PATH) == expected


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_decode_source_explains_utf_16(encoding):
    with pytest.raises(InputError, match=r"UTF-16.*PowerShell"):
        decode_source("\ufeffx = 1\n".encode(encoding), PATH)


@pytest.mark.parametrize(
    "content", [b"# \xb5\n", b"\n\n\n# \xb5\n", b"# coding: unknown\n", b"# coding: rot13\n"]
)
def test_decode_source_rejects_what_python_cannot_decode(content):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        decode_source(content, PATH)


def test_check_passes_attempt_with_declared_encoding(run_cli, in_process):
    assert run_cli("check", load_attempts("defaults")["shift_jis_declared"].path).exit_code == 0


@pytest.mark.parametrize("command", [["check"], ["hint"], ["run"], ["fix", "--apply"]], ids=str)
@pytest.mark.parametrize("name", ["notebook.ipynb", "renamed.py"])
def test_command_rejects_notebook(run_cli_expecting_error, command, name):
    Path(name).write_text(NOTEBOOK)
    message = run_cli_expecting_error(*command, name)
    assert "%%writefile attempt.py" in message
    assert "!nbkit check" in message
    assert Path(name).read_text() == NOTEBOOK


def test_command_rejects_oversized_notebook_as_notebook(run_cli_expecting_error):
    Path("renamed.py").write_text(NOTEBOOK + " " * 2**21)
    assert "Jupyter notebook" in run_cli_expecting_error("check", "renamed.py")
