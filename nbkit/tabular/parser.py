"""`parse_table`: convert the rows of a file to a numeric matrix and columns of text."""

import itertools
import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbkit.errors import InputError
from nbkit.tabular.dialect import Record
from nbkit.tabular.fields import (
    AMBIGUOUS_NUMBER,
    GROUPED_NUMBER,
    OTHER_SEPARATOR,
    find_decimal_separator,
    is_missing,
    is_word,
    normalize_minus,
    parse_number,
)
from nbkit.tabular.header import MIN_NUMBERED_HEADER_LENGTH
from nbkit.tabular.schema import TableSchema

FIELDS_PER_CHUNK = 100_000
DECIMAL_SEPARATORS = {"point": ".", "comma": ","}

type Array = NDArray[Any]
type ProgressCallback = Callable[[int], None]
# The matrix of the numeric columns, and the fields of each text column.
type ParsedChunk = tuple[Array, list[list[str]]]

_SWAP_SEPARATORS = str.maketrans(OTHER_SEPARATOR)
# Joins fields that are already split, and can contain the real delimiter, for `np.loadtxt`.
_INTERNAL_DELIMITER = "\x01"


@dataclass
class NumberParser:
    """Converts fields to numbers and records the invalid and the ambiguous ones.

    Attributes:
        decimal_separator: "." or ",", or None until a field implies one.
        first_errors: The line number and the description of the first invalid field, by column.
        grouped_fields: For "." and ",", the line number, column and text of the first field in
            which that character is or can be a thousands separator.
    """

    decimal_separator: str | None
    first_errors: dict[int, tuple[int, str]] = field(default_factory=dict)
    grouped_fields: dict[str, tuple[int, int, str]] = field(default_factory=dict)

    def parse_field(self, text: str, line_number: int, column: int) -> float:
        """Return the value of the field `text`, or NaN if it is missing or invalid."""
        if is_missing(text):
            return math.nan
        number = normalize_minus(text)
        separator = self.decimal_separator = self.decimal_separator or find_decimal_separator(text)
        if separator is None and AMBIGUOUS_NUMBER.fullmatch(number):
            self.grouped_fields.setdefault(number[-4], (line_number, column, text))
        elif separator and GROUPED_NUMBER[separator].fullmatch(number):
            self.grouped_fields.setdefault(OTHER_SEPARATOR[separator], (line_number, column, text))
            number = number.replace(OTHER_SEPARATOR[separator], "")

        value = parse_number(number)
        if value is None:
            error = "is not a number"
        elif not math.isfinite(value):
            error = "is not a finite number"
        elif separator and OTHER_SEPARATOR[separator] in number:
            error = f"does not have the decimal separator {separator!r}"
        else:
            return value
        self.first_errors.setdefault(column, (line_number, f"{text!r:.40} {error}"))
        return math.nan


@dataclass
class ParsedTable:
    """The data rows of one file. Columns are identified by their 0-based index in the file.

    Attributes:
        schema: The structure of the file.
        number_parser: The record of invalid and ambiguous fields.
        numbers: Shape (row count, numeric column count), with NaN for a missing or invalid value.
            The dtype is uint8 if that represents every value, which saves 7/8 of the memory.
        texts: The fields of each column that is not in `numbers`.
        line_numbers: The line number of each row.
        comment_count: The number of comment lines.
    """

    schema: TableSchema
    number_parser: NumberParser
    numbers: Array
    texts: dict[int, list[str]]
    line_numbers: list[int]
    comment_count: int = 0

    @property
    def numeric_columns(self) -> list[int]:
        """The column of the file that each column of `numbers` comes from."""
        return [i for i in range(len(self.schema.column_names)) if i not in self.texts]

    def format_column(self, column: int) -> list[str]:
        """Return the fields of `column`, or its values as text if it is numeric."""
        if column in self.texts:
            return self.texts[column]
        return list(map(str, self.numbers[:, self.numeric_columns.index(column)].tolist()))

    def select_numbers(self, columns: list[int]) -> Array:
        """Return the matrix of the numeric `columns`, which are in ascending order."""
        is_selected = np.isin(self.numeric_columns, columns)
        return self.numbers if is_selected.all() else self.numbers.compress(is_selected, axis=1)

    def select_rows(self, is_selected: Array) -> ParsedTable:
        """Return a table of the rows for which the boolean mask `is_selected` is true."""
        return replace(
            self,
            numbers=self.numbers[is_selected],
            texts={
                i: list(itertools.compress(fields, is_selected)) for i, fields in self.texts.items()
            },
            line_numbers=list(itertools.compress(self.line_numbers, is_selected)),
        )

    def convert_to_numeric(self, column: int) -> None:
        """Move `column` from `texts` to `numbers`."""
        values = [
            self.number_parser.parse_field(text, line_number, column)
            for text, line_number in zip(self.texts.pop(column), self.line_numbers)
        ]
        index = self.numeric_columns.index(column)
        self.numbers = np.insert(self.numbers.astype(float), index, values, axis=1)


