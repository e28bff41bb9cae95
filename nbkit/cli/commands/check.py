"""`nbkit check`: grade an attempt and print the report."""

import contextlib
import shutil
import sys
import time
from pathlib import Path

from nbkit.cases.model import Case
from nbkit.cli.rendering.json_report import render_json_report
from nbkit.cli.rendering.progress import grade_with_status
from nbkit.cli.rendering.report import MAX_CASE_CHARACTERS, REPORT_STYLES, render_report
from nbkit.cli.rendering.text import (
    escape_control_characters,
    format_command,
    format_duration,
    print_styled,
    warn_not_recorded,
)
from nbkit.errors import InputError
from nbkit.grading.isolation.external import grade_with_interpreter
from nbkit.grading.report import Finding, Report
from nbkit.practice import history, workspace
from nbkit.practice.current_attempt import CurrentAttempt, load_current_attempt
from nbkit.practice.source_file import MAX_SOURCE_BYTES

MAX_REPORT_ROWS = 45
POLL_INTERVAL_SECONDS = 0.15
# The "Watching" line and the cursor's line.
WATCH_FOOTER_ROWS = 2


def run(file: str | None, strict: bool, watch: bool, output_format: str, python: str | None) -> int:
    """Grade `file` (None for attempt.py), print the report, and return 0 if it passes or else 1.

    `strict` adds the extreme cases, `output_format` is "text" or "json", and `python` is another
    interpreter from which to take the verdict. The check is recorded in the history of the current
    drill, and a failing case may be saved in `.nbkit`. With `watch`, grade again after each save
    until Ctrl-C, and return the last exit code, which is 2 if the file could not be graded.
    """
    if watch and output_format == "json":
        raise InputError("--format json prints one object, so it cannot be used with --watch.")
    attempt = load_current_attempt(file)
    if not watch:
        return _check_attempt(attempt, strict, python, output_format)
    exit_code, path = 1, attempt.path
    with contextlib.suppress(KeyboardInterrupt):
        while True:
            graded_content = _read_content(path)
            try:
                attempt = load_current_attempt(str(path))
                exit_code = _check_attempt(attempt, strict, python, output_format, watch=True)
            except (InputError, OSError) as error:
                exit_code = 2
                message = f"{path} was not graded: {getattr(error, 'strerror', error)}"
                print_styled([escape_control_characters(message)], {".+": "bold red"}, clear=True)
            print(f"Watching {escape_control_characters(path)}. Press Ctrl-C to stop.", flush=True)
            _wait_for_save(path, graded_content)
    return exit_code


def _check_attempt(
    attempt: CurrentAttempt,
    strict: bool,
    python: str | None,
    output_format: str,
    watch: bool = False,
) -> int:
    """Grade `attempt` once, print the report, and return 0 if it passes or else 1.

    The result is appended to the history if `attempt` is in a drill and `python` is None. A text
    report ends with the drill time and a command that reproduces the first finding. The failing
    case of that command is saved to a file if it is too long for a command line or if `.nbkit`
    exists. A failed write only causes a warning.
    """
    request, drill = attempt.request._replace(strict=strict), attempt.drill
    report = (
        grade_with_interpreter(request, python)
        if python
        else grade_with_status(attempt.path, request)
    )
    # `nbkit run` uses this interpreter, so it cannot reproduce a failure in another one.
    findings = report.findings if output_format == "text" and not python else ()
    case = findings[0].case if findings else None
    case_argument = _format_case_argument(case) if case else None
    # Another interpreter checks only the predictions, which is not enough to pass a drill.
    counts_for_drill = drill.started and not python
    footer = [_describe_drill_time(drill, report.passed)] if counts_for_drill else []
    save_error = None
    try:
        if counts_for_drill:
            history.append_check(drill, report)
        # A case that fits on the command line is no reason to create the state directory.
        if case and (not case_argument or workspace.STATE_DIRECTORY.exists()):
            case_argument = workspace.save_failing_case(case).as_posix()
    except OSError as error:
        save_error = error

    if output_format == "json":
        print(render_json_report(report))
    else:
        footer += _render_run_command(attempt.path, findings, case_argument)
        _print_text_report(attempt, report, ["", *footer] if footer else [], watch)
    if save_error:
        warn_not_recorded(save_error)
    return 0 if report.passed else 1


