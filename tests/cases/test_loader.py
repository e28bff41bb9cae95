"""Tests for loading a case from each kind of CASE argument."""

import io
import os
import re
import sys

import pytest

from nbkit.cases import loader
from nbkit.cases.loader import load_case, parse_case
from nbkit.errors import InputError
from nbkit.paths import CASES_DIRECTORY, PROJECT_ROOT

PASTED_TEXT = "x_train = [[0], [9]]\r\ny_train = ['é', 'b']\r\nx_test = [[1]]\r\n"
JSON_TEXT = '\r\n{"x_train": [[0], [9]],\r\n "y_train": ["é", "b"], "x_test": [[1]]}'


@pytest.fixture(params=["file", "stdin"])
def load_bytes(request, tmp_path, monkeypatch):
    """Return a function that loads a case from bytes in a file or on standard input."""

    def load_content(content, encoding=None):
        if request.param == "stdin":
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
            return load_case("-", encoding)
        (tmp_path / "case.txt").write_bytes(content)
        return load_case(str(tmp_path / "case.txt"), encoding)

    return load_content


@pytest.mark.parametrize("text", [PASTED_TEXT, JSON_TEXT])
@pytest.mark.parametrize(
    ("codec", "encoding"),
    [("utf-8", None), ("utf-8-sig", None), ("utf-16", None), ("cp1252", "cp1252"), ("gbk", "gbk")],
)
def test_load_case_decodes_input(load_bytes, text, codec, encoding):
    assert load_bytes(text.encode(codec), encoding).y_train == ["é", "b"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (JSON_TEXT.encode("cp1252"), "--encoding cp1252"),
        (b"", "empty"),
        (b'{"x_train": [1,,]}', "x_train cannot be read at line 1"),
        pytest.param(b"[" * 30, "nested over 20 levels", id="nested"),
        (b"[1]", "'y_train' is missing"),
        (b'{"x_train": [[1]], "y_train": [1]}', "'x_test' is missing"),
        (b"a,b\n1,2\n3,4\n", "is a table, not a case"),
    ],
)
def test_load_case_rejects_malformed_input(load_bytes, content, message):
    with pytest.raises(InputError, match=message):
        load_bytes(content)


def test_load_case_rejects_input_over_size_limit(load_bytes, monkeypatch):
    monkeypatch.setattr(loader, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="at most"):
        load_bytes(PASTED_TEXT.encode())


def test_load_case_parses_argument_as_text():
    assert load_case(PASTED_TEXT).x_test == [[1]]


def test_load_case_lists_builtin_cases_for_unknown_name():
    with pytest.raises(InputError, match="far_querry: No such file or built-in case") as error:
        load_case("far_querry")
    listed_names = re.findall(r"\w+", " ".join(error.value.args[1:]))
    assert listed_names == sorted(path.stem for path in CASES_DIRECTORY.rglob("*.json"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("line_ending", ["\n", ""])
def test_load_case_reads_terminal_until_one_ctrl_d(monkeypatch, capsys, line_ending):
    controller_fd, terminal_fd = os.openpty()
    os.write(controller_fd, f"{PASTED_TEXT.strip()}{line_ending}\x04".encode())
    with open(terminal_fd) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        case = load_case("-")
    os.close(controller_fd)
    assert case.x_test == [[1]]
    assert "Ctrl-D" in capsys.readouterr().err


def test_documented_cases_have_correct_answers():
    page = (PROJECT_ROOT / "docs" / "cases.md").read_text(encoding="utf-8")
    snippets = re.findall(r"(?s)```(?:text|json|python)\n(.*?)```", page)
    assert snippets
    for snippet in snippets:
        case = parse_case(snippet, "docs/cases.md")
        assert case.expected == case.predict_labels()
