"""`nbkit drill`: write the skeleton to attempt.py and start the timer."""

from nbkit.cli.rendering.text import format_duration
from nbkit.errors import InputError
from nbkit.practice import history, workspace

MAX_MINUTES = 24 * 60


def run(step: int | None, numpy: bool, lists: bool, minutes: float) -> int:
    """Start a drill of `step` (None for all four) with a target of `minutes`, and return 0.

    An existing attempt.py is moved to the archive, a new skeleton is written, and the start is
    recorded in the history. The steps receive NumPy arrays unless `lists` is set and `numpy` is
    not. Raise `InputError` unless `minutes` is above 0 and at most `MAX_MINUTES`.
    """
    if not 0 < minutes <= MAX_MINUTES:
        raise InputError(
            f"--minutes is {minutes:g}; expected a number above 0 and at most {MAX_MINUTES}."
        )
    drill = history.Drill(history.get_current_time(), step, numpy or not lists, minutes)
    workspace.ensure_state_directory()
    if archive_path := workspace.archive_attempt():
        print(f"Your previous attempt was moved to {archive_path}")
    workspace.write_skeleton(drill.uses_arrays, step)
    history.append_record(drill, "start")
    task = f"step {step}" if step else "the four steps"
    print(
        f"Implement {task} in {workspace.ATTEMPT_PATH}.",
        f"The timer has started, and the target time is {format_duration(60 * minutes)}.",
        "Run your code with `nbkit run`, and grade it with `nbkit check`.",
        "Get a hint with `nbkit hint`.",
        sep="\n",
    )
    return 0
