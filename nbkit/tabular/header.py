"""Find the header and the first data row in a sample.

A header is one line, and titles can precede it. A line below it is a row even if it is malformed,
so that it is reported and not ignored.
"""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from nbkit.tabular.dialect import Record
from nbkit.tabular.fields import (
    ID_COLUMN_NAME,
    has_label_name,
    is_number,
    is_text,
    is_word,
    parse_number,
)
from nbkit.tabular.sample import Sample

# A row that counts 0, 1, 2, ... over this many fields is a header and not a coincidence.
MIN_NUMBERED_HEADER_LENGTH = 8


class Header(NamedTuple):
    """The header of a sample.

    Attributes:
        names: The column names, or none. R omits the name of the first column.
        first_row: The index in `Sample.rows` of the first data row.
        is_comment: Whether `names` come from a comment.
        ambiguous_comment: The fields of a comment that can be either the header or prose.
    """

    names: Sequence[str]
    first_row: int
    is_comment: bool = False
    ambiguous_comment: Sequence[str] = ()


def find_header(
    sample: Sample, has_header: bool | None, column_specs: Sequence[str | None] = ()
) -> Header:
    """Return the header of `sample`. `has_header` is the user's choice, or None to infer it.

    An ambiguous comment is the header if one of `column_specs`, the values of --label and --drop,
    is a word in it.
    """
    if has_header is False:
        return Header([], _find_first_row_without_header(sample))

    header = _find_header_line(sample)
    first_row = header.first_row
    comment, is_certain = _find_header_comment(sample, first_row)
    if header.names and not _is_padded_title(header.names):
        if is_certain and has_label_name(comment) and not has_label_name(header.names):
            return Header(comment, _find_first_row_without_header(sample), is_comment=True)
        return header

    row = sample.rows[first_row]
    has_unique_word = any(map(is_word, set(row).difference(*sample.rows[first_row + 1 :])))
    if has_header and (not comment or has_unique_word or count_sequence_fields(row) > 1):
        return Header(row, first_row + 1)
    specs = {spec.casefold() for spec in column_specs if spec and is_word(spec)}
    if has_header or is_certain or specs.intersection(map(str.casefold, comment)):
        return Header(comment, first_row, is_comment=True)
    return Header([], first_row, ambiguous_comment=comment)


def count_sequence_fields(row: Sequence[str]) -> int:
    """Return how many numbers `row` has if they are 0, 1, 2, ... or 1, 2, 3, ..., else 0."""
    numbers = list(filter(is_number, row))
    sequences = ([str(start + offset) for offset in range(len(numbers))] for start in (0, 1))
    return len(numbers) if numbers in sequences and numbers != ["1"] else 0


def _find_header_line(sample: Sample) -> Header:
    """Return the header among the records of `sample` that are not comments."""
    rows, column_count = sample.rows, sample.column_count
    data_index = next((i for i, row in enumerate(rows) if _is_data_row(row, sample)), len(rows) - 1)
    candidates = {
        index: _strip_comment_prefix(row)
        for index, row in enumerate(rows[:data_index])
        if _can_be_names(row, sample)
        and not _can_be_prose(sample.records[index].text, sample.file.delimiter)
    }
    has_full_header = any(_count_names(row) == column_count for row in candidates.values())
    has_rows_below = data_index + 1 < len(rows)
    if has_rows_below and not has_full_header and _is_numeric_header(rows[data_index], sample):
        return Header(_strip_comment_prefix(rows[data_index]), data_index + 1)

    header_index = _select_header_row(candidates, column_count)
    if header_index is None:
        return Header([], _find_first_row_without_header(sample))
    # A line of one field is a subtitle or a horizontal rule. A longer one is a malformed row.
    first_row = next(
        (i for i in range(header_index + 1, data_index) if len(rows[i]) >= min(column_count, 2)),
        data_index,
    )
    # A header can omit the name of a column of row names, but decimal numbers are not row names.
    starts_with_decimals = any(re.search(r"\d[.,]\d", row[0]) for row in rows[first_row:] if row)
    is_title = len(candidates[header_index]) < column_count and starts_with_decimals
    return Header([] if is_title else candidates[header_index], first_row)


def _find_first_row_without_header(sample: Sample) -> int:
    """Return the index of the first row of `sample` that is neither a title nor a comment."""
    for index, (record, row) in enumerate(zip(sample.records, sample.rows)):
        is_comment = record.text.startswith("#") and _can_be_names(row, sample)
        if _is_data_row(row, sample) or (len(row) == sample.column_count and not is_comment):
            return index
    return len(sample.rows) - 1


def _select_header_row(candidates: dict[int, list[str]], column_count: int) -> int | None:
    """Return the key of the best header in `candidates`, or None if none has a suitable length."""
    indices = [index for index, row in candidates.items() if len(row) == column_count]
    if not indices:
        short_indices = (index for index, row in candidates.items() if len(row) == column_count - 1)
        return max(short_indices, default=None)
    # Above a single column every title has a suitable length, so the last candidate wins a tie.
    return max(
        reversed(indices) if column_count == 1 else indices,
        key=lambda index: (
            has_label_name(candidates[index]),
            _count_names(candidates[index]),
            not any(map(is_number, candidates[index])),
        ),
    )


