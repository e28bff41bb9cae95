"""Read and decode a learner's source file as Python does."""

import codecs
import importlib.util
from pathlib import Path

from nbkit.errors import InputError
from nbkit.files import read_bytes_with_limit, reject_notebook

MAX_SOURCE_BYTES = 2**20


def read_source_file(path: Path) -> bytes:
    """Return the content of the attempt at `path`.

    Raises:
        InputError: The file is a Jupyter notebook or exceeds `MAX_SOURCE_BYTES`.
    """
    with path.open("rb") as file:
        # This precedes the size limit, which a notebook with figures exceeds.
        reject_notebook(path, file.peek())
        return read_bytes_with_limit(file, MAX_SOURCE_BYTES, f"{path}: an attempt")


def decode_source(content: bytes, path: Path) -> str:
    """Decode the source `content` of the file at `path`, with universal newlines.

    Raises:
        InputError: Python cannot decode `content`, so it could not run the file either.
    """
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError(
            f"{path} is encoded as UTF-16, which Python cannot run. Save it as UTF-8.",
            "Windows PowerShell 5 writes UTF-16 with `> FILE`. Use: | Out-File -Encoding utf8 FILE",
        )
    try:
        return importlib.util.decode_source(content)
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise InputError(
            f"{path}: Python cannot decode this file ({error}). Save it as UTF-8, or declare its "
            "encoding on line 1, for example: # coding: cp1252"
        ) from error
