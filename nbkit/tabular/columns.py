"""Decide which column contains the labels and which columns are not features."""

import itertools
import re
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from nbkit.errors import InputError
from nbkit.tabular.fields import ID_COLUMN_NAME, has_label_name
from nbkit.tabular.labels import describe_invalid_labels
from nbkit.tabular.options import Problem
from nbkit.tabular.parser import Array, ParsedTable
from nbkit.tabular.schema import TableSchema

MAX_LISTED_COLUMNS = 12
MAX_LABEL_CANDIDATES = 4
# Enough for an alphabet. A column with more names is more likely to contain cities or dates.
MAX_CATEGORY_COUNT = 30
# Fewer rows could count up, or be a permutation of the row numbers, by chance.
MIN_ROWS_FOR_SEQUENCE = 5
MIN_ROWS_FOR_PERMUTATION = 12
# This many rows show for almost every column that it is not a copy of the labels.
COPY_CHECK_ROW_COUNT = 64

# sh, cmd and PowerShell all pass such an argument unchanged.
_SHELL_SAFE_NAME = re.compile(r"\w[\w.-]*", re.ASCII)


class Exclusion(StrEnum):
    """The reason why a column is not a feature, as notes print it."""

    DROPPED = "--drop"
    ID = "an ID"
    ROW_NAMES = "row names"
    ROW_NUMBERS = "it counts the rows"
    LABEL_COPY = "a copy of the labels"


class ColumnRoles(NamedTuple):
    """The roles of the columns of one file. Every other column is a feature.

    Attributes:
        label: The index of the label column, or None if the labels are in another file.
        excluded: The reason for each excluded column, by index.
        is_label_guessed: Whether `label` was selected only because it is the last column.
    """

    label: int | None
    excluded: dict[int, Exclusion]
    is_label_guessed: bool = False


def resolve_column_index(schema: TableSchema, column_spec: str, option_name: str) -> int:
    """Return the 0-based index of the column that `column_spec` selects.

    `column_spec` is tried as an exact column name, a case-insensitive name, then a 1-based
    column number. `option_name` appears only in the error message.

    Raises:
        InputError: `column_spec` matches no column, or more than one.
    """
    names = schema.column_names
    matches = [index for index, name in enumerate(names) if name and name == column_spec] or [
        index
        for index, name in enumerate(names)
        if name and name.casefold() == column_spec.casefold()
    ]
    if len(matches) == 1:
        return matches[0]
    # Names take precedence over numbers, because pandas names unnamed columns "0", "1", ...
    if not matches and column_spec.isdecimal() and 1 <= int(column_spec) <= len(names):
        return int(column_spec) - 1

    expected = f"a column number from 1 to {len(names)}"
    if any(names):
        expected += " or one of: " + ", ".join(filter(None, names[:MAX_LISTED_COLUMNS]))
        expected += ", ..." if len(names) > MAX_LISTED_COLUMNS else ""
    raise InputError(
        f"{schema.file.path}: {option_name} {column_spec!r} matches {len(matches)} columns; "
        f"expected {expected}"
    )


def format_column_spec(schema: TableSchema, column: int) -> str:
    """Return a value for --label or --drop that selects `column` and needs no shell quoting."""
    name = schema.column_names[column]
    if _SHELL_SAFE_NAME.fullmatch(name) and schema.column_names.count(name) == 1:
        return name
    number = str(column + 1)
    # Another column can be named "1", and a name takes precedence over a number.
    while number in schema.column_names:
        number = "0" + number
    return number


def resolve_declared_roles(
    schema: TableSchema, label_spec: str | None, dropped_specs: Sequence[str], has_labels: bool
) -> ColumnRoles:
    """Return the roles that the header, --label (`label_spec`) and --drop give to the columns.

    These columns are known before parsing, and are kept as text. The label column is selected
    only if the file `has_labels`: by `label_spec`, else by its name, else as the last one.
    """
    path, names = schema.file.path, schema.column_names
    excluded = {i: Exclusion.ID for i, name in enumerate(names) if ID_COLUMN_NAME.fullmatch(name)}
    if any(names) and not names[0] and not schema.has_ambiguous_first_column:
        excluded[0] = Exclusion.ROW_NAMES
    for column_spec in dropped_specs:
        excluded[resolve_column_index(schema, column_spec, "--drop")] = Exclusion.DROPPED

    roles = ColumnRoles(None, excluded)
    if has_labels:
        kept = [column for column in range(len(names)) if column not in excluded] or [0]
        matches = (
            [column for column in kept if has_label_name([names[column]])]
            if label_spec is None
            else [resolve_column_index(schema, label_spec, "--label")]
        )
        if len(matches) > 1:
            choices = " or ".join(map(schema.describe_column, matches[:2]))
            raise InputError(f"{path}: the labels can be {choices}. Choose with --label")
        label = (matches or kept)[-1]
        if excluded.pop(label, None) is Exclusion.DROPPED and matches:
            raise InputError(
                f"{path}: both --label and --drop select {schema.describe_column(label)}"
            )
        roles = ColumnRoles(label, excluded, is_label_guessed=not matches)

    # A first column of text is reported later, with a suggested --label or --drop.
    if schema.has_ambiguous_first_column and 0 not in {
        roles.label,
        *excluded,
        *schema.text_columns,
    }:
        raise InputError(
            f"{path}: the header is one field short, so column 1 can contain labels, other data or "
            "the integer part of a decimal number",
            "If it contains the labels, use --label 1. If the line is a title, delete it. "
            "Otherwise, name every column and save numbers with decimal points",
        )
    return roles


