"""Format labels, enforce size limits and save files for all figures."""

import io
from collections.abc import Iterable
from pathlib import Path

from matplotlib import font_manager
from matplotlib.figure import Figure

from nbkit.errors import InputError
from nbkit.files import write_file_atomically

FILE_SUFFIXES = (".png", ".svg", ".pdf")
MAX_CLASSES = 20
MAX_LABEL_LENGTH = 24


def format_label(label: object) -> str:
    """Return `label` as one short line, with the code point of any character the font lacks."""
    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    printable = (char if char.isprintable() else " " for char in str(label))
    text = "".join(
        char if font.get_char_index(ord(char)) else f"<{ord(char):X}>" for char in printable
    )
    return text if len(text) <= MAX_LABEL_LENGTH else text[: MAX_LABEL_LENGTH - 1] + "…"


def format_distinct_labels(labels: Iterable[object]) -> list[str]:
    """Format each of `labels`, and append its 1-based number if two results would be equal."""
    texts = list(map(format_label, labels))
    return [text if texts.count(text) == 1 else f"{text} ({i})" for i, text in enumerate(texts, 1)]


def validate_count(count: int, plural_noun: str, max_count: int) -> None:
    """Raise `InputError` if `count` exceeds `max_count`. `plural_noun` names what is counted."""
    if count > max_count:
        raise InputError(f"{count:,} {plural_noun} are too many to draw; the limit is {max_count}")


def save_figure(figure: Figure, path: Path) -> None:
    """Write `figure` to `path` atomically, in the format that its suffix names.

    Raises:
        InputError: The suffix is not in `FILE_SUFFIXES`, or the write fails.
    """
    if path.suffix.lower() not in FILE_SUFFIXES:
        raise InputError(f"{path}: the file name must end in one of {', '.join(FILE_SUFFIXES)}")
    buffer = io.BytesIO()
    figure.savefig(buffer, format=path.suffix[1:].lower(), dpi=100)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_file_atomically(path, buffer.getvalue())
