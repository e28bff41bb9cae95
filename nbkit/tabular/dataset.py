"""`load_dataset`: run the pipeline, and join a table with its labels file.

The stages are `infer_schema`, `parse_table`, `assign_column_roles` and `diagnose_table`. Each runs
once. Every line and column is used, or is excluded with a note.
"""

import itertools
from typing import Any, NamedTuple

import numpy as np

from nbkit.errors import InputError
from nbkit.tabular import columns
from nbkit.tabular.columns import ColumnRoles, Exclusion
from nbkit.tabular.diagnostics import describe_invalid_fields, diagnose_table
from nbkit.tabular.fields import is_fractional, parse_number
from nbkit.tabular.labels import describe_invalid_labels, parse_labels
from nbkit.tabular.options import Problem, ReadOptions, TableValidationError
from nbkit.tabular.parser import Array, ParsedTable, ProgressCallback, parse_table
from nbkit.tabular.schema import TableSchema, infer_schema


class Dataset(NamedTuple):
    """A labeled table.

    Attributes:
        features: Shape (row count, feature count), with dtype uint8 or float64.
        labels: One number or string for each row.
        feature_names: One name for each feature, or "" if it has none.
        notes: Sentences that tell the user how the lines and columns were used.
    """

    features: Array
    labels: list[Any]
    feature_names: list[str]
    notes: list[str]


def load_dataset(options: ReadOptions, on_progress: ProgressCallback) -> Dataset:
    """Read the files in `options`. `on_progress` receives the size of each chunk of the table.

    Raises:
        TableValidationError: The files can be read only with other options.
        InputError: The files cannot be read.
    """
    problems: list[Problem] = []
    try:
        dataset, normalized_options = _run_pipeline(options, on_progress, problems)
    except InputError as error:
        # The error can be a consequence of the options that earlier problems assumed.
        raise InputError(*(problem.message for problem in problems), *error.args) from error
    if not problems:
        return dataset
    changes = {
        name: value for problem in problems for name, value in problem.option_changes.items()
    }
    raise TableValidationError(
        [problem.message for problem in problems], normalized_options._replace(**changes)
    )


def _run_pipeline(
    options: ReadOptions, on_progress: ProgressCallback, problems: list[Problem]
) -> tuple[Dataset, ReadOptions]:
    """Read the files in `options`, and append what each stage finds to `problems`.

    Return the dataset that the suggested options yield, and `options` with every dropped column
    and the label column in a form that needs no shell quoting.
    """
    schema, labels_schema, header_problems = infer_schema(options)
    problems += header_problems
    label_spec, dropped_specs = options.label_column, options.dropped_columns
    roles = columns.resolve_declared_roles(schema, label_spec, dropped_specs, not labels_schema)
    # The labels file is read first, so that swapped files are reported without a long wait.
    labels_file = labels_schema and _parse_labels_file(labels_schema, label_spec)

    text_columns = {*schema.text_columns, *roles.excluded, roles.label}
    table = parse_table(schema, text_columns, options.decimal, on_progress)
    if not table.line_numbers or (len(table.line_numbers) == 1 and not table.numeric_columns):
        raise InputError(f"{schema.file.path}: there are no rows below the header")
    if labels_file:
        _validate_join(table, roles, *labels_file)

    roles, label_problems = columns.assign_column_roles(table, roles)
    problems += label_problems
    label_table, (label_column, *_) = labels_file or (table, roles)
    assert label_column is not None
    label_fields = label_table.format_column(label_column)
    roles = columns.exclude_derived_columns(table, roles, label_fields)

    value_problems, roles, is_complete = diagnose_table(table, roles, label_fields, options)
    problems += value_problems
    if not is_complete.any():
        raise InputError(f"{schema.file.path}: every row has a missing or invalid value")
    if not is_complete.all():
        table = table.select_rows(is_complete)
        label_table = label_table.select_rows(is_complete) if labels_file else table
        label_fields = label_table.format_column(label_column)
        # An invalid row can hide that a column counts the rows or copies the labels.
        roles = columns.exclude_derived_columns(table, roles, label_fields)

    dataset = _build_dataset(table, roles, label_table, label_column)
    if options.skip_incomplete:
        dataset.notes.extend(_describe_skipped_rows(table, roles, len(is_complete)))
    dropped = sorted(i for i, reason in roles.excluded.items() if reason is Exclusion.DROPPED)
    return dataset, options._replace(
        dropped_columns=tuple(columns.format_column_spec(schema, column) for column in dropped),
        label_column=options.label_column
        and columns.format_column_spec(label_table.schema, label_column),
    )


