"""The reference labels and the valid intermediate values."""

import ast

import pytest

from nbkit.cases.loader import load_bundled_cases
from nbkit.cases.model import Case
from nbkit.grading.oracle.reference import mask_ambiguous_rows

# The means are 12.5 and 45.5, and the variances are 6.25 and 20.25.
CASE = Case([[10.0], [15.0], [41.0], [50.0]], [0, 0, 1, 1], [[20.3]])


def test_mask_ambiguous_rows_masks_only_rows_off_constant_feature():
    cases = [case for case in load_bundled_cases(("basic", "edge")) if case.why]
    labels = {case.name: mask_ambiguous_rows(case).expected for case in cases}
    assert {name: expected for name, expected in labels.items() if None in expected} == {
        "constant_column": [1, None],
        "constant_tenths": [1, 0, None, None],
    }


def test_mask_ambiguous_rows_masks_tie():
    case = Case([[0.0], [2.0], [4.0], [6.0]], [0, 0, 1, 1], [[3.0], [1.0]])
    assert mask_ambiguous_rows(case).expected == [None, 0]


@pytest.fixture
def oracle():
    intermediates = pytest.importorskip(
        "nbkit.grading.oracle.intermediates", exc_type=ModuleNotFoundError
    )
    return intermediates.IntermediateOracle(ast.parse(""), CASE)


def test_find_passed_checkpoints_requires_every_value(oracle):
    assert oracle.find_passed_checkpoints([12.5, 45.5, 6.25]) == {"mean"}


def test_matches_quantity_rejects_sample_variance(oracle):
    assert oracle.matches_quantity([6.25, 20.25], "variance")
    assert not oracle.matches_quantity([6.25, 40.5], "variance")
