"""Small tables, and functions that write and read them, for the table reader's tests."""

import shlex
from pathlib import Path

import pytest

from nbkit.errors import InputError
from nbkit.tabular.dataset import load_dataset
from nbkit.tabular.options import ReadOptions, TableValidationError

DATA_DIRECTORY = Path(__file__).parents[1] / "data" / "tables"
TABLE_PATH = Path("my table.csv")
LABELS_PATH = Path("y.csv")

ROWS = [[150 + 7 * i % 20, 1.5 + i % 2 * 4 + i / 10] for i in range(14)]
NAMES = ["fig", "yam"] * 7
CODES = [0, 1] * 7
HEADER = "height,mass,kind"
FEATURE_LINES = [f"{height},{mass}" for height, mass in ROWS]
ROW_NUMBERS = range(14)
SHUFFLED_ROW_NUMBERS = [5 * i % 14 for i in range(14)]


def join_columns(*columns, delimiter=","):
    """Return the lines that have `columns` side by side."""
    return [delimiter.join(map(str, fields)) for fields in zip(*columns)]


NAMED_LINES = join_columns(FEATURE_LINES, NAMES)
CODED_LINES = join_columns(FEATURE_LINES, CODES)
NAME_FIRST_LINES = join_columns(NAMES, FEATURE_LINES)


def replace_text(lines, old, new):
    """Return `lines` with every `old` replaced by `new`."""
    return [str(line).replace(old, new) for line in lines]


def replace_line(lines, line_number, text):
    """Return `lines` with `text` as the line with the 1-based `line_number`."""
    return [*lines[: line_number - 1], text, *lines[line_number:]]


def write_table(lines, labels=None, **options):
    """Write the table and the labels file, if any, and return the options that read them."""
    for path, content in ((TABLE_PATH, lines), (LABELS_PATH, labels or [])):
        if not isinstance(content, bytes):
            content = "".join(f"{line}\n" for line in content).encode()
        path.write_bytes(content)
    return ReadOptions(TABLE_PATH, labels and LABELS_PATH, **options)


def load_files(options, on_progress=lambda byte_count: None):
    """Return the dataset that `options` select."""
    return load_dataset(options, on_progress)


def read_table(lines, labels=None, **options):
    """Write the files and return their dataset."""
    return load_files(write_table(lines, labels, **options))


def read_error(lines, labels=None, **options):
    """Write the files and return the message with which they are rejected."""
    with pytest.raises(InputError) as error:
        read_table(lines, labels, **options)
    return "\n".join(error.value.args)


def apply_suggestion(lines, labels=None, **options):
    """Return the options suggested for the files, as shell text, and the dataset they yield."""
    with pytest.raises(TableValidationError) as error:
        read_table(lines, labels, **options)
    suggested_options = error.value.suggested_options
    arguments = suggested_options.build_arguments()[2 if labels else 1 :]
    return shlex.join(arguments), load_files(suggested_options)


def assert_dataset(dataset, labels=NAMES, rows=ROWS):
    """Assert that `dataset` has exactly `rows` and `labels`."""
    assert dataset.features.tolist() == rows
    assert dataset.labels == labels
