"""Infer the delimiter of a file, and split the file into records and fields."""

import contextlib
import csv
import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from nbkit.errors import InputError
from nbkit.files import build_decode_error, select_encoding
from nbkit.tabular.fields import is_number, is_text

MAX_FILE_SIZE = 4 * 2**30
MAX_LINE_LENGTH = 4 * 2**20
MAX_LINES_PER_RECORD = 1000
# The number of leading records from which the delimiter and the header are inferred.
SAMPLE_SIZE = 40
MAX_SCORED_FIELDS = 100

# "#1" can be a label and "#N/A" a value, so only "#" with a space is always a comment.
COMMENT_PREFIX = re.compile(r"\s*#+\s")
_NON_DECIMAL_COMMA = re.compile(r"(?<!\d),|,(?!\d)|,[\d.]+,")
# Spreadsheets save an empty row as a line of these characters.
_EMPTY_ROW_CHARACTERS = ',;|" \xa0\t\n'

csv.field_size_limit(MAX_LINE_LENGTH)


class Record(NamedTuple):
    """One line of a file, or several if a quoted field contains line breaks.

    `quoted_fields` is None if `text` has no quotes. Such a record is split only on demand,
    because NumPy parses most of them directly.
    """

    line_number: int
    text: str
    quoted_fields: list[str] | None = None


class DelimitedFile(NamedTuple):
    """A text file and its dialect.

    The `delimiter` " " means any run of whitespace. `terminator` is another delimiter character
    that ends every line, as in "1,2,3;", or "" if there is none.
    """

    path: Path
    encoding: str | None
    delimiter: str
    terminator: str = ""

    def iter_records(self) -> Iterator[Record]:
        """Yield the records of the file, including comments but not empty rows."""
        lines = self._iter_lines()
        for line_number, text in lines:
            if self.terminator:
                text = text.rstrip(self.terminator + " \n") + "\n"
            quoted_fields = None
            if '"' in text and not COMMENT_PREFIX.match(text):
                text, quoted_fields = self._parse_quoted_record(line_number, text, lines)
            if text[:1] not in _EMPTY_ROW_CHARACTERS or text.strip(_EMPTY_ROW_CHARACTERS):
                yield Record(line_number, text, quoted_fields)

    def iter_uncommented_records(self) -> Iterator[Record]:
        """Yield the records that do not start with `COMMENT_PREFIX`."""
        return (record for record in self.iter_records() if not COMMENT_PREFIX.match(record.text))

    def split_fields(self, record: Record, column_count: int = 0) -> list[str]:
        """Return the stripped fields of `record`, without empty ones after `column_count`."""
        raw_fields = record.quoted_fields or record.text.split(self.split_delimiter)
        fields = [field.strip() for field in raw_fields]
        while len(fields) > column_count and not fields[-1]:
            fields.pop()
        if self.delimiter == "\t" and len(fields) > column_count > 0:
            # The columns are aligned with several tabs.
            return [field for field in fields if field]
        return fields

    def is_comment(self, record: Record, column_count: int) -> bool:
        """Return whether `record` is a comment, rather than a row that starts with "#"."""
        return record.text.lstrip().startswith("#") and (
            bool(COMMENT_PREFIX.match(record.text))
            or len(self.split_fields(record, column_count)) != column_count
        )

    @property
    def split_delimiter(self) -> str | None:
        """The delimiter as `str.split` and `np.loadtxt` expect it: None for whitespace."""
        return None if self.delimiter == " " else self.delimiter

    def _iter_lines(self) -> Iterator[tuple[int, str]]:
        """Yield the number and the decoded text of each line, and enforce the size limits."""
        if self.path.stat().st_size > MAX_FILE_SIZE:
            raise InputError(f"{self.path}: a file may be at most {MAX_FILE_SIZE >> 30} GiB")
        if self.path.is_fifo() or self.path.is_char_device():
            raise InputError(f"{self.path}: a table must be a file, not a pipe or a device")
        with self.path.open("rb") as binary_file:
            encoding = select_encoding(binary_file.read(4), self.encoding)
        try:
            with self.path.open(encoding=encoding) as file:
                read_line = functools.partial(file.readline, MAX_LINE_LENGTH + 1)
                for line_number, line in enumerate(iter(read_line, ""), 1):
                    if len(line) > MAX_LINE_LENGTH:
                        raise InputError(
                            f"{self.path}, line {line_number}: a line may be at most "
                            f"{MAX_LINE_LENGTH >> 20} MiB long"
                        )
                    # Concatenated files have a byte-order mark at the start of each part.
                    yield line_number, line.removeprefix("\ufeff")
        except UnicodeError as error:
            raise build_decode_error(self.path, encoding) from error

    def _parse_quoted_record(
        self, line_number: int, first_line: str, lines: Iterator[tuple[int, str]]
    ) -> tuple[str, list[str]]:
        """Return the text and fields of the record at `first_line`, which continues in `lines`."""
        record_lines = [first_line.replace("\t", " ") if self.delimiter == " " else first_line]

        def iter_record_lines() -> Iterator[str]:
            yield record_lines[0]
            for _, line in itertools.islice(lines, MAX_LINES_PER_RECORD):
                record_lines.append(line)
                yield line
            raise csv.Error

        read_csv = functools.partial(csv.reader, delimiter=self.delimiter, skipinitialspace=True)
        try:
            fields = next(read_csv(iter_record_lines()))
            if len(record_lines) > 1:
                # Two unrelated quotes would otherwise merge the rows between them into one field.
                next(read_csv((line.rstrip() + "\n" for line in record_lines), strict=True))
        except csv.Error as error:
            raise InputError(
                f"{self.path}, line {line_number}: a quoted field starts here and is not closed"
            ) from error
        return "".join(record_lines), fields