def assign_column_roles(
    table: ParsedTable, roles: ColumnRoles
) -> tuple[ColumnRoles, list[Problem]]:
    """Check the label column of the declared `roles` against the values in `table`.

    If a guessed label column is implausible, return a problem and the roles with a better one.
    The former label column then becomes a feature, and is converted in `table`.

    Raises:
        InputError: The label column is invalid, and no other column can be suggested.
    """
    schema, label = table.schema, roles.label
    if label is None:
        return roles, []
    reason = describe_invalid_labels(table.texts[label], roles.is_label_guessed)
    categories = [
        column
        for column in find_label_candidates(table, roles, sorted(schema.text_columns))
        if len(set(table.texts[column])) <= min(MAX_CATEGORY_COUNT, len(table.line_numbers) / 2)
    ]
    if not reason and (len(categories) != 1 or label in schema.text_columns):
        return roles, []

    reason = reason or (
        "contains numbers, but another column contains a few names. To use the numbers as labels, "
        f"add --label {format_column_spec(schema, label)}"
    )
    message = f"{schema.file.path}: {schema.describe_column(label)} {reason}"
    candidates = categories if len(categories) == 1 else find_label_candidates(table, roles)
    if not candidates:
        raise InputError(f"{message}. Select the label column with --label")
    if label not in schema.text_columns:
        table.convert_to_numeric(label)
    problem = Problem(
        f"{message}. The labels are more likely in {schema.describe_column(candidates[0])}",
        {"label_column": format_column_spec(schema, candidates[0])},
    )
    excluded = {
        column: exclusion for column, exclusion in roles.excluded.items() if column != candidates[0]
    }
    return ColumnRoles(candidates[0], excluded), [problem]


def find_label_candidates(
    table: ParsedTable, roles: ColumnRoles, columns: list[int] | None = None
) -> list[int]:
    """Return a few of `columns` (default: all) that could replace a guessed label column."""
    names = table.schema.column_names
    candidates = (
        column
        for column in (range(len(names)) if columns is None else columns)
        if roles.is_label_guessed
        and column != roles.label
        and roles.excluded.get(column) in (None, Exclusion.ROW_NAMES)
        # Unnamed numeric columns after the first are skipped, because they are usually pixels.
        and (column in table.texts or names[column] or column == 0)
        and column not in table.number_parser.first_errors
        and not describe_invalid_labels(table.format_column(column), is_guessed=True)
    )
    return list(itertools.islice(candidates, MAX_LABEL_CANDIDATES))


def exclude_derived_columns(
    table: ParsedTable, roles: ColumnRoles, labels: list[str]
) -> ColumnRoles:
    """Return `roles` with the columns excluded that count the rows or copy `labels`."""
    numbers, numeric_columns = table.numbers, table.numeric_columns
    excluded = {
        column: Exclusion.LABEL_COPY
        for column in [*table.texts, *_find_label_copy_candidates(table, labels)]
        if column != roles.label and _is_label_copy(table.format_column(column), labels)
    }
    steps = np.diff(numbers[:MIN_ROWS_FOR_SEQUENCE].astype(float), axis=0)
    counts_up = ((steps == 1) | np.isnan(steps)).all(axis=0)
    # A table's only numeric column is its feature, even if it counts up.
    for index in {0, *np.flatnonzero(counts_up).tolist()} if len(numeric_columns) > 1 else ():
        values, column = numbers[:, index], numeric_columns[index]
        start = find_sequence_start(values)
        can_be_shuffled = index == 0 and len(values) >= MIN_ROWS_FOR_PERMUTATION
        if (
            start in (0, 1)
            # A named sequence with another start, such as years, is data.
            or (start is not None and not table.schema.column_names[column])
            or (can_be_shuffled and find_sequence_start(np.sort(values)) in (0, 1))
        ):
            excluded[column] = Exclusion.ROW_NUMBERS
    return roles._replace(excluded=excluded | roles.excluded)


def find_sequence_start(values: Array) -> int | None:
    """Return n if `values` are the integers n, n + 1, ..., apart from a few NaNs, else None."""
    starts = (values - np.arange(len(values)))[~np.isnan(values)]
    has_enough_values = len(starts) >= max(MIN_ROWS_FOR_SEQUENCE, len(values) / 2)
    is_sequence = has_enough_values and starts[0] % 1 == 0 and (starts == starts[0]).all()
    return int(starts[0]) if is_sequence else None


def _find_label_copy_candidates(table: ParsedTable, labels: list[str]) -> list[int]:
    """Return the numeric columns that are constant within each class on a subset of the rows."""
    numbers = table.numbers
    last_rows = {label: row for row, label in enumerate(labels)}
    rows = range(0, len(labels), 1 + len(labels) // COPY_CHECK_ROW_COUNT)
    is_candidate = (numbers[rows] == numbers[[last_rows[labels[row]] for row in rows]]).all(axis=0)
    is_candidate &= numbers[-1] != numbers[min(last_rows.values())]
    return [column for column, flag in zip(table.numeric_columns, is_candidate) if flag]


def _is_label_copy(fields: list[str], labels: list[str]) -> bool:
    """Return whether `fields` has exactly one distinct value for each class in `labels`."""
    return 1 < len(set(labels)) == len(set(fields)) == len(set(zip(fields, labels))) < len(labels)
