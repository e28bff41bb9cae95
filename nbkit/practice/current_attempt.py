"""Load the attempt that a command operates on, and the drill that it belongs to."""

from pathlib import Path
from typing import NamedTuple

from nbkit.errors import InputError
from nbkit.grading.report import GradingRequest
from nbkit.practice.history import Drill, read_history
from nbkit.practice.source_file import decode_source, read_source_file
from nbkit.practice.workspace import ATTEMPT_PATH


class CurrentAttempt(NamedTuple):
    """A learner's file, ready to be graded."""

    path: Path
    # `path` as the history records it. None for attempt.py, the only file that has a drill.
    history_file: str | None
    drill: Drill
    request: GradingRequest
    # The bytes from which `request.source` was decoded.
    content: bytes


def load_current_attempt(file: str | None) -> CurrentAttempt:
    """Read the attempt at the path `file`, or attempt.py if `file` is None.

    The result has the grading request and the drill. Only attempt.py belongs to the latest drill of
    the history; any other file gets the placeholder drill.

    Raises:
        InputError: attempt.py does not exist, or the file is not Python source text.
    """
    if file is None and not ATTEMPT_PATH.exists():
        raise InputError(f"There is no {ATTEMPT_PATH} here. Create one with: nbkit drill")
    path = ATTEMPT_PATH if file is None else Path(file)
    content = read_source_file(path)
    history_file = None if path.resolve() == ATTEMPT_PATH.resolve() else str(path)
    drill = read_history().placeholder_drill if history_file else read_history().current
    request = GradingRequest(
        decode_source(content, path), in_drill=drill.started is not None, drill_step=drill.step
    )
    return CurrentAttempt(path, history_file, drill, request, content)
