"""Labels in figures."""

import pytest

pytest.importorskip("matplotlib")

from nbkit.plots.figure import format_distinct_labels, format_label


@pytest.mark.parametrize(
    ("label", "expected"),
    [("\u732b", "<732B>"), ("\u00e9", "\u00e9"), ("a\nb", "a b"), ("x" * 25, "x" * 23 + "…")],
)
def test_format_label_returns_one_drawable_line(label, expected):
    assert format_label(label) == expected


def test_format_distinct_labels_numbers_equal_truncations():
    truncated = "x" * 23 + "…"
    expected = [f"{truncated} (1)", "7", f"{truncated} (3)"]
    assert format_distinct_labels(["x" * 30, 7, "x" * 31]) == expected