def parse_table(
    schema: TableSchema,
    text_columns: Collection[int | None],
    decimal: str | None = None,
    on_progress: ProgressCallback = lambda byte_count: None,
) -> ParsedTable:
    """Return the data rows of the file of `schema`, with all but `text_columns` as numbers.

    `decimal` is the value of --decimal. `on_progress` receives the size of each chunk.

    Raises:
        InputError: A row has the wrong number of fields or repeats the header.
    """
    number_parser = NumberParser(DECIMAL_SEPARATORS.get(decimal or "", schema.decimal_separator))
    file, column_count = schema.file, len(schema.column_names)
    texts: dict[int, list[str]] = {i: [] for i in range(column_count) if i in text_columns}
    table = ParsedTable(schema, number_parser, np.empty(0, np.uint8), texts, [])
    # Unlike a list of arrays, a bytearray grows in place, so the matrix is never in memory twice.
    buffer, dtype = bytearray(), "u1"
    chunk_size = 1 + FIELDS_PER_CHUNK // column_count
    for chunk in itertools.batched(file.iter_records(), chunk_size, strict=False):
        on_progress(sum(len(record.text) for record in chunk))
        rows = [record for record in chunk if not file.is_comment(record, column_count)]
        table.comment_count += len(chunk) - len(rows)
        rows = [record for record in rows if record.line_number > schema.header_end_line]
        if not rows:
            continue
        _reject_repeated_header(schema, rows)
        numbers, new_texts = parse_chunk_vectorized(table, rows, dtype) or parse_chunk_by_field(
            table, rows
        )
        if (
            dtype == "u1"
            and numbers.dtype != dtype
            and (numbers != numbers.clip(0, 255).round()).any()
        ):
            buffer, dtype = bytearray(np.frombuffer(buffer, dtype).astype(float)), "f8"
        buffer += numbers.astype(dtype, copy=False).tobytes()
        for fields, new_fields in zip(texts.values(), new_texts):
            fields += new_fields
        table.line_numbers += [record.line_number for record in rows]
    shape = len(table.line_numbers), column_count - len(texts)
    table.numbers = np.frombuffer(buffer, dtype).reshape(shape)
    return table


def parse_chunk_vectorized(
    table: ParsedTable, rows: list[Record], dtype: str
) -> ParsedChunk | None:
    """Parse `rows` with `np.loadtxt`, as `dtype` or else as floats, for the columns of `table`.

    Return None if a row is malformed or a number is missing, invalid or ambiguous.
    """
    file, column_count = table.schema.file, len(table.schema.column_names)
    delimiter = file.split_delimiter
    lines = [record.text.rstrip(file.delimiter + "\n") for record in rows]
    if any(record.quoted_fields for record in rows):
        delimiter = _INTERNAL_DELIMITER
        lines = [delimiter.join(file.split_fields(record, column_count)) for record in rows]

    separator = table.number_parser.decimal_separator
    if separator == ",":
        # NumPy reads only decimal points. Unlike a replacement, a swap can be undone in the text.
        lines = [line.translate(_SWAP_SEPARATORS) for line in lines]
        delimiter = delimiter and delimiter.translate(_SWAP_SEPARATORS)

    # NumPy's integer parser accepts some non-ASCII characters as digits.
    can_be_bytes = dtype == "u1" and all(map(str.isascii, lines))
    chunk = _load_lines(table, lines, delimiter, "u1") if can_be_bytes else None
    if not chunk and (separator or not any("." in line for line in lines)):
        chunk = _load_lines(table, lines, delimiter, "f8")
    if chunk and separator == ",":
        return chunk[0], [
            [text.translate(_SWAP_SEPARATORS) for text in texts] for texts in chunk[1]
        ]
    return chunk


