"""Fixtures for the tests of findings and their evidence."""

import pytest


@pytest.fixture
def grade_verified(grade):
    """Return a function that grades a source and verifies the report by independent runs."""
    verifier = pytest.importorskip("tests.support.report_verifier")

    def grade_source(source):
        report = grade(source)
        verifier.verify_report(source, report)
        return report

    return grade_source


@pytest.fixture
def without_patches(monkeypatch):
    """Remove every repair operator, so that each fault stays unrepaired."""
    pytest.importorskip("numpy")
    from nbkit.grading.repair import phases  # noqa: F401  The import registers the operators.
    from nbkit.grading.repair.operators.registry import OPERATORS

    operators = OPERATORS.copy()
    OPERATORS.clear()
    yield
    OPERATORS.extend(operators)
