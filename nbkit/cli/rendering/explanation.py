"""Render the values of each step for `nbkit solve --explain`."""

import math
from collections.abc import Iterator

from naive_bayes_math import ValidatingClassifier, fitted, log_scores, posteriors
from nbkit.cases.model import Case
from nbkit.cli.rendering.text import format_float, format_table, wrap_text
from nbkit.cli.rendering.worked_density import render_worked_density
from solution import Label, Row, Table, compute_variance_with_tolerance


def render_explanation(case: Case, predictions: list[Label]) -> Iterator[str]:
    """Yield paragraphs with the formulas and values that lead from `case` to `predictions`."""
    model = fitted(case.x_train, case.y_train)
    rows_by_class = case.group_by_class()

    yield (
        "Step 1. Mean and variance of each feature, over the n rows of each class\n"
        "  mean = sum(x) / n    variance = sum((x - mean)^2) / n"
    )
    yield _format_class_table(model, "mean", model.mean)
    yield _format_class_table(model, "variance", model.variance)
    if notes := list(_describe_zero_variances(model, rows_by_class)):
        yield "\n".join(line for note in notes for line in wrap_text(note, "  "))

    row_count = len(case.y_train)
    yield f"Step 2. Prior of each class\n  prior = n / {row_count}, for n rows in the class"
    yield format_table(
        [f"class {label}", f"{len(class_rows)}/{row_count}", format_float(prior)]
        for label, class_rows, prior in zip(model.classes, rows_by_class, model.prior)
    )

    yield (
        "Step 3. Gaussian density of each feature of a test row, as a logarithm\n"
        "  log density = -log(2 pi variance) / 2 - (x - mean)^2 / (2 variance)"
    )
    yield "\n".join(_render_worked_example(case, model, rows_by_class, predictions))
    for row_index, row in enumerate(case.x_test):
        log_densities = [model.gaussian_density(index, row) for index in range(len(model.classes))]
        table = _format_class_table(model, "log density", log_densities)
        yield f"  test row {row_index}: {row}\n{table}"

    yield (
        "Step 4. Posterior of each class (Bayes' theorem). The largest one is predicted.\n"
        "  score = log(prior) + sum(log densities)\n"
        "  posterior = exp(score) / sum(exp(scores))"
    )
    for row_index, (row, prediction) in enumerate(zip(case.x_test, predictions)):
        yield _format_posterior_table(model, f"test row {row_index}", row, prediction)


def _format_class_table(model: ValidatingClassifier, title: str, values: Table) -> str:
    """Return a table of `values`, of shape (class_count, feature_count), headed by `title`."""
    header = [title, *(f"x[{feature_index}]" for feature_index in range(len(values[0])))]
    rows = [
        [f"class {label}", *map(format_float, row)] for label, row in zip(model.classes, values)
    ]
    return format_table([header, *rows])


def _format_posterior_table(
    model: ValidatingClassifier, title: str, row: Row, prediction: Label
) -> str:
    """Return a table of each class's score and posterior for `row`, with `prediction` marked."""
    table_rows = [[title, "log prior", "score", "posterior", ""]]
    for label, prior, score, posterior in zip(
        model.classes, model.prior, log_scores(model, row), posteriors(model, row)
    ):
        values = [format_float(math.log(prior), 6), format_float(score, 6), f"{posterior:.6f}"]
        table_rows.append([f"class {label}", *values, "<- largest" if label == prediction else ""])
    return format_table(table_rows)


def _render_worked_example(
    case: Case, model: ValidatingClassifier, rows_by_class: list[Table], predictions: list[Label]
) -> list[str]:
    """Return the lines that compute, step by step, the density of one feature in one class.

    The example uses the first test row and its predicted class or, if `case` has no test rows, the
    first training row and its class. It prefers the first feature that varies within that class. If
    `model` ignores every feature, the result is one line that says so.
    """
    # The values for the row's own class are always within the float range.
    if case.x_test:
        row_name, row, label = "test row 0", case.x_test[0], predictions[0]
    else:
        row_name = "training row 0 (there is no test row)"
        row, label = case.x_train[0], case.y_train[0]
    class_index = model.classes.index(label)
    means, variances = model.mean[class_index], model.variance[class_index]
    used_indices = [index for index, variance in enumerate(variances) if variance > 0]
    if not used_indices:
        return ["  Every feature is ignored, so there is no density to compute."]
    varying_indices = [
        index for index in used_indices if not _is_constant(rows_by_class[class_index], index)
    ]
    index = (varying_indices or used_indices)[0]

    title = (
        f"Worked example: x[{index}] of {row_name} in class {model.classes[class_index]}. "
        "log is the natural logarithm."
    )
    if not varying_indices:
        title += " Step 1 substituted this variance for 0."
    equations = render_worked_density(float(row[index]), means[index], variances[index])
    return wrap_text(title, "  ") + equations


def _describe_zero_variances(
    model: ValidatingClassifier, rows_by_class: list[Table]
) -> Iterator[str]:
    """Yield a sentence for each feature that is constant in all rows or in one class."""
    for index, variance in enumerate(model.variance[0]):
        if variance == 0:
            yield f"x[{index}] is the same in every training row, so it is ignored."
            continue
        for label, class_rows in zip(model.classes, rows_by_class):
            if _is_constant(class_rows, index):
                yield (
                    f"x[{index}] is constant in class {label}, so its variance of 0 "
                    "is replaced by 1e-6 times its variance over all rows."
                )


def _is_constant(rows: Table, feature_index: int) -> bool:
    """Return whether column `feature_index` of `rows` is constant, apart from rounding error."""
    return compute_variance_with_tolerance([row[feature_index] for row in rows]) == 0
