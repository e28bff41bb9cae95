"""Encode a patched source like the learner's file, and format the changes as a diff."""

import codecs
import difflib
import io
import os
import tokenize
from collections.abc import Iterator, Sequence
from pathlib import Path

from nbkit.errors import InputError
from nbkit.practice.source_file import decode_source

_NO_NEWLINE_MARKER = b"\n\\ No newline at end of file\n"


def encode_patched_file(path: Path, content: bytes, patched_source: str) -> bytes:
    """Return `patched_source` in the encoding, line endings and byte-order mark of `content`.

    `content` is the original file at `path`. Unchanged lines keep their exact bytes.

    Raises:
        InputError: Python would not decode the result as `patched_source`.
    """
    encoding = tokenize.detect_encoding(io.BytesIO(content).readline)[0].removesuffix("-sig")
    bom = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
    encoded_lines = content.removeprefix(bom).splitlines(keepends=True)
    first_line = b"".join(encoded_lines[:1])
    newline = first_line.removeprefix(first_line.rstrip(b"\r\n")) or b"\n"
    old_lines = io.StringIO(decode_source(content, path)).readlines()
    new_lines = io.StringIO(patched_source).readlines()

    patched_content = bom
    try:
        for tag, old_start, old_end, new_start, new_end in _compute_opcodes(old_lines, new_lines):
            if tag == "equal":
                patched_content += b"".join(encoded_lines[old_start:old_end])
            else:
                new_text = "".join(new_lines[new_start:new_end])
                patched_content += new_text.encode(encoding).replace(b"\n", newline)
        # A codec may map two characters to one code, and a patch may displace the declaration.
        is_lossless = decode_source(patched_content, path).rstrip() == patched_source.rstrip()
    except UnicodeError, InputError:
        is_lossless = False
    if not is_lossless:
        raise InputError(
            f"{path}: The patch cannot be written in the file's encoding, {encoding}. The file is "
            "unchanged. Save it as UTF-8, delete its `# coding` comment and try again."
        )
    return patched_content


def format_unified_diff(path: Path, old_content: bytes, new_content: bytes) -> bytes:
    """Return the diff with which `patch -p0` turns `old_content` at `path` into `new_content`."""
    name = os.fsencode(path.as_posix())
    # `patch` accepts a space in a file name only if a tab ends the name.
    header = name + b"\t" if b" " in name else name
    old_lines, new_lines = io.BytesIO(old_content).readlines(), io.BytesIO(new_content).readlines()
    lines = difflib.diff_bytes(difflib.unified_diff, old_lines, new_lines, header, header)
    return b"".join(line if line.endswith(b"\n") else line + _NO_NEWLINE_MARKER for line in lines)


def format_changed_lines(path: Path, source: str, patched_source: str) -> Iterator[str]:
    """Yield the lines that a patch removes (-) and adds (+), each group under its "FILE:LINE:"."""
    old_lines, new_lines = source.split("\n"), patched_source.split("\n")
    for tag, old_start, old_end, new_start, new_end in _compute_opcodes(old_lines, new_lines):
        if tag != "equal":
            action = "insert above this line" if tag == "insert" else tag
            yield f"{path}:{old_start + 1}: {action}"
            yield from (f"- {line}" for line in old_lines[old_start:old_end])
            yield from (f"+ {line}" for line in new_lines[new_start:new_end])


def _compute_opcodes(
    old_lines: list[str], new_lines: list[str]
) -> Sequence[tuple[str, int, int, int, int]]:
    """Return the `difflib` opcodes that turn `old_lines` into `new_lines`."""
    return difflib.SequenceMatcher(None, old_lines, new_lines, autojunk=False).get_opcodes()
