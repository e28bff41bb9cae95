"""Recommend the next drill from the history."""

import math
from collections import Counter

from nbkit.grading.report import SKELETON_STEPS
from nbkit.practice.history import Drill

RECENT_DRILL_COUNT = 5
MIN_TARGET_MINUTES = 5


def recommend_drill(drills: list[Drill]) -> tuple[str, str]:
    """Return (command, reason) for what to do after `drills`, which is oldest first and not empty.

    The first of these that applies is recommended: drill a step that recently failed or needed
    hints, finish the last drill, pass all four steps in time and without hints, do so with NumPy
    arrays, and finally do so with a shorter target time.
    """
    last_drill = drills[-1]
    lists_option = "" if last_drill.uses_arrays else " --lists"
    if step := _find_most_often_failed_step(drills[-RECENT_DRILL_COUNT:]):
        return f"nbkit drill --step {step}{lists_option}", f"step {step} failed or needed hints"
    if not last_drill.passed:
        return "nbkit check", "your last drill has not passed yet"
    if last_drill.step or not last_drill.passed_unassisted:
        return f"nbkit drill{lists_option}", "write all four steps in time and without hints"
    if not any(
        drill.uses_arrays and drill.passed_unassisted and not drill.step for drill in drills
    ):
        return "nbkit drill", "practice with NumPy arrays, as on the platform"
    minutes = max(math.ceil((last_drill.seconds_to_pass or 0) / 60) - 1, MIN_TARGET_MINUTES)
    return f"nbkit drill --minutes {minutes}", "you can write it from memory; now get faster"


def _find_most_often_failed_step(drills: list[Drill]) -> int | None:
    """Return the step that failed or needed a hint in the largest number of `drills`, or None.

    `drills` is oldest first. The count of a step is reset to 0 by a passed drill that includes the
    step, and in which that step never failed and needed no hint. Ties go to the earliest step.
    Return None if every count is 0.
    """
    failure_counts: Counter[int] = Counter()
    for drill in drills:
        weak_steps = {*drill.failed_steps, *drill.hinted_steps}
        failure_counts.update(weak_steps)
        if drill.passed:
            for step in set([drill.step] if drill.step else SKELETON_STEPS) - weak_steps:
                del failure_counts[step]
    return max(sorted(failure_counts), key=failure_counts.__getitem__, default=None)
