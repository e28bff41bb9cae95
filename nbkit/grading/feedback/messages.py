"""Format values, exceptions and evidence for the learner."""

import reprlib
from collections.abc import Iterator, Sequence
from typing import Any

from nbkit.grading.execution.results import INFINITE_LOOP, ExceptionInfo
from nbkit.grading.report import Evidence, ExpressionMismatch, Finding

# A learner cannot verify a longer value by hand.
MAX_VALUE_CHARACTERS = 90
MAX_STRING_CHARACTERS = 60
MAX_ABBREVIATED_ITEMS = 6
MAX_PRINTED_LINES = 3

_BLOCKED_SIDE_EFFECT = "SideEffectBlockedError"
# The explanation of an exception, by the name of its type.
_EXCEPTION_EXPLANATIONS = {
    "SystemExit": "The code called exit(). solution must return its predictions.",
    "EOFError": "The code called input(). solution gets all its data from its arguments.",
    "MemoryError": "The code ran out of memory.",
    "FileNotFoundError": (
        "Your file runs in an empty directory, as on the platform, so it cannot open your other "
        'files. Put example code under if __name__ == "__main__":'
    ),
    _BLOCKED_SIDE_EFFECT: (
        "While it is graded, your file cannot write outside its temporary directory, start a "
        'process or open a connection. Put example code under if __name__ == "__main__":'
    ),
}


class ValueRepr(reprlib.Repr):
    """A `repr` that rounds floats and shows at most `max_items` items of each list or dict."""

    def __init__(self, max_items: int) -> None:
        super().__init__(maxlist=max_items, maxdict=max_items)

    def repr_float(self, value: float, level: int) -> str:
        """Return `value` to seven significant digits."""
        return repr(float(f"{value:.7g}"))

    def repr_str(self, value: str, level: int) -> str:
        """Return the quoted first line of `value`, truncated if it is long."""
        return repr(truncate_line(value, MAX_STRING_CHARACTERS))


def format_abbreviated(value: Any) -> str:
    """Return any `value` as one short line, with "..." in place of what is omitted."""
    return truncate_line(ValueRepr(MAX_ABBREVIATED_ITEMS).repr(value))


def format_complete(value: Any) -> str | None:
    """Return `value` as text with every item, and with floats rounded to seven significant digits.

    Return None if the text exceeds `MAX_VALUE_CHARACTERS`, or shows an object that is not data.
    """
    text = ValueRepr(MAX_VALUE_CHARACTERS).repr(value)
    # Both an `OpaqueValue` and an ordinary object are shown in angle brackets.
    return text if len(text) <= MAX_VALUE_CHARACTERS and "<" not in text else None


def truncate_line(text: str, max_length: int = 150) -> str:
    """Return the first line of the stripped `text`, shortened if it exceeds `max_length`.

    A shortened line is cut at the last space within the limit, and then gets the suffix "...".
    """
    line = text.strip().partition("\n")[0]
    if len(line) <= max_length:
        return line
    return f"{line[:max_length].rpartition(' ')[0]} ...".lstrip()


def join_words(words: Sequence[str]) -> str:
    """Return the non-empty sequence `words` as an English list, such as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def format_exception(exception: ExceptionInfo) -> str:
    """Return the type and message of `exception`, as Python prints them."""
    return truncate_line(f"{exception.type_name}: {exception.message}".strip(": "))


def describe_exception(exception: ExceptionInfo) -> Finding:
    """Return a finding that reports `exception` at its line, if it has one.

    The title is the type and message, or a plain description for an infinite loop or a blocked side
    effect. A few types, such as SystemExit, also get an explanation.
    """
    # These two types are the grader's own, so their names would mean nothing to the learner.
    titles = {
        INFINITE_LOOP: "infinite loop",
        _BLOCKED_SIDE_EFFECT: truncate_line(f"blocked write or system call: {exception.message}"),
    }
    explanation = _EXCEPTION_EXPLANATIONS.get(exception.type_name)
    return Finding(
        titles.get(exception.type_name) or format_exception(exception),
        lines=(exception.line,) if exception.line else (),
        explanation=(explanation,) if explanation else (),
    )


def describe_load_error(exception: ExceptionInfo | None, source: str) -> Finding:
    """Return the finding for a `source` that cannot be run because it raises `exception`.

    If `exception` is None, the finding says that the file is empty or that `solution` is not
    defined.
    """
    if exception:
        return describe_exception(exception)
    return Finding(
        "solution is not defined" if source.strip() else "the file is empty",
        explanation=(
            "The file must define solution(x_train, y_train, x_test). One function with those "
            "three parameters, or one class with fit and predict, is also accepted.",
        ),
    )


def format_evidence(evidence: Evidence) -> Iterator[str]:
    """Yield one sentence for each fact in `evidence`."""
    if evidence.setup_case:
        yield "In a second call of solution, after a call with other data:"
    if evidence.mismatch:
        yield _format_mismatch(evidence.mismatch)
    if evidence.correct_quantities:
        yield f"Your code computes the correct {join_words(evidence.correct_quantities)}."
    if evidence.missing_quantity:
        name, values = evidence.missing_quantity
        yield f"Expected {name} {format_complete(values)}; your code does not compute all of them."
    for index, line in enumerate(evidence.printed_lines):
        yield f"Printed: {line if index < MAX_PRINTED_LINES else '... (nbkit run shows more)'}"
    for verb, event in (("warns:", evidence.warning), ("raises", evidence.exception)):
        if event:
            subject = f"Line {event.line}" if event.line else "The call"
            yield f"{subject} {verb} {event.message}"
    if evidence.predictions:
        actual, expected = map(format_abbreviated, evidence.predictions)
        yield f"Prediction is {actual}; expected {expected}."


def _format_mismatch(mismatch: ExpressionMismatch) -> str:
    """Return a sentence with the expression of `mismatch` and its actual and expected values."""
    prefix = "After this line, " if mismatch.is_assignment_target else ""
    suffix = f" in evaluation {mismatch.evaluation_index + 1}" if mismatch.evaluation_index else ""
    actual = format_complete(mismatch.actual)
    expected = "more than 0" if mismatch.expected is None else format_complete(mismatch.expected)
    subject = "The value" if mismatch.expression == actual else f"`{mismatch.expression}`"
    return f"{prefix}{subject} is {actual}{suffix}; expected {expected}."