def _parse_labels_file(
    schema: TableSchema, label_spec: str | None
) -> tuple[ParsedTable, ColumnRoles]:
    """Return the labels file of `schema` as text, and its roles. `label_spec` is --label.

    Raises:
        InputError: More than one column can contain the labels.
    """
    roles = columns.resolve_declared_roles(schema, label_spec, (), has_labels=True)
    column_count = len(schema.column_names)
    is_label_known = not roles.is_label_guessed or column_count - len(roles.excluded) == 1
    if is_label_known or column_count == 2:
        table = parse_table(schema, range(column_count))
        names = table.texts[0]
        if is_label_known:
            return table, roles
        if len(set(names)) == len(names) and not any(map(is_fractional, names)):
            return table, roles._replace(excluded={0: Exclusion.ROW_NAMES})
    raise InputError(
        f"{schema.file.path}: expected one label per line, found {column_count} fields. If the two "
        "files are swapped, give the table first. Otherwise, select the label column with --label, "
        f"or quote the labels that contain {schema.file.delimiter!r}"
    )


def _validate_join(
    table: ParsedTable, roles: ColumnRoles, label_table: ParsedTable, label_roles: ColumnRoles
) -> None:
    """Raise `InputError` unless `table` and `label_table` have the same length and row names."""
    path, labels_path = table.schema.file.path, label_table.schema.file.path
    row_count, label_lines = len(table.line_numbers), label_table.line_numbers
    if len(label_lines) != row_count:
        facts = [
            f"{path} has {row_count:,} rows, but {labels_path} has {len(label_lines):,} labels"
        ]
        schemas = table.schema, label_table.schema
        facts += [
            f"{schema.file.path} has a header" for schema in schemas if schema.header.first_row
        ]
        facts += [
            f"line {below - 1} of {labels_path} is empty or a comment"
            for above, below in itertools.pairwise(label_lines)
            if below > above + 1
        ][:1]
        raise InputError("the lengths differ: " + "; ".join(facts))

    table_ids, label_ids = _get_row_names(table, roles), _get_row_names(label_table, label_roles)
    # One file can number its rows from 0 and the other from 1.
    if all(map(_is_sequence, (table_ids, label_ids))):
        return
    for line_number, table_id, label_id in zip(label_lines, table_ids, label_ids):
        if table_id != label_id:
            raise InputError(
                f"{labels_path}, line {line_number}: the row name is {label_id!r:.40}, but it is "
                f"{table_id!r:.40} in {path}. Sort the rows of both files in the same order"
            )


def _get_row_names(table: ParsedTable, roles: ColumnRoles) -> list[str]:
    """Return the fields of the first ID or row name column of `table`, or [] if it has none."""
    id_columns = (i for i, reason in roles.excluded.items() if reason is not Exclusion.DROPPED)
    return next((table.texts[column] for column in id_columns), [])


def _is_sequence(fields: list[str]) -> bool:
    """Return whether `fields` are consecutive integers."""
    values = np.array([parse_number(field) or 0 for field in fields], float)
    return columns.find_sequence_start(values) is not None


def _build_dataset(
    table: ParsedTable, roles: ColumnRoles, label_table: ParsedTable, label_column: int
) -> Dataset:
    """Return the features of `table` with the labels of `label_table`, which can be `table`."""
    schema, label_schema = table.schema, label_table.schema
    path, labels_path = schema.file.path, label_schema.file.path
    features = [i for i in table.numeric_columns if i not in roles.excluded and i != roles.label]
    if not features:
        raise InputError(
            f"{path}: no feature column remains. A labels file must be the second argument"
        )
    labels = parse_labels(
        labels_path, label_table.format_column(label_column), label_table.line_numbers
    )
    notes = _describe_ignored_lines(table)
    if label_table is not table:
        if reason := describe_invalid_labels(label_table.texts[label_column], is_guessed=False):
            raise InputError(f"{labels_path} {reason}")
        notes += _describe_ignored_lines(label_table)
    notes += [
        f"{path}: {schema.describe_column(column)} is excluded ({reason})"
        for column, reason in sorted(roles.excluded.items())
    ]
    if len(label_schema.column_names) > 1:
        notes.append(
            f"{labels_path}: {label_schema.describe_column(label_column)} contains the labels"
        )
    if len(features) < len(schema.column_names):
        notes.append(f"{path}: the features are the other {len(features):,} column(s)")
    feature_names = [schema.column_names[column] for column in features]
    return Dataset(table.select_numbers(features), labels, feature_names, notes)


def _describe_ignored_lines(table: ParsedTable) -> list[str]:
    """Return the notes on the header and the comments of `table`."""
    schema, notes = table.schema, []
    if schema.header.first_row:
        notes.append(f"{schema.header.first_row} line(s) above the data read as a header")
    if schema.header.is_comment:
        notes.append("the header is read from a comment")
    if (comment_count := table.comment_count - schema.header.is_comment) > 0:
        notes.append(f"{comment_count:,} comment line(s) ignored")
    return [f"{schema.file.path}: {note}" for note in notes]


def _describe_skipped_rows(
    table: ParsedTable, roles: ColumnRoles, total_row_count: int
) -> list[str]:
    """Return the notes on the rows, of `total_row_count`, that are no longer in `table`."""
    features = [column for column in table.numeric_columns if column not in roles.excluded]
    return [
        *describe_invalid_fields(table, features),
        f"{table.schema.file.path}: {total_row_count - len(table.line_numbers):,} of "
        f"{total_row_count:,} rows have a missing or invalid value and are skipped",
    ]
