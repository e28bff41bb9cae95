"""`nbkit history`: list past drills, best times, repeated mistakes and the next drill."""

import sys
from collections import Counter

from nbkit.cli.rendering.text import (
    escape_control_characters,
    format_count,
    format_duration,
    format_table,
)
from nbkit.grading.mistakes import MISTAKES
from nbkit.practice.history import HISTORY_PATH, Drill, read_history
from nbkit.practice.recommendation import recommend_drill

COLUMN_NAMES = ("started", "drill", "time to pass", "checks", "hints", "mistakes")
MAX_REPEATED_MISTAKES = 3


def run() -> int:
    """Print the drill history of the working directory, and return 0.

    The output has a table of the drills, the best times, the repeated mistakes and the recommended
    next command. Invalid lines in the history file cause a warning on standard error.
    """
    drills, _, invalid_line_numbers = read_history()
    if invalid_line_numbers:
        print(
            f"{HISTORY_PATH}:{invalid_line_numbers[0]}: This line is corrupt or from a newer "
            f"nbkit. Ignored {format_count(len(invalid_line_numbers), 'line')} in total.",
            file=sys.stderr,
        )
    if not drills:
        print("There are no drills in this directory yet. Start one with: nbkit drill")
        return 0

    print(format_table([COLUMN_NAMES, *map(_build_table_row, drills)], left=(0, 1, 5)))
    print(f"\nBest time: {_format_best_times(drills) or 'none yet'}")
    drill_counts = Counter(key for drill in drills for key in drill.mistake_keys)
    for key, drill_count in drill_counts.most_common(MAX_REPEATED_MISTAKES):
        if drill_count > 1:
            title = MISTAKES[key].title if key in MISTAKES else escape_control_characters(key)
            print(f"Repeated mistake: {title} ({drill_count} drills)")
    command, reason = recommend_drill(drills)
    print(f"Next: {command}  ({reason})")
    return 0


def _format_best_times(drills: list[Drill]) -> str:
    """Return the shortest time to pass for each task (one step or all), as comma-separated text.

    Those of `drills` that showed the solution or have no time are ignored. The result is "" if none
    remains.
    """
    best_seconds: dict[str, float] = {}
    for drill in sorted(drills, key=lambda drill: drill.step or 0):
        seconds, task = drill.seconds_to_pass, _format_task(drill)
        if seconds is not None and not drill.was_solution_shown:
            best_seconds[task] = min(seconds, best_seconds.get(task, seconds))
    return ", ".join(f"{format_duration(best)} ({task})" for task, best in best_seconds.items())


def _format_task(drill: Drill) -> str:
    """Return "step N" for a one-step `drill`, and otherwise "all steps"."""
    return f"step {drill.step}" if drill.step else "all steps"


def _build_table_row(drill: Drill) -> list[object]:
    """Return the value of each of `COLUMN_NAMES` for `drill`."""
    missing_time = "untimed" if drill.passed else "-"
    return [
        f"{drill.started:%Y-%m-%d %H:%M}",
        _format_task(drill) + (", NumPy" if drill.uses_arrays else ""),
        missing_time if drill.seconds_to_pass is None else format_duration(drill.seconds_to_pass),
        drill.check_count,
        len(drill.hinted_steps),
        ", ".join(drill.mistake_keys or [f"step {step}" for step in drill.failed_steps]),
    ]
