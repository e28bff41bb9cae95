"""Format the output of `nbkit homework`."""

from collections.abc import Iterator
from typing import Any

from naive_bayes_math import accuracy
from nbkit.cli.rendering.text import format_command, format_count, format_float, format_table
from nbkit.homework.evaluation import Evaluation
from nbkit.tabular.options import ReadOptions

# The homework's handout shows this many features at each end of a row.
EDGE_COLUMN_COUNT = 3


def render_evaluation(
    evaluation: Evaluation, feature_names: list[str], names_by_label: dict[Any, str], full: bool
) -> Iterator[str]:
    """Yield the blocks of text that show the parameters and confusion matrices of `evaluation`.

    Unless `full` is true, a long row shows only its first and last features.
    """
    model, split = evaluation.model, evaluation.split
    yield (
        f"{format_count(len(split.train) + len(split.test), 'row')} of "
        f"{format_count(len(feature_names), 'feature')}: "
        f"{len(split.train):,} train, {len(split.test):,} test"
    )
    for title, column_names, values in (
        ("Means (a row for each class, a column for each feature)", feature_names, model.mean),
        ("Standard deviations (divisor n)", feature_names, evaluation.standard_deviations),
        ("Priors", [], [[prior] for prior in model.prior]),
    ):
        rows = [["", *column_names]] if any(column_names) else []
        for label, class_values in zip(model.classes, values):
            rows.append([names_by_label[label], *map(format_float, class_values)])
        yield f"\n{title}\n{format_table(rows if full else map(_abbreviate_row, rows))}"

    names = [names_by_label[label] for label in evaluation.labels]
    for part, matrix in evaluation.confusion_matrices.items():
        rows = [[name, *map(str, counts)] for name, counts in zip(names, matrix)]
        yield f"\n{part} confusion matrix (predicted labels as rows, true labels as columns)"
        yield format_table([["predicted \\ true", *names], *rows])
        yield f"{part} accuracy: {accuracy(matrix):.2%}"


def format_suggested_command(
    read_options: ReadOptions, values_by_option: dict[str, Any], full: bool
) -> str:
    """Return the `nbkit homework` command line for these options. A value of None is omitted."""
    arguments = ["nbkit", "homework", *read_options.build_arguments()]
    for option, value in values_by_option.items():
        if value is not None:
            # argparse would read a separate value that starts with "-" as another option.
            arguments += [f"{option}={value}"] if str(value)[:1] == "-" else [option, str(value)]
    return format_command([*arguments, "--full"] if full else arguments)


def _abbreviate_row(row: list[str]) -> list[str]:
    """Return `row`, a name and one field per feature, with "..." in place of the middle features.

    `EDGE_COLUMN_COUNT` features remain at each end. A row with no more features than that is
    returned unchanged.
    """
    abbreviated = [*row[: 1 + EDGE_COLUMN_COUNT], "...", *row[-EDGE_COLUMN_COUNT:]]
    return abbreviated if len(abbreviated) <= len(row) else row
