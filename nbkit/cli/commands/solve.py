"""The `nbkit solve` command."""

__lazy_modules__ = ["nbkit.cli.rendering.explanation", "nbkit.cli.rendering.text"]

import sys

from nbkit.cases.loader import load_case
from nbkit.cli.rendering.explanation import render_explanation
from nbkit.cli.rendering.text import escape_control_characters


def run(case: str | None, explain: bool, encoding: str | None) -> int:
    """Print the labels that the reference solution predicts for `case`.

    Return 1 if the case has expected labels that differ, and name the first differing row on
    standard error. Otherwise return 0. `explain` also prints the values of each step. See
    `load_case` for `case` and `encoding`.
    """
    test_case = load_case(case, encoding)
    labels, expected = test_case.predict_labels(), test_case.expected
    if case is None:
        print(
            "Solving the official example. To solve your own, run: nbkit solve FILE",
            file=sys.stderr,
        )
    if explain:
        for paragraph in render_explanation(test_case, labels):
            print(paragraph, end="\n\n")
    print(labels, flush=True)
    if expected is None:
        print("The case has no expected answer, so nothing was compared.", file=sys.stderr)
    elif labels != expected:
        row_index = next(index for index, label in enumerate(labels) if label != expected[index])
        message = f"expects {expected}; the first difference is at test row {row_index}."
        print(escape_control_characters(f"{test_case.source} {message}"), file=sys.stderr)
        return 1
    return 0
