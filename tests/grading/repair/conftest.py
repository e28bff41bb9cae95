"""Fixtures for the tests of the repair."""

import pytest

from nbkit.grading.report import GradingRequest


@pytest.fixture
def load_programs(environment, reduced_suite):
    """Return a function that builds the program cache for a source."""
    pytest.importorskip("numpy")
    from nbkit.grading.repair.program_cache import ProgramCache

    return lambda source, **options: ProgramCache(
        GradingRequest(source, **options), environment, None
    )