def _find_header_comment(sample: Sample, first_row: int) -> tuple[list[str], bool]:
    """Return the fields of a comment above `first_row` that can be a header, as savetxt writes it.

    The second value is False if the comment can also be prose, or if there is no such comment.
    """
    comments = [
        record.text
        for record in reversed(sample.comments + sample.records[:first_row])
        if record.line_number < sample.records[first_row].line_number
        and record.text.lstrip().startswith("#")
    ]
    candidates = []
    for text, delimiter in itertools.product(comments, (sample.file.delimiter, ",", " ")):
        file = sample.file._replace(delimiter=delimiter)
        row = [field.strip('"') for field in file.split_fields(Record(0, text.lstrip("# ")))]
        is_header = _is_numeric_header if _is_data_row(row, sample) else _can_be_names
        if len(row) == sample.column_count and is_header(row, sample):
            candidates.append((row, file == sample.file and not _can_be_prose(text, delimiter)))
    return max(candidates, key=lambda pair: (has_label_name(pair[0]), pair[1]), default=([], False))


def _is_padded_title(row: Sequence[str]) -> bool:
    """Return whether `row` is a title padded by a spreadsheet: "Trees,," but not "label,,"."""
    is_column_name = has_label_name(row) or ID_COLUMN_NAME.fullmatch(row[0])
    return len(row) > 2 and not any(row[1:]) and not is_column_name


def _can_be_prose(line: str, delimiter: str) -> bool:
    """Return whether `line` is a comment that `delimiter` may split into words or clauses."""
    text = line.lstrip("# ").strip()
    has_phrases = any(" " in field.strip() for field in text.split(delimiter))
    is_punctuated = f"{delimiter} " in text or delimiter not in text
    return line.lstrip().startswith("#") and (delimiter == " " or (has_phrases and is_punctuated))


def _can_be_names(row: list[str], sample: Sample) -> bool:
    """Return whether `row` has words, and unlike "n.a.,n.a.,0" has no typical data values."""
    words = list(filter(is_word, row))
    is_in_range = [
        minimum <= value <= maximum
        for column, (minimum, maximum) in sample.ranges.items()
        if len(row) == sample.column_count and (value := parse_number(row[column])) is not None
    ]
    if any(is_in_range):
        # One can be in range by chance, as in scikit-learn's "150,4,setosa,versicolor,virginica".
        return not all(is_in_range) and 0 < len(words) == len(set(words))
    return bool(words)


def _is_data_row(row: list[str], sample: Sample) -> bool:
    """Return whether `row` has enough numbers, or a known label, to be data even if malformed."""
    if len(sample.text_columns) == sample.column_count:
        return len(row) == sample.column_count and row[0] != ""
    if len(row) >= sample.column_count:
        numeric_fields = sample.get_numeric_fields(row)
        is_mostly_numeric = 2 * sum(map(is_number, numeric_fields)) >= len(numeric_fields)
        has_known_label = any(row[column] in sample.words for column in sample.text_columns)
        # A padded title also has only missing values, but nothing after its first field.
        has_only_missing_values = not any(map(is_text, numeric_fields)) and any(row[1:])
        if is_mostly_numeric or has_known_label or has_only_missing_values:
            return True
    # A truncated row is data, but a single number above a wide table can be a title: a year.
    has_several_values = sum(map(bool, row)) > 1
    return not any(map(is_text, row)) and (has_several_values or sample.column_count < 3)


def _is_numeric_header(row: list[str], sample: Sample) -> bool:
    """Return whether `row` is a header that resembles data: "400,450,class", or pandas' ",0,1"."""
    words = [field for field in row if is_text(field) and field not in sample.words]
    if has_label_name(words) or any(map(ID_COLUMN_NAME.fullmatch, words)):
        # In a single column of text, "id" or "target" can also be one of the labels.
        is_single_text_column = len(sample.text_columns) == sample.column_count == 1
        return len(row) == sample.column_count and not is_single_text_column
    sequence_length = count_sequence_fields(row)
    # "n.a.,0" and "-,0,1" are malformed rows that count up by chance.
    is_malformed = any(
        sequence_length == 1 or not is_word(field) for field in row if is_text(field)
    )
    if not sequence_length or is_malformed or len(row) < sample.column_count - 1:
        return False
    omits_first_name = row[0] == "" or (len(row) < sample.column_count and row[0] == "0")
    has_other_types = any(
        is_text(field) != (column in sample.text_columns)
        for column, field in enumerate(row)
        if field
    )
    return omits_first_name or has_other_types or sequence_length >= MIN_NUMBERED_HEADER_LENGTH


def _count_names(row: list[str]) -> int:
    """Return how many columns `row` names. The first always counts: pandas leaves it empty."""
    return 1 + sum(map(bool, row[1:]))


def _strip_comment_prefix(row: list[str]) -> list[str]:
    """Return `row` without the "#" at the start of its first field."""
    return [row[0].lstrip("#").strip(), *row[1:]]
