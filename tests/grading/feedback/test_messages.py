"""Formatting of values, exceptions and evidence."""

import pytest

from nbkit.cases.model import Case
from nbkit.grading.execution.results import ExceptionInfo
from nbkit.grading.feedback.messages import (
    describe_exception,
    format_abbreviated,
    format_complete,
    format_evidence,
)
from nbkit.grading.report import Evidence, ExpressionMismatch, LineMessage


@pytest.mark.parametrize(
    ("evidence", "expected"),
    [
        (Evidence(), []),
        (
            Evidence(mismatch=ExpressionMismatch("m", 1 / 3, 2.0), predictions=([1], [0])),
            ["`m` is 0.3333333; expected 2.0.", "Prediction is [1]; expected [0]."],
        ),
        (
            Evidence(mismatch=ExpressionMismatch("p", 0.0, None, 1, is_assignment_target=True)),
            ["After this line, `p` is 0.0 in evaluation 2; expected more than 0."],
        ),
        (
            Evidence(
                warning=LineMessage(3, "overflow"), exception=LineMessage(None, "KeyError: 2")
            ),
            ["Line 3 warns: overflow", "The call raises KeyError: 2"],
        ),
        (
            Evidence(printed_lines=("a", "b", "c", "d")),
            ["Printed: a", "Printed: b", "Printed: c", "Printed: ... (nbkit run shows more)"],
        ),
        (
            Evidence(correct_quantities=("means", "variances"), missing_quantity=("priors", [1.0])),
            [
                "Your code computes the correct means and variances.",
                "Expected priors [1.0]; your code does not compute all of them.",
            ],
        ),
        (
            Evidence(setup_case=Case([[0.0]], [0], [])),
            ["In a second call of solution, after a call with other data:"],
        ),
    ],
)
def test_format_evidence_sentences(evidence, expected):
    assert list(format_evidence(evidence)) == expected


def test_format_abbreviated_marks_omitted_items():
    assert format_abbreviated(list(range(9))) == "[0, 1, 2, 3, 4, 5, ...]"


@pytest.mark.parametrize("value", [list(range(100)), [object()], {object(): 1}])
def test_format_complete_rejects_long_or_opaque_value(value):
    assert format_complete(value) is None


def test_describe_exception_keeps_type_and_message():
    finding = describe_exception(ExceptionInfo("EOFError", "EOF when reading a line", 4))
    assert finding.title == "EOFError: EOF when reading a line"
    assert finding.lines == (4,)
    assert "input()" in finding.explanation[0]