def _load_lines(
    table: ParsedTable, lines: list[str], delimiter: str | None, number_dtype: str
) -> ParsedChunk | None:
    """Return the numbers and texts in `lines`, or None unless each is a valid row of `table`."""
    # A structured dtype has one member for each run of numeric columns or of text columns.
    runs = itertools.groupby(range(len(table.schema.column_names)), table.texts.__contains__)
    row_dtype = [
        (f"run{index}", "O" if is_text else number_dtype, (len(list(run)),))
        for index, (is_text, run) in enumerate(runs)
    ]
    try:
        # With `max_rows`, NumPy allocates the result once.
        rows = np.loadtxt(
            lines, row_dtype, comments=None, delimiter=delimiter, ndmin=1, max_rows=len(lines)
        )
    except ValueError:
        return None
    blocks = [rows[name] for name, dtype, _ in row_dtype if dtype != "O"]
    numbers = np.hstack(blocks) if blocks else np.empty((len(rows), 0))
    texts = [
        list(map(str.strip, fields))
        for name, dtype, _ in row_dtype
        if dtype == "O"
        for fields in rows[name].T.tolist()
    ]
    is_finite = number_dtype == "u1" or np.isfinite(numbers).all()
    return (numbers, texts) if is_finite and len(rows) == len(lines) else None


def parse_chunk_by_field(table: ParsedTable, rows: list[Record]) -> ParsedChunk:
    """Parse `rows` one field at a time, and record invalid fields in `table.number_parser`.

    Raises:
        InputError: A row has the wrong number of fields.
    """
    file, column_count = table.schema.file, len(table.schema.column_names)
    parse_field, numeric_columns = table.number_parser.parse_field, table.numeric_columns
    numbers, texts = [], []
    for record in rows:
        fields = file.split_fields(record, column_count)
        if len(fields) != column_count:
            message = f"expected {column_count} field(s), found {len(fields)}"
            if column_count > 1 and all(map(is_word, filter(None, fields))):
                message += f". If {record.text.strip()!r:.40} is a title, delete it"
            raise InputError(f"{file.path}, line {record.line_number}: {message}")
        numbers.append([parse_field(fields[i], record.line_number, i) for i in numeric_columns])
        texts.append([fields[column] for column in table.texts])
    return np.array(numbers, float), [list(fields) for fields in zip(*texts)]


def _reject_repeated_header(schema: TableSchema, rows: list[Record]) -> None:
    """Raise `InputError` if one of `rows` repeats the header, as in concatenated tables."""
    signature = schema.header_signature
    # Only a record that contains this substring needs to be split.
    numbered_prefix = schema.file.delimiter.join(signature[:MIN_NUMBERED_HEADER_LENGTH])
    substring = max(filter(is_word, signature), key=len, default=numbered_prefix)
    for record in (row for row in rows if signature and substring in row.text.lower()):
        fields = [text.lower() for text in schema.file.split_fields(record) if text]
        if sorted(fields) == sorted(signature):
            advice = (
                "Delete it and any title above it, or save each table in its own file"
                if fields == signature
                else "Its columns are in a different order, so save each table in its own file"
            )
            raise InputError(
                f"{schema.file.path}, line {record.line_number}: the header is repeated. {advice}"
            )
