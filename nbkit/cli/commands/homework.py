"""The `nbkit homework` command."""

import sys
from pathlib import Path
from typing import Any

from nbkit.cli.rendering.homework import format_suggested_command, render_evaluation
from nbkit.cli.rendering.progress import open_progress_bars
from nbkit.cli.rendering.text import escape_control_characters, format_count
from nbkit.errors import InputError
from nbkit.homework.evaluation import train_and_evaluate
from nbkit.tabular.dataset import load_dataset
from nbkit.tabular.options import ReadOptions, TableValidationError

MAX_LISTED_LABELS = 12


def run(
    table: str,
    labels: str | None,
    label: str | None,
    drop: list[str],
    skip_incomplete: bool,
    header: bool | None,
    decimal: str | None,
    train: int | None,
    plot: str | None,
    full: bool,
    class_names: str | None,
    encoding: str | None,
) -> int:
    """Train and evaluate the classifier on the file `table`, print the results, and return 0.

    The parameters are the command-line arguments of the same names. If `plot` is not None, figures
    are also written to that directory. Notes on how the table was read go to standard error. An
    invalid table raises `InputError`, with a suggested command if validation fails.
    """
    if plot is not None:
        # matplotlib is optional. Importing it here reports its absence before the table is read.
        from nbkit.plots.homework import write_figures

    path, labels_path = Path(table), None if labels is None else Path(labels)
    options = ReadOptions(
        path, labels_path, label, tuple(drop), skip_incomplete, header, decimal, encoding
    )
    with open_progress_bars() as add_bar:
        try:
            dataset = load_dataset(options, add_bar("Reading", path.stat().st_size))
        except TableValidationError as error:
            values = {"--train": train, "--plot": plot, "--class-names": class_names}
            command = format_suggested_command(error.suggested_options, values, full)
            raise InputError(*error.messages, "Suggested command:", command) from error
        names_by_label = _parse_class_names(class_names, sorted(set(dataset.labels)))
        on_progress = add_bar("Predicting", len(dataset.labels))
        try:
            evaluation = train_and_evaluate(dataset.features, dataset.labels, train, on_progress)
        except ValueError as error:
            raise InputError(f"{path}: {error}") from error

    lines = list(render_evaluation(evaluation, dataset.feature_names, names_by_label, full))
    if plot is not None:
        paths = write_figures(Path(plot), dataset, evaluation, names_by_label)
        lines.append(f"\nWrote {escape_control_characters(', '.join(map(str, paths)))}")
    if evaluation.split.is_stratified:
        dataset.notes.append(
            f"{path}: the first 6/7 of each class are used for training, because with the first "
            "6/7 of the file a class would be missing from the training or test rows"
        )
    for note in dataset.notes:
        print(escape_control_characters(note), file=sys.stderr)
    print(*lines, sep="\n")
    return 0


def _parse_class_names(class_names: str | None, labels: list[Any]) -> dict[Any, str]:
    """Map each of the sorted `labels` to its entry in the comma-separated `class_names`.

    If `class_names` is None, each label is its own name.

    Raises:
        InputError: There is not exactly one distinct, non-empty name for each label.
    """
    if class_names is None:
        return {label: str(label) for label in labels}
    names = [name.strip() for name in class_names.split(",")]
    if len(names) != len(labels):
        listed_labels = ", ".join(map(str, labels[:MAX_LISTED_LABELS]))
        raise InputError(
            f"--class-names {class_names!r} has {format_count(len(names), 'name')}; expected "
            f"{len(labels):,}, separated by commas, for the labels in this order: {listed_labels}"
            + (", ..." if len(labels) > MAX_LISTED_LABELS else "")
        )
    for name in names:
        if not name or names.count(name) > 1:
            raise InputError(
                f"--class-names {class_names!r} has an empty or duplicate name, {name!r}; "
                "expected a different name for each label"
            )
    return dict(zip(labels, names))
