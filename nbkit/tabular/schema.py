"""`infer_schema`, the only stage that decides the dialect and the header of a file."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from nbkit.errors import InputError
from nbkit.tabular.dialect import DelimitedFile, Record, infer_dialect
from nbkit.tabular.fields import (
    ID_COLUMN_NAME,
    LABEL_COLUMN_NAMES,
    find_decimal_separator,
    has_label_name,
    is_fractional,
    is_number,
    is_text,
    is_word,
    parse_number,
)
from nbkit.tabular.header import (
    MIN_NUMBERED_HEADER_LENGTH,
    Header,
    count_sequence_fields,
    find_header,
)
from nbkit.tabular.labels import describe_invalid_labels
from nbkit.tabular.options import Problem, ReadOptions
from nbkit.tabular.sample import Sample, analyze_sample

_LABELS_FILE_HEADERS = (*LABEL_COLUMN_NAMES, "labels", "classes", "y", "y_train", "category")


class TableSchema(NamedTuple):
    """The structure of one file.

    Attributes:
        file: The file and its dialect.
        column_names: One name for each column, or "" if the column has none.
        text_columns: The indices of the columns that contain mostly text.
        decimal_separator: "." or ",", or None if the sample implies neither.
        header_end_line: The line number of the last title or header record, or 0.
        header: The header as found in the sample.
        has_ambiguous_first_column: Whether the header is one field short although the first
            column does not contain row names.
        header_signature: The non-empty header fields in lowercase, by which a repeated header is
            recognized. It is empty if a data row could have the same fields.
    """

    file: DelimitedFile
    column_names: list[str]
    text_columns: set[int]
    decimal_separator: str | None
    header_end_line: int
    header: Header
    has_ambiguous_first_column: bool
    header_signature: list[str]

    def describe_column(self, column: int) -> str:
        """Return the 1-based number and the name of the 0-based `column`, for a message."""
        name = self.column_names[column]
        return f"column {column + 1}" + (f" ({name!r:.60})" if name else "")

    def describe_field(self, line_number: int, column: int) -> str:
        """Return the file, the line and the column of a field, for a message."""
        return f"{self.file.path}, line {line_number}, {self.describe_column(column)}"


def infer_schema(options: ReadOptions) -> tuple[TableSchema, TableSchema | None, list[Problem]]:
    """Return the schemas of the table and of the labels file, if any, and the header problems.

    Both files are inferred together, because their row counts can reveal a header.
    """
    sample = analyze_sample(infer_dialect(options.table_path, options.encoding))
    header = find_header(sample, options.header, [options.label_column, *options.dropped_columns])
    labels_schema, problem = None, None
    if options.labels_path:
        header, labels_schema, problem = _resolve_headers_by_length(
            sample, header, options.labels_path, options
        )
    elif options.header is None and not header.names:
        header, problem = _resolve_first_row(sample, header, options)
    if problem := problem or _diagnose_ambiguous_comment(sample, header, options):
        header = find_header(sample, problem.option_changes["header"])
    return _build_schema(sample, header), labels_schema, [problem] if problem else []


def _iter_rows(sample: Sample, header: Header) -> Iterator[Record]:
    """Return an iterator over the data rows of the whole file, not only those of `sample`."""
    records = itertools.islice(sample.file.iter_uncommented_records(), header.first_row, None)
    return (record for record in records if not sample.file.is_comment(record, sample.column_count))


def _count_rows(sample: Sample, header: Header) -> int:
    """Return the number of data rows in the whole file."""
    return sum(1 for _ in _iter_rows(sample, header))


def _iter_column(sample: Sample, header: Header, column: int) -> Iterator[str]:
    """Return an iterator over the fields at index `column` of the whole file's data rows."""
    rows = (
        sample.file.split_fields(row, sample.column_count) for row in _iter_rows(sample, header)
    )
    return (row[column] if len(row) == sample.column_count else "" for row in rows)


def _count_header_numbers(sample: Sample, header: Header) -> int:
    """Return how many fields of the first row count up like pandas' default header, or 0."""
    row = sample.rows[header.first_row]
    has_data_text = any(
        not is_word(field) or field in sample.words for field in row if is_text(field)
    )
    return 0 if has_data_text else count_sequence_fields(row)


def _count_fractional_columns(sample: Sample, header: Header) -> int:
    """Return the number of columns in which `sample` has a number that is not an integer."""
    return sum(any(map(is_fractional, fields)) for fields in sample.get_columns(header.first_row))


def _build_first_row_problem(
    sample: Sample, header: Header, reason: str, is_likely_header: bool = True
) -> Problem:
    """Return the problem that the first row can be a header or data, because of `reason`."""
    return Problem(
        f"{sample.file.path}, line {sample.records[header.first_row].line_number}: {reason}, so "
        "the line can be a header or data. Choose with --header or --no-header",
        {"header": is_likely_header},
    )


