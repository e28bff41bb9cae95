"""`nbkit fix`: print a patch for an attempt as a diff, and optionally apply it."""

import sys
from collections.abc import Iterator

from nbkit.cli.rendering.progress import grade_with_status
from nbkit.cli.rendering.report import format_headline, format_steps, render_location
from nbkit.cli.rendering.text import (
    escape_control_characters,
    format_command,
    warn_not_recorded,
    wrap_text,
)
from nbkit.grading.isolation import supervisor
from nbkit.grading.mistakes import MISTAKES
from nbkit.grading.report import Finding, Report, StepStatus
from nbkit.practice import hints, history, patch, workspace
from nbkit.practice.current_attempt import CurrentAttempt, load_current_attempt


def run(file: str | None, apply: bool) -> int:
    """Grade `file` (None for attempt.py), and print a patch for it as a unified diff.

    The diff goes to standard output, and all messages to standard error. Printing a diff is
    recorded in the history as a hint that shows the solution. The patched source is graded again in
    a new process. If `apply` is set, the patch is written to the file, even if it is partial, and a
    backup of the original is saved in `.nbkit`.

    Return 0 if the file passes with the patch or needs none. Return 1 if the patch is partial or no
    safe patch was found; the remaining problems are then listed.
    """
    attempt = load_current_attempt(file)
    name = escape_control_characters(attempt.path)
    report = grade_with_status(attempt.path, attempt.request, needs_patch=True)
    if report.passed:
        _print_message(f"{name} passes, so there is nothing to fix.")
        return 0
    if report.patched_source is None:
        _print_message(
            f"No safe patch was found for {name}. It has these problems:",
            *_render_remaining_problems(attempt, list(report.findings), report),
        )
        return 1

    patched_content = patch.encode_patched_file(
        attempt.path, attempt.content, report.patched_source
    )
    sys.stdout.buffer.write(
        patch.format_unified_diff(attempt.path, attempt.content, patched_content)
    )
    sys.stdout.flush()
    step = hints.find_hint_topic(report, attempt.request.source, None).step
    topic = history.HintTopic(step, source_line=history.FIX_MARKER, file=attempt.history_file)
    try:
        history.append_record(attempt.drill, "hint", **topic.to_json())
    except OSError as error:
        warn_not_recorded(error)

    # A new process verifies the patch, because the search may have changed its own process.
    patched_report = supervisor.grade_attempt(
        attempt.request._replace(source=report.patched_source, is_patched=True)
    )
    _print_message(*_describe_patch(attempt, report, patched_report))
    if apply:
        backup_path = workspace.replace_attempt(attempt.path, attempt.content, patched_content)
        _print_message(f"The patch was applied to {name}. The backup is:", str(backup_path))
    else:
        command = format_command(["nbkit", "fix", *([file] if file else []), "--apply"])
        _print_message(f"The file is unchanged. Apply the patch with: {command}")
    return 0 if patched_report.passed else 1


def _describe_patch(
    attempt: CurrentAttempt, report: Report, patched_report: Report
) -> Iterator[str]:
    """Yield the lines that describe the patch in `report`, to print after the diff.

    They name the steps that are replaced with the reference solution, the caveats of the patch and
    the violations that it corrects. They then say whether `patched_report`, the verdict on the
    patched source, passes, and list the remaining problems if it does not.
    """
    replaced_steps = set(report.replaced_steps)
    replaced = [finding for finding in report.findings if replaced_steps & set(finding.steps)]
    if replaced_steps:
        yield from _describe_replacement(attempt, report, replaced)
    other_findings = [finding for finding in report.findings if finding not in replaced]
    for note in dict.fromkeys(item.patch_note for item in other_findings if item.has_patch):
        yield from wrap_text(note)
    remaining_messages = [violation.message for violation in patched_report.violations]
    for violation in report.violations:
        if violation.message not in remaining_messages:
            yield from wrap_text(f"This patch corrects this problem: {violation.message}")
    if patched_report.passed:
        yield f"With this patch, {escape_control_characters(attempt.path)} passes the check."
        return
    yield "This patch is partial: the patched file still fails the check."
    unrepaired = [finding for finding in other_findings if not finding.has_patch]
    if problems := list(_render_remaining_problems(attempt, unrepaired, patched_report)):
        yield from ["These problems remain (line numbers refer to the unpatched file):", *problems]
    yield "A remaining bug may hide other bugs. Check again after you fix it."


def _describe_replacement(
    attempt: CurrentAttempt, report: Report, findings: list[Finding]
) -> Iterator[str]:
    """Yield lines that name the steps that the patch in `report` replaces, and their `findings`."""
    steps = report.replaced_steps
    unimplemented_lines = _render_unimplemented_steps(report)
    reason = "" if len(unimplemented_lines) == len(steps) else ", because no small patch was found"
    yield from wrap_text(
        f"This patch replaces {format_steps(steps)} with the reference solution{reason}."
    )
    yield from [*_render_findings(attempt, findings), *unimplemented_lines]


def _render_remaining_problems(
    attempt: CurrentAttempt, findings: list[Finding], report: Report
) -> Iterator[str]:
    """Yield the unrepaired `findings`, then the unimplemented steps and violations of `report`.

    If any of these concerns a step of the calculation, the last line suggests the `nbkit show`
    command that prints the reference solution.
    """
    yield from [*_render_findings(attempt, findings), *_render_unimplemented_steps(report)]
    for violation in report.violations:
        yield from wrap_text(violation.message, "  ")
    steps = [step for finding in findings for step in finding.steps] + report.unpassed_steps
    if steps or any(finding.formula_step for finding in findings):
        command = hints.format_show_command(report, next(iter(steps), None))
        yield f"Print the reference solution with: {command}"


def _render_findings(attempt: CurrentAttempt, findings: list[Finding]) -> Iterator[str]:
    """Yield the headline and location of each of `findings`, and the advice for a known mistake."""
    for finding in findings:
        yield from wrap_text(format_headline(finding), "  ")
        yield from render_location(attempt.path, attempt.request.source, finding, "    ")
        if finding.mistake_key:
            yield from wrap_text(MISTAKES[finding.mistake_key].advice, "    ")


def _render_unimplemented_steps(report: Report) -> list[str]:
    """Return one line for each unimplemented step in `report`."""
    return [
        f"  step {step}: {status}"
        for step, status in report.step_statuses.items()
        if status == StepStatus.UNIMPLEMENTED
    ]


def _print_message(*lines: str) -> None:
    """Print `lines` to standard error, so that standard output contains only the diff."""
    print(*lines, sep="\n", file=sys.stderr)
