"""Command-line options and test selection for pytest.

These hooks are not in tests/conftest.py because pytest does not always load that file before it
parses the command line.
"""

import os
from pathlib import Path

import pytest

from nbkit import pytest_plugin

MAX_WORKERS = 8

# Idle OpenBLAS threads would compete with the other xdist workers for CPU time.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_addoption(parser, pluginmanager):
    """Register `--everything`, `--no-skips` and, unless the plugin already has, `--solution`."""
    if not (pluginmanager.has_plugin("nbkit") and pytest_plugin.is_inside_checkout()):
        pytest_plugin.add_solution_option(parser)
    parser.addoption("--everything", action="store_true", help="also run the tests marked slow")
    parser.addoption("--no-skips", action="store_true", help="fail if any test is skipped")


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config):
    """Enable xdist for a whole-suite run only, because starting workers slows down a short run."""
    option = config.option
    # The option exists only if xdist is installed, and is None unless the user passed -n.
    is_worker_count_unset = getattr(option, "numprocesses", 0) is None
    is_worker = hasattr(config, "workerinput")
    needs_terminal = option.usepdb or option.trace or option.capture == "no"
    if _is_whole_suite(option) and is_worker_count_unset and not is_worker and not needs_terminal:
        option.numprocesses = "auto"
        option.dist = "worksteal"
        option.maxprocesses = option.maxprocesses or MAX_WORKERS
    return (yield)


def pytest_configure(config):
    """Reject a `--solution` value that is not a file."""
    solution_path = config.option.solution
    if solution_path and not Path(solution_path).is_file():
        raise pytest.UsageError(f"--solution must name an existing file, got {solution_path!r}.")


def pytest_ignore_collect(collection_path, config):
    """With `--solution`, import no test module other than test_cases.py."""
    if config.option.solution and collection_path.suffix == ".py":
        return collection_path.name != "test_cases.py"
    return None


def pytest_collection_modifyitems(config, items):
    """Keep only the case tests for `--solution`, and deselect slow tests in a default run."""
    option = config.option
    if option.solution:
        items[:] = [item for item in items if item.name.startswith("test_case[")]
    elif _is_whole_suite(option) and not (option.everything or option.markexpr):
        slow_items = [item for item in items if item.get_closest_marker("slow")]
        items[:] = [item for item in items if not item.get_closest_marker("slow")]
        config.hook.pytest_deselected(items=slow_items)


def pytest_sessionfinish(session):
    """With `--no-skips`, fail the run if any test was skipped."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.option.no_skips and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def _is_whole_suite(option):
    """Return whether the command line has no path, no `-k` and no `--solution`."""
    return not (option.file_or_dir or option.keyword or option.solution)
