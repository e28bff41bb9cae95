"""Read the first records of a file and summarize its columns."""

from collections import Counter
from typing import NamedTuple

from nbkit.errors import InputError
from nbkit.tabular.dialect import COMMENT_PREFIX, SAMPLE_SIZE, DelimitedFile, Record
from nbkit.tabular.fields import is_missing, is_number, is_text, parse_number

MAX_COLUMNS = 100_000


class Sample(NamedTuple):
    """The first `SAMPLE_SIZE` records of a file, and statistics of the valid rows among them.

    Attributes:
        file: The file and its dialect.
        records: The records other than comments.
        rows: The fields of each of `records`.
        comments: The comments before and between `records`.
        column_count: The number of fields in a valid row.
        text_columns: The indices of the columns that contain mostly text.
        words: The values that occur in `text_columns`.
        ranges: The minimum and maximum of each numeric column, by index.
    """

    file: DelimitedFile
    records: list[Record]
    rows: list[list[str]]
    comments: list[Record]
    column_count: int
    text_columns: set[int]
    words: set[str]
    ranges: dict[int, tuple[float, float]]

    def get_numeric_fields(self, row: list[str]) -> list[str]:
        """Return the fields of `row` that are in numeric columns."""
        fields = enumerate(row[: self.column_count])
        return [field for column, field in fields if column not in self.text_columns]

    def get_columns(self, first_row: int) -> list[tuple[str, ...]]:
        """Return the columns of the full-length rows from the index `first_row` on."""
        return list(zip(*(row for row in self.rows[first_row:] if len(row) == self.column_count)))


def analyze_sample(file: DelimitedFile) -> Sample:
    """Return the sample of `file`.

    Raises:
        InputError: The file is empty or has more than `MAX_COLUMNS` columns.
    """
    records: list[Record] = []
    comments: list[Record] = []
    for record in file.iter_records():
        (comments if COMMENT_PREFIX.match(record.text) else records).append(record)
        if len(records) == SAMPLE_SIZE:
            break
    if not records:
        raise InputError(f"{file.path}: the file is empty")
    column_count = _infer_column_count(file, records)
    if column_count > MAX_COLUMNS:
        raise InputError(f"{file.path}: a table may have at most {MAX_COLUMNS:,} columns")

    rows = [file.split_fields(record, column_count) for record in records]
    sample = Sample(file, records, rows, comments, column_count, set(), set(), {})
    sample.text_columns.update(
        column
        for column, fields in enumerate(sample.get_columns(len(rows) // 2))
        if sum(map(is_text, fields)) > sum(map(is_number, fields))
    )

    valid_rows = [row for row in rows if _is_valid_row(row, sample)]
    # The first valid row is excluded, because it can be a header of numbers.
    for column, fields in enumerate(zip(*(row for row in valid_rows if row != valid_rows[0]))):
        if column in sample.text_columns:
            sample.words.update(field for field in fields if not is_missing(field))
        elif values := [value for value in map(parse_number, set(fields)) if value is not None]:
            sample.ranges[column] = min(values), max(values)
    return sample


def _infer_column_count(file: DelimitedFile, records: list[Record]) -> int:
    """Return the most common field count in the second half of `records`, plus empty columns."""
    field_counts = [len(file.split_fields(record)) for record in records]
    middle = len(records) // 2
    # Reversed, so that the last record decides a tie.
    usual_count = Counter(reversed(field_counts[middle:])).most_common(1)[0][0]
    usual_record = records[field_counts.index(usual_count, middle)]
    # If the last columns are mostly empty, only the header or a few rows have values in them.
    padded_count = len(file.split_fields(usual_record, max(field_counts)))
    return max(1, *(count for count in field_counts if count <= padded_count))


def _is_valid_row(row: list[str], sample: Sample) -> bool:
    """Return whether `row` has full length, and has values but no text in the numeric columns."""
    fields = set(sample.get_numeric_fields(row))
    return len(row) == sample.column_count and any(fields) and not any(map(is_text, fields))
