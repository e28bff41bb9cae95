"""Show progress on standard error while a command works."""

__lazy_modules__ = ["nbkit.grading.isolation", "rich.console", "rich.progress"]

import contextlib
import functools
import shutil
import sys
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import Progress

from nbkit.cli.rendering.text import escape_control_characters
from nbkit.grading.isolation import supervisor
from nbkit.grading.report import GradingRequest, Report, RunComparison

INTERNAL_ERROR_MESSAGE = (
    "nbkit: An internal error occurred in nbkit, but the verdict stands. "
    "Set NBKIT_DEBUG=1 to see the traceback."
)


def grade_with_status(path: object, request: GradingRequest, needs_patch: bool = False) -> Report:
    """Grade `request` in a worker process, and return the report.

    If the verdict has a finding, a terminal's status line says that the file at `path` fails while
    the cause is searched for. An internal error causes a warning on standard error. With
    `needs_patch`, a skeleton attempt gets a patch even if it exceeds the timeout.
    """
    with open_status_line() as update_status:

        def show_verdict(verdict: Report) -> None:
            """Show in the status line that the file fails, if `verdict` has a finding."""
            if verdict.findings:
                update_status(f"{path}: FAILED. Searching for the cause ...")

        report = supervisor.grade_attempt(request, show_verdict, needs_patch)
    warn_if_internal_error(report)
    return report


def warn_if_internal_error(result: Report | RunComparison) -> None:
    """Print one line on standard error if a bug in nbkit left `result` incomplete."""
    if result.internal_error:
        print(INTERNAL_ERROR_MESSAGE, file=sys.stderr)


@contextlib.contextmanager
def open_status_line() -> Iterator[Callable[[str], None]]:
    """Yield a function that replaces a terminal's status line, which is erased on exit."""
    was_shown = False

    def update_status(text: str) -> None:
        """Overwrite the status line with `text` if standard error is a terminal."""
        nonlocal was_shown
        if sys.stderr.isatty():
            was_shown = True
            width = shutil.get_terminal_size().columns - 1
            # Truncating at the start keeps a path's file name. The padding erases earlier text.
            line = escape_control_characters(text)[-width:].ljust(width)
            print(f"\r{line}\r", end="", file=sys.stderr, flush=True)

    try:
        yield update_status
    finally:
        if was_shown:
            update_status("")


@contextlib.contextmanager
def open_progress_bars() -> Iterator[Callable[[str, int], Callable[[int], None]]]:
    """Yield a function that adds a bar with a name and a total, and returns its advance callback.

    The bars are shown only if standard error is a terminal.
    """
    if not sys.stderr.isatty():
        yield lambda name, total: lambda amount: None
        return
    with Progress(console=Console(stderr=True), transient=True) as bars:
        yield lambda name, total: functools.partial(bars.advance, bars.add_task(name, total=total))