def _resolve_first_row(
    sample: Sample, header: Header, options: ReadOptions
) -> tuple[Header, Problem | None]:
    """Decide whether the first row of a table with a label column is a header after all.

    Return the header, and the problem if the row is ambiguous.
    """
    row = sample.rows[header.first_row]
    # Without a text column, one of the numbers is above the labels.
    feature_count = _count_header_numbers(sample, header) - (not sample.text_columns)
    # A sequence as short as "0" or "1,2" is too likely to be a coincidence.
    if feature_count >= (2 if "0" in row else 3):
        if "0" in row and _count_fractional_columns(sample, header) >= feature_count:
            return Header([], header.first_row + 1), None
        return header, _build_first_row_problem(sample, header, "the fields count up")

    label_column = _find_unnamed_label_column(sample, options)
    for column, (name, fields) in enumerate(zip(row, sample.get_columns(header.first_row))):
        # A later stage can suggest another text column as the label column.
        can_be_labels = column == label_column or (
            column in sample.text_columns
            and options.label_column is None
            and str(column + 1) not in options.dropped_columns
            and not describe_invalid_labels(fields, is_guessed=True)
        )
        if can_be_labels and is_word(name) and fields.count(name) == 1:
            counts = Counter(_iter_column(sample, header, column))
            if counts[name] == 1 and counts.total() > len(counts):
                return header, _build_first_row_problem(
                    sample,
                    header,
                    f"{name!r:.40} occurs only here",
                    column == label_column or sum(map(is_word, set(row) - sample.words)) > 1,
                )
    return header, None


def _find_unnamed_label_column(sample: Sample, options: ReadOptions) -> int:
    """Return the index of the label column that `options` select if no column has a name."""
    dropped_numbers = {parse_number(spec) for spec in options.dropped_columns}
    kept = [column for column in range(sample.column_count) if column + 1 not in dropped_numbers]
    label_number = parse_number(options.label_column or "")
    return max([column for column in kept if column + 1 == label_number] or kept, default=0)


def _resolve_headers_by_length(
    sample: Sample, header: Header, labels_path: Path, options: ReadOptions
) -> tuple[Header, TableSchema, Problem | None]:
    """Find the headers that resemble data, by comparing the lengths of the table and the labels.

    pandas names unnamed columns "0,1,2" and unnamed labels "0", and any word above a column of
    names resembles a name. Return the header of the table, the schema of the labels file, and the
    problem if the first row of the table is ambiguous.
    """
    labels_file = infer_dialect(labels_path, options.encoding, options.label_column is None)
    labels_sample = analyze_sample(labels_file)
    labels_header = find_header(labels_sample, None, [options.label_column])
    unique_count = _count_label_header_candidates(labels_sample, labels_header)
    starts_with_zero = labels_sample.rows[0][-1:] == ["0"] and not labels_header.first_row
    is_undecided = options.header is None and not header.names
    number_count = _count_header_numbers(sample, header) if is_undecided else 0
    if not (number_count or unique_count or (starts_with_zero and header.first_row)):
        return header, _build_schema(labels_sample, labels_header), None

    excess = _count_rows(labels_sample, labels_header) - _count_rows(sample, header)
    can_both_be_headers = (
        number_count
        and "0" in sample.rows[header.first_row]
        and (starts_with_zero or 0 <= excess < unique_count)
    )
    # Each of these makes it less likely that a first row that counts from 0 is data.
    evidence = [number_count > 1, _count_fractional_columns(sample, header) > 0]
    is_certain = all(evidence) or (starts_with_zero and unique_count)
    problem = None
    if (number_count and excess == -1) or (can_both_be_headers and is_certain):
        header, excess = Header([], header.first_row + 1), excess + 1
    elif can_both_be_headers and any(evidence):
        reason = "the fields count up from 0 and the first label can also be a header"
        problem, excess = _build_first_row_problem(sample, header, reason), excess + 1

    has_pandas_names = starts_with_zero and (not header.names or "0" in header.names)
    if 0 < excess <= unique_count or (excess == 1 and has_pandas_names):
        labels_header = labels_header._replace(first_row=labels_header.first_row + excess)
    elif excess == 0 and unique_count:
        _validate_first_label(labels_sample, labels_header)
    return header, _build_schema(labels_sample, labels_header), problem


def _count_label_header_candidates(sample: Sample, header: Header) -> int:
    """Return how many leading labels occur only once in the file, as titles and a header do.

    Return 0 if the first label is a number other than "0", which is pandas' default header.
    """
    first_label = next(_iter_column(sample, header, -1), "")
    can_be_header = is_text(first_label) or (first_label == "0" and not header.first_row)
    if not can_be_header or sum(row[-1:] == [first_label] for row in sample.rows) > 1:
        return 0
    counts = Counter(_iter_column(sample, header, -1))
    unique_counts = itertools.takewhile(lambda count: count == 1, counts.values())
    return min(sum(unique_counts), len(sample.rows) - header.first_row - 1)


