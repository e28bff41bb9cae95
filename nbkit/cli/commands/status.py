"""`nbkit` without a command: print the state of the drill and suggest the next commands."""

from nbkit.cli.rendering.text import format_count, format_duration, format_table
from nbkit.practice import history
from nbkit.practice.recommendation import recommend_drill
from nbkit.practice.workspace import ATTEMPT_PATH

_DRILL_COMMAND = ("nbkit drill", f"write the skeleton to {ATTEMPT_PATH} and start the timer")
_FIRST_COMMANDS = [
    ("nbkit solve --explain", "solve the official example step by step"),
    ("nbkit show", "print the reference solution"),
    _DRILL_COMMAND,
]
_ATTEMPT_COMMANDS = [
    ("nbkit run", "run your code, and print actual and expected values"),
    ("nbkit check", "grade your code"),
    ("nbkit hint", "print a hint for the first bug"),
]


def run() -> int:
    """Print the state of the practice in the working directory and the next commands; return 0.

    The suggestions depend on whether the history has a drill, whether the last drill passed, and
    whether attempt.py exists.
    """
    drills = history.read_history().drills
    if drills and drills[-1].passed:
        drill_count = format_count(len(drills), "drill")
        heading = f"This directory has {drill_count}, and the last one passed. Next:"
        commands = [recommend_drill(drills), ("nbkit history", "list your times and mistakes")]
    elif drills and ATTEMPT_PATH.is_file():
        heading = f"A drill is in progress in {ATTEMPT_PATH}.{_describe_time(drills[-1])} Next:"
        commands = _ATTEMPT_COMMANDS
    elif drills:
        heading = f"Your last drill has not passed, and {ATTEMPT_PATH} is missing. Next:"
        commands = [_DRILL_COMMAND]
    elif ATTEMPT_PATH.is_file():
        heading, commands = f"This directory has an {ATTEMPT_PATH}. Next:", _ATTEMPT_COMMANDS
    else:
        heading, commands = "Gaussian naive Bayes from scratch. Start here:", _FIRST_COMMANDS
    table = format_table(commands, left=(0, 1))
    print(heading, table, "List all commands with: nbkit --help", sep="\n\n")
    return 0


def _describe_time(drill: history.Drill) -> str:
    """Return a sentence, with a leading space, on the time left in `drill` or on its expiry.

    Return "" if the elapsed time is unknown.
    """
    elapsed_seconds = drill.compute_elapsed_seconds(history.get_current_time())
    if elapsed_seconds is None:
        return ""
    target_seconds = 60 * drill.minutes
    if elapsed_seconds > target_seconds:
        return f" The {format_duration(target_seconds)} target has expired."
    return f" You have {format_duration(target_seconds - elapsed_seconds)} left."
