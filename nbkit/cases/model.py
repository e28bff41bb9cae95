"""The test case data type."""

__lazy_modules__ = ["typing"]

from collections import namedtuple
from pathlib import Path
from typing import Any

from nbkit.errors import InputError
from solution import Table, solution

LEVELS = ("basic", "edge", "extreme")

# typing.NamedTuple would import typing and ast, which take a tenth of the time of `nbkit solve`.
_CaseFields = namedtuple(
    "_CaseFields",
    ["x_train", "y_train", "x_test", "expected", "level", "why", "source"],
    defaults=[None, "basic", "", ""],
)


class Case(_CaseFields):
    """The arguments of one call of `solution`, and its expected result.

    Attributes:
        x_train: The training rows, of shape (row_count, feature_count).
        y_train: One label for each training row.
        x_test: The rows to classify.
        expected: One label for each test row, or None if the case does not state them.
        level: One of `LEVELS`.
        why: A description of what the case tests.
        source: The path or other origin of the case, for use in messages.
    """

    __slots__ = ()

    x_train: Table
    y_train: list[Any]
    x_test: Table
    expected: list[Any] | None
    level: str
    why: str
    source: str

    @property
    def name(self) -> str:
        """The file name in `source`, without its suffix."""
        return Path(self.source).stem

    def predict_labels(self) -> list[Any]:
        """Return the labels that `solution` predicts for `x_test`.

        Raises:
            InputError: `solution` rejects `x_train`, `y_train` or `x_test`.
        """
        try:
            return solution(self.x_train, self.y_train, self.x_test)
        except ValueError as error:
            raise InputError(f"{self.source}: {error}") from error

    def to_json(self) -> dict[str, Any]:
        """Return the inputs and the expected labels under the keys of a case file."""
        return {
            "x_train": self.x_train,
            "y_train": self.y_train,
            "x_test": self.x_test,
            "expected": self.expected,
        }

    def group_by_class(self) -> list[Table]:
        """Return the training rows of each class, in sorted order of label."""
        rows_by_label: dict[Any, Table] = {label: [] for label in sorted(set(self.y_train))}
        for row, label in zip(self.x_train, self.y_train):
            rows_by_label[label].append(row)
        return list(rows_by_label.values())