def _validate_first_label(sample: Sample, header: Header) -> None:
    """Raise `InputError` if the first label, which occurs only once, looks like a header.

    A header and a missing label would cancel out, and shift every label by one row.
    """
    (first_label, _), *other_counts = Counter(_iter_column(sample, header, -1)).items()
    is_only_unique = not header.first_row and all(count > 1 for _, count in other_counts)
    if is_text(first_label) and (is_only_unique or first_label.lower() in _LABELS_FILE_HEADERS):
        raise InputError(
            f"{sample.file.path}, line {sample.records[header.first_row].line_number}: "
            f"{first_label!r:.40} occurs only here. If it is a header, one label is missing. If it "
            "is a label, add a header above it"
        )


def _diagnose_ambiguous_comment(
    sample: Sample, header: Header, options: ReadOptions
) -> Problem | None:
    """Return a problem if using the ambiguous comment as the header would change a column role."""
    names = header.ambiguous_comment
    label_column = None if options.labels_path else _find_unnamed_label_column(sample, options)
    is_label_known = options.labels_path or options.label_column or has_label_name(names[-1:])
    for column, (name, fields) in enumerate(zip(names, sample.get_columns(header.first_row))):
        start = int(fields[0]) if fields[0].isdecimal() else 0
        is_counter = all(field == str(value) for value, field in enumerate(fields, start))
        role, is_likely_header = None, True
        if has_label_name([name]) and not is_label_known:
            role = "contains the labels"
            is_likely_header = describe_invalid_labels(fields, is_guessed=True) is None
        elif ID_COLUMN_NAME.fullmatch(name):
            role = None if is_counter else "is an ID"
        elif is_counter and start > 1:
            role = "is a feature and not a row number"
        if role and column != label_column and str(column + 1) not in options.dropped_columns:
            return Problem(
                f"{sample.file.path}: the comment {' '.join(names)!r:.60} can be the header. With "
                f"--header, column {column + 1} {role}. If it is only a comment, use --no-header",
                {"header": is_likely_header},
            )
    return None


def _build_schema(sample: Sample, header: Header) -> TableSchema:
    """Return the schema of the file that has `sample` and `header`."""
    omitted_name_count = sample.column_count - len(header.names)
    names = list(header.names) if omitted_name_count in (0, 1) else []
    records = sample.records[header.first_row :]
    first_fields = [row[0] for row in sample.rows[header.first_row :] if row]
    # Row names are distinct, and "17,5" can be one number rather than a row name and a value.
    has_row_names = len(set(first_fields)) == len(first_fields) and not all(
        re.fullmatch(r"-?\d+,\d+\s*", record.text) for record in records
    )
    return TableSchema(
        file=sample.file,
        column_names=[""] * (sample.column_count - len(names)) + names,
        text_columns=sample.text_columns,
        decimal_separator=_infer_decimal_separator(sample, header),
        header_end_line=sample.records[header.first_row - 1].line_number if header.first_row else 0,
        header=header,
        has_ambiguous_first_column=(bool(names) and omitted_name_count == 1 and not has_row_names),
        header_signature=_build_header_signature(sample, header),
    )


def _infer_decimal_separator(sample: Sample, header: Header) -> str | None:
    """Return the decimal separator of most numbers in `sample`, or None if that is unknown."""
    rows = sample.rows[header.first_row :]
    fields = {field for row in rows for field in sample.get_numeric_fields(row)}
    separators = list(map(find_decimal_separator, fields))
    if any(separators):
        return max(".,", key=separators.count)
    # Semicolons are the delimiter in locales with a decimal comma.
    if sample.file.delimiter == ";" and any("," in field and is_number(field) for field in fields):
        return ","
    return "." if sample.file.delimiter == "," else None


def _build_header_signature(sample: Sample, header: Header) -> list[str]:
    """Return `TableSchema.header_signature`."""
    names: Sequence[str] = header.names
    if not names and header.first_row and count_sequence_fields(sample.rows[header.first_row - 1]):
        names = sample.rows[header.first_row - 1]
    signature = [name.lower() for name in names if name]
    other_rows = [row for row in sample.rows[header.first_row :] if row != names]
    differs_from_rows = (
        any(map(is_word, signature))
        or len(signature) >= MIN_NUMBERED_HEADER_LENGTH
        or len(signature) < sample.column_count
        or all("." in "".join(row) for row in other_rows)
    )
    # The name of a single column can also be one of its values.
    return signature if differs_from_rows and sample.column_count > 1 else []