def _print_text_report(
    attempt: CurrentAttempt, report: Report, footer: list[str], watch: bool
) -> None:
    """Print `report` and then `footer`, in at most `MAX_REPORT_ROWS` rows.

    With `watch`, a terminal is cleared first, and the report is also limited to its height.
    """
    max_rows, terminal_width = MAX_REPORT_ROWS - len(footer), None
    if watch and sys.stdout.isatty():
        # The verdict is the first line, so the screen must not scroll.
        terminal_width, terminal_height = shutil.get_terminal_size()
        footer_rows = sum(len(line) // terminal_width + 1 for line in footer)
        max_rows = min(max_rows, terminal_height - WATCH_FOOTER_ROWS - footer_rows)
    lines = render_report(attempt.path, attempt.request.source, report, max_rows, terminal_width)
    print_styled(lines + footer, REPORT_STYLES, clear=watch)


def _render_run_command(
    path: Path, findings: tuple[Finding, ...], case_argument: str | None
) -> list[str]:
    """Return the lines that suggest a `nbkit run` command for the first of `findings`, if any.

    `case_argument` is the value of `--case`, or None to omit that option. `--steps` is added if the
    predictions on the failing input are correct.
    """
    if not findings:
        return []
    step_options = ["--steps"] if findings[0].has_correct_predictions else []
    case_options = ["--case", case_argument] if case_argument else []
    command = format_command(["nbkit", "run", str(path), *step_options, *case_options])
    return ["Reproduce finding 1 with:", command]


def _read_content(path: Path) -> bytes | None:
    """Return the bytes of `path` up to just past the size limit, or None if it is unreadable."""
    with contextlib.suppress(OSError), path.open("rb") as file:
        return file.read(MAX_SOURCE_BYTES + 1)
    return None


def _wait_for_save(path: Path, graded_content: bytes | None) -> None:
    """Block until `path` differs from `graded_content` and is the same in two consecutive polls.

    The second poll is needed because an editor may save a file in several writes.
    """
    previous = current = graded_content
    while current == graded_content or current != previous:
        time.sleep(POLL_INTERVAL_SECONDS)
        previous, current = current, _read_content(path)


def _format_case_argument(case: Case) -> str | None:
    """Return the `--case` value for `case`: its name if it has one, or else its data as text.

    Return None if that text exceeds `MAX_CASE_CHARACTERS`.
    """
    text = f"x_train={case.x_train},y_train={case.y_train},x_test={case.x_test}".replace(", ", ",")
    return case.name or (text if len(text) <= MAX_CASE_CHARACTERS else None)


def _describe_drill_time(drill: history.Drill, passed: bool) -> str:
    """Return the line about the time of `drill` to print after a check whose result is `passed`.

    The line gives the elapsed and target time and, for a failed check, suggests a hint. It says
    instead if the drill had already passed, if the system clock was set back, or if the pass sets
    no best time because the solution was shown.
    """
    if drill.passed:
        seconds = drill.seconds_to_pass
        duration = "" if seconds is None else f" in {format_duration(seconds)}"
        return f"This drill has already passed{duration}. Start another with: nbkit drill"
    seconds = drill.compute_elapsed_seconds(history.get_current_time())
    if seconds is None:
        return "This drill has no time, because the system clock was set back after it started."
    target_seconds = 60 * drill.minutes
    elapsed, target = format_duration(seconds), format_duration(target_seconds)
    if not passed:
        return f"Elapsed time: {elapsed} of {target}. Get a hint with: nbkit hint"
    if drill.was_solution_shown:
        return f"Passed in {elapsed}. You saw a patch or a level 3 hint, so it is not a best time."
    relation = "within" if seconds <= target_seconds else "over"
    return f"Passed in {elapsed}, {relation} the target of {target}. Next: nbkit history"
