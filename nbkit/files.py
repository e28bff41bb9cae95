"""Bounded reads, decoding of data files, and atomic writes."""

__lazy_modules__ = ["collections.abc", "typing"]

import codecs
import itertools
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from nbkit.errors import InputError

READ_CHUNK_SIZE = 2**16


def read_bytes_with_limit(file: BinaryIO, max_bytes: int, description: str) -> bytes:
    """Return the remaining content of `file`.

    Raises:
        InputError: The content exceeds `max_bytes`. The message starts with `description`.
    """
    # read(max_bytes) would allocate the whole limit for any file. Unlike read, read1 does not
    # prompt a terminal again after Ctrl-D.
    chunks: list[bytes] = []
    byte_count, is_terminal = 0, file.isatty()
    while chunk := file.read1(READ_CHUNK_SIZE):  # type: ignore[attr-defined]
        chunks.append(chunk)
        byte_count += len(chunk)
        if byte_count > max_bytes:
            raise InputError(f"{description} may be at most {max_bytes >> 20} MiB")
        # Ctrl-D at the end of a line sends that line without a newline.
        if is_terminal and not chunk.endswith(b"\n"):
            break
    return b"".join(chunks)


def reject_notebook(path: Path, leading_bytes: bytes) -> None:
    """Raise InputError if `path` or the `leading_bytes` of its file indicate a Jupyter notebook."""
    is_json_object = leading_bytes.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")
    has_notebook_key = b'"cells":' in leading_bytes or b'"nbformat":' in leading_bytes
    if path.suffix.lower() == ".ipynb" or (is_json_object and has_notebook_key):
        raise InputError(
            f"{path} is a Jupyter notebook, which nbkit does not read.",
            "To grade a cell, make its first line: %%writefile attempt.py",
            "Run that cell, then run another cell that contains: !nbkit check",
        )


def select_encoding(leading_bytes: bytes, encoding: str | None) -> str:
    """Return `encoding` if given, else the Unicode codec that `leading_bytes` indicate."""
    return encoding or json.detect_encoding(leading_bytes)


def build_decode_error(source_name: object, encoding: str) -> InputError:
    """Return the error for the data file `source_name`, which `encoding` cannot decode."""
    return InputError(
        f"{source_name}: the file is not {encoding} text. Save it as UTF-8, or name its encoding "
        "with --encoding, for example: --encoding cp1252"
    )


def decode_text(content: bytes, source_name: object, encoding: str | None = None) -> str:
    """Decode the data file `content`, without its byte-order mark and with universal newlines.

    Raises:
        InputError: `content` is not valid in `encoding`, which defaults to UTF-8 or to the codec
            of the byte-order mark. The message starts with `source_name`.
    """
    encoding = select_encoding(content, encoding)
    try:
        text = content.decode(encoding)
    except UnicodeError as error:
        raise build_decode_error(source_name, encoding) from error
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def find_unused_paths(paths: Sequence[Path]) -> list[Path]:
    """Return `paths`, with the first common suffix (none, -2, -3, ...) for which none exists."""
    suffixes = (f"-{number}" if number > 1 else "" for number in itertools.count(1))
    candidates = ([path.with_stem(path.stem + suffix) for path in paths] for suffix in suffixes)
    return next(candidate for candidate in candidates if not any(map(os.path.lexists, candidate)))


def write_file_atomically(path: Path, content: bytes) -> None:
    """Replace the file at `path` with `content`, or leave it unchanged if the write fails."""
    target_path = path.resolve()
    temporary_path = target_path.with_name(f".nbkit-{os.getpid()}.part")
    try:
        temporary_path.write_bytes(content)
        if target_path.exists():
            temporary_path.chmod(target_path.stat().st_mode)
        temporary_path.replace(target_path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    finally:
        temporary_path.unlink(missing_ok=True)