class _TrialSplit(NamedTuple):
    """The result of splitting a sample at one candidate delimiter.

    `fields` is empty if the candidate cannot be the delimiter.
    """

    file: DelimitedFile
    fields: Sequence[str] = ()
    number_count: int = 0
    splits_first_line: bool = False


def infer_dialect(
    path: Path, encoding: str | None, expects_one_column: bool = False
) -> DelimitedFile:
    """Return the file at `path` with the delimiter that yields the most numeric fields.

    Set `expects_one_column` for a labels file, in which spaces and bars are often part of a label.
    """
    *trials, space_trial = (
        _split_sample(DelimitedFile(path, encoding, delimiter), expects_one_column)
        for delimiter in "\t;|, "
    )
    # The count alone is not enough: "12,1;north;1 004,5" has more numbers if split at commas.
    best = max(
        (trial for trial in trials if trial.fields),
        key=lambda trial: (
            _has_only_decimal_commas(trial),
            trial.number_count,
            trial.splits_first_line,
        ),
        default=trials[-1],
    )
    file = space_trial.file if _is_space_delimited(space_trial, best) else best.file
    for terminator in ";|".replace(file.delimiter, ""):
        # Every record is checked, because the character can also be the end of one label.
        if all(
            record.text.rstrip().endswith(terminator) for record in file.iter_uncommented_records()
        ):
            return file._replace(terminator=terminator)
    return file


def _split_sample(file: DelimitedFile, expects_one_column: bool) -> _TrialSplit:
    """Split the second half of the sample of `file`, which is below any title or header."""
    sample: list[list[str]] = []
    # A wrong delimiter can cause a quoting error. A real error is raised again by the next read.
    with contextlib.suppress(InputError):
        for record in itertools.islice(file.iter_uncommented_records(), SAMPLE_SIZE):
            sample.append(file.split_fields(record)[:MAX_SCORED_FIELDS])
    second_half = sample[len(sample) // 2 :]
    rows = [row for row in second_half if len(row) > 1]
    fields = [field for row in rows for field in row]
    is_part_of_label = (
        expects_one_column
        and file.delimiter in " |"
        and any(map(is_text, fields))
        and len({row[0] for row in rows}) < len(rows)
    )
    if 2 * len(rows) <= len(second_half) or is_part_of_label:
        return _TrialSplit(file)
    return _TrialSplit(file, fields, sum(map(is_number, fields)), len(sample[0]) > 1)


def _has_only_decimal_commas(trial: _TrialSplit) -> bool:
    """Return whether `trial` is a spreadsheet export in which every comma can be a decimal one."""
    has_other_comma = any(map(_NON_DECIMAL_COMMA.search, trial.fields))
    has_decimal_comma = any("," in field and is_number(field) for field in trial.fields)
    return trial.file.delimiter in "\t;" and has_decimal_comma and not has_other_comma


def _is_space_delimited(space_trial: _TrialSplit, best_other: _TrialSplit) -> bool:
    """Return whether `space_trial` is better than `best_other`, the best other delimiter."""
    text_fields = list(filter(is_text, space_trial.fields))
    has_decimal_commas = (
        best_other.file.delimiter == ","
        and space_trial.splits_first_line
        and 2 * sum("," in field for field in text_fields)
        < sum("," in field for field in space_trial.fields)
    )
    # Text such as "class 1" yields a number at a space, so a small advantage is not enough.
    other_count = best_other.number_count * (2 if text_fields else 1)
    return space_trial.number_count > (0 if has_decimal_commas else other_count)
