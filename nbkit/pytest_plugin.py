"""A pytest plugin that registers `--solution FILE` when pytest runs in the nbkit checkout.

The option cannot be registered by conftest.py alone. Until pytest knows the option, it treats FILE
as a test path and searches for conftest.py next to FILE, which may be outside the checkout.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from nbkit.paths import IS_CHECKOUT, PROJECT_ROOT

if TYPE_CHECKING:
    import pytest


def is_inside_checkout() -> bool:
    """Return whether the working directory is the checkout's root or is under its tests/."""
    directory = Path.cwd().resolve()
    is_test_directory = directory.is_relative_to(PROJECT_ROOT / "tests")
    return IS_CHECKOUT and (directory == PROJECT_ROOT or is_test_directory)


def pytest_addoption(parser: pytest.Parser) -> None:
    """Register `--solution` only in the checkout, since other projects may use the same name."""
    if is_inside_checkout():
        add_solution_option(parser)


def add_solution_option(parser: pytest.Parser) -> None:
    """Add the `--solution FILE` option to `parser`."""
    parser.addoption(
        "--solution", metavar="FILE", help="test FILE against nbkit's basic and edge cases"
    )
