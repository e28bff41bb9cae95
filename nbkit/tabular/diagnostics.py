"""`diagnose_table`: find missing, invalid and ambiguous values, and the options that avoid them."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from nbkit.tabular.columns import (
    MAX_LISTED_COLUMNS,
    ColumnRoles,
    Exclusion,
    find_label_candidates,
    format_column_spec,
)
from nbkit.tabular.fields import AMBIGUOUS_NUMBER, is_missing, is_text, normalize_minus
from nbkit.tabular.options import Problem, ReadOptions
from nbkit.tabular.parser import Array, ParsedTable

# Dropping a feature is never suggested to save only this many rows, or this fraction of the rows.
NEGLIGIBLE_ROW_COUNT = 2
NEGLIGIBLE_ROW_FRACTION = 0.05


def diagnose_table(
    table: ParsedTable, roles: ColumnRoles, labels: list[str], options: ReadOptions
) -> tuple[list[Problem], ColumnRoles, Array]:
    """Find the columns and rows of `table` that cannot be used. `labels` has one field per row.

    Return the problems, `roles` with the unusable columns dropped, and a boolean mask of the rows
    that have every remaining value.
    """
    schema = table.schema
    used_columns = set(range(len(schema.column_names))) - {roles.label, *roles.excluded}
    features = used_columns - table.texts.keys()
    missing_masks = _find_missing_values(table, features)
    empty_columns = {column for column, mask in missing_masks.items() if mask.mean() > 0.5}
    dropped = (used_columns & table.texts.keys()) | empty_columns
    if not options.skip_incomplete:
        other_masks = {i: mask for i, mask in missing_masks.items() if i not in empty_columns}
        dropped |= _find_costly_columns(other_masks, len(features) - len(empty_columns))
    messages = [
        message
        for column in sorted(dropped)
        for message in _describe_unusable_column(table, column, missing_masks)
    ]

    kept_masks = {
        schema.describe_column(i): missing_masks[i] for i in missing_masks if i not in dropped
    }
    missing_labels = set(filter(is_missing, set(labels)))
    kept_masks["the labels"] = np.array([label in missing_labels for label in labels])
    is_incomplete = np.any(list(kept_masks.values()), axis=0)
    if is_incomplete.any() and not options.skip_incomplete:
        messages += describe_invalid_fields(table, features - dropped)
        messages.append(_describe_incomplete_rows(table, is_incomplete, kept_masks))

    skip_incomplete = options.skip_incomplete or bool(is_incomplete.any())
    problems = [Problem(message, {"skip_incomplete": skip_incomplete}) for message in messages]
    if problems and roles.is_label_guessed and roles.label is not None:
        message = f"The labels are assumed to be in {schema.describe_column(roles.label)}"
        if candidates := find_label_candidates(table, roles):
            message += f"; --label can select {', '.join(map(schema.describe_column, candidates))}"
        problems.append(Problem(message, {"label_column": format_column_spec(schema, roles.label)}))
    if options.decimal is None:
        problems = _diagnose_thousands_separator(table) + problems
    excluded = roles.excluded | dict.fromkeys(dropped, Exclusion.DROPPED)
    return problems, roles._replace(excluded=excluded), ~is_incomplete


def describe_invalid_fields(table: ParsedTable, columns: Iterable[int]) -> list[str]:
    """Return a message for the first invalid field of each of `columns`, at most one per line."""
    messages: dict[int, str] = {}
    for column in sorted(table.number_parser.first_errors.keys() & columns):
        line_number, error = table.number_parser.first_errors[column]
        messages.setdefault(
            line_number, f"{table.schema.describe_field(line_number, column)}: {error}"
        )
    return [messages[line_number] for line_number in sorted(messages)[:MAX_LISTED_COLUMNS]]


def _diagnose_thousands_separator(table: ParsedTable) -> list[Problem]:
    """Return a problem if a field of `table` has, or can have, a thousands separator."""
    for separator, (line_number, column, field) in table.number_parser.grouped_fields.items():
        if separator != table.number_parser.decimal_separator:
            as_decimal, as_thousands = (
                ("point", "comma") if separator == "." else ("comma", "point")
            )
            reason = (
                "can have a decimal separator or a thousands separator. For a decimal separator, "
                f"use --decimal {as_decimal}"
                if AMBIGUOUS_NUMBER.fullmatch(normalize_minus(field))
                else "has a thousands separator, which requires --decimal"
            )
            location = table.schema.describe_field(line_number, column)
            return [Problem(f"{location}: {field} {reason}", {"decimal": as_thousands})]
    return []


def _find_missing_values(table: ParsedTable, features: set[int]) -> dict[int, Array]:
    """Return a mask of the rows with a missing or invalid value, for the `features` with any."""
    return {
        column: np.isnan(values)
        # The maximum is NaN if any value is, and needs no temporary matrix.
        for column, values, maximum in zip(
            table.numeric_columns, table.numbers.T, table.numbers.max(axis=0)
        )
        if np.isnan(maximum) and column in features
    }


def _find_costly_columns(missing_masks: dict[int, Array], feature_count: int) -> set[int]:
    """Return the columns for which skipping incomplete rows loses more values than dropping."""
    costly_columns: set[int] = set()
    missing_per_row = np.sum(list(missing_masks.values()), axis=0)
    for column, mask in sorted(missing_masks.items(), key=lambda item: -item[1].sum()):
        saved_row_count = (mask & (missing_per_row == 1)).sum()
        negligible_count = max(NEGLIGIBLE_ROW_COUNT, NEGLIGIBLE_ROW_FRACTION * len(mask))
        saved_value_count = saved_row_count * (feature_count - len(costly_columns))
        if saved_row_count > negligible_count and saved_value_count > len(mask):
            costly_columns.add(column)
            missing_per_row -= mask
    return costly_columns


def _describe_unusable_column(
    table: ParsedTable, column: int, missing_masks: dict[int, Array]
) -> list[str]:
    """Return the messages that explain why `column` must be dropped."""
    subject = f"{table.schema.file.path}: {table.schema.describe_column(column)}"
    if fields := table.texts.get(column):
        return [
            f"{subject} contains text, such as {next(filter(is_text, fields), fields[0])!r:.40}"
        ]
    summary = f"{subject} has a missing or invalid value in {missing_masks[column].sum():,} rows"
    return [*describe_invalid_fields(table, [column]), summary]


def _describe_incomplete_rows(
    table: ParsedTable, is_incomplete: Array, masks_by_name: dict[str, Array]
) -> str:
    """Return the message that counts the incomplete rows, in total and for each column."""
    counts = Counter({name: int(mask.sum()) for name, mask in masks_by_name.items() if mask.any()})
    details = [f"{count:,} in {name}" for name, count in counts.most_common(MAX_LISTED_COLUMNS)]
    return (
        f"{table.schema.file.path}: {is_incomplete.sum():,} of {len(is_incomplete):,} rows have a "
        f"missing or invalid value, first in line {table.line_numbers[is_incomplete.argmax()]}: "
        + ", ".join(details + ["..."] * (len(counts) > MAX_LISTED_COLUMNS))
    )
