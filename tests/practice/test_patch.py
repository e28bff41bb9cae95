"""Encoding a patched source, and formatting the changes."""

import shutil
import subprocess
from pathlib import Path

import pytest

from nbkit.errors import InputError
from nbkit.practice.patch import encode_patched_file, format_changed_lines, format_unified_diff

PATH = Path("my file.py")
# The original file, the patched source and the expected patched file.
PATCHED_FILES = {
    "utf_8": (b"a  # \xc2\xb5\n", "b  # \u00b5\n", b"b  # \xc2\xb5\n"),
    "bom_and_crlf": (b"\xef\xbb\xbfa\r\nb\r\n", "c\na\nb\n", b"\xef\xbb\xbfc\r\na\r\nb\r\n"),
    "carriage_returns": (b"a\rb\rc\r", "a\nd\nc\n", b"a\rd\rc\r"),
    "mixed_line_endings": (b"a\r\nb\nc\r\n", "a\nb\nd\n", b"a\r\nb\nd\r\n"),
    "no_final_newline": (b"a\r\nb", "a\nb\nc", b"a\r\nb\r\nc"),
    "form_feed": (b"a\x0c\nb\n", "a\x0c\nc\n", b"a\x0c\nc\n"),
    "shift_jis": (
        b"# coding: shift_jis\na  # \x95\x5c\n",
        "# coding: shift_jis\nb  # \u8868\n",
        b"# coding: shift_jis\nb  # \x95\x5c\n",
    ),
    # cp932 encodes this character as 81 E0, although it also decodes 87 90 to it.
    "character_with_two_codes": (
        b"# coding: cp932\n# \x87\x90\na\n",
        "# coding: cp932\n# \u2252\nb\n",
        b"# coding: cp932\n# \x87\x90\nb\n",
    ),
}


@pytest.mark.parametrize("name", PATCHED_FILES)
def test_encode_patched_file_preserves_format(name):
    content, patched_source, expected = PATCHED_FILES[name]
    assert encode_patched_file(PATH, content, patched_source) == expected


@pytest.mark.parametrize(
    "patched_source",
    ["# coding: cp1252\n# \u00b5 \u03c3\n", "import math\n# coding: cp1252\n# \u00b5\n"],
    ids=["unencodable_character", "displaced_declaration"],
)
def test_encode_patched_file_rejects_lossy_result(patched_source):
    with pytest.raises(InputError, match="encoding, cp1252"):
        encode_patched_file(PATH, b"# coding: cp1252\n# \xb5\n", patched_source)


@pytest.mark.skipif(not shutil.which("patch"), reason="needs the patch program")
@pytest.mark.parametrize("name", PATCHED_FILES)
def test_format_unified_diff_applies_with_patch_program(tmp_path, name):
    content, _, expected = PATCHED_FILES[name]
    (tmp_path / PATH).write_bytes(content)
    diff = format_unified_diff(PATH, content, expected)
    subprocess.run(["patch", "-s", "-p0"], input=diff, cwd=tmp_path, check=True)
    assert (tmp_path / PATH).read_bytes() == expected


def test_format_changed_lines_locates_each_change():
    assert list(format_changed_lines(PATH, "a\nb\nc\n", "x\na\nb\ny\n")) == [
        "my file.py:1: insert above this line",
        "+ x",
        "my file.py:3: replace",
        "- c",
        "+ y",
    ]
