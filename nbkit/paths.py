"""Locations of the project and of its bundled cases."""

import sys
from pathlib import Path

PROJECT_ROOT = Path(__file__).resolve().parent.parent
_WHEEL_CASES_DIRECTORY = PROJECT_ROOT / "nbkit" / "bundled_cases"
IS_CHECKOUT = not _WHEEL_CASES_DIRECTORY.is_dir()
CASES_DIRECTORY = PROJECT_ROOT / "cases" if IS_CHECKOUT else _WHEEL_CASES_DIRECTORY
OFFICIAL_EXAMPLE_PATH = CASES_DIRECTORY / "pinterest_example.json"


def prepend_checkout_to_path() -> None:
    """Put the checkout first on `sys.path`, so that a learner's solution.py cannot shadow its own.

    A wheel needs no change, because it installs the module as `nbkit.solution`.
    """
    if IS_CHECKOUT and sys.path[:1] != [str(PROJECT_ROOT)]:
        sys.path.insert(0, str(PROJECT_ROOT))
