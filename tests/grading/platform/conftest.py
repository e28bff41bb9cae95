"""The oldest supported interpreter."""

import os

import pytest


@pytest.fixture
def platform_python():
    """Return the executable of CPython 3.10 with NumPy 1.26, which .ci/run provides."""
    executable = os.environ.get("NBKIT_PLATFORM_PYTHON")
    if not executable:
        pytest.skip("NBKIT_PLATFORM_PYTHON does not name a CPython 3.10 with NumPy 1.26.")
    return executable
