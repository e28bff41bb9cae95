"""Benchmarks of fault localization and repair on the held-out attempts.

The grader is used only through the command line. Without `--apply`, no command changes an attempt.
"""

import contextlib
import json
import os
import subprocess
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import (
    IMPORT_BASELINE,
    IMPORT_BASELINE_LABEL,
    NBKIT,
    format_relative_time,
    print_table,
    require_condition,
    run_command,
)

HELD_OUT_DIRECTORY = Path(__file__).resolve().parent / "data" / "held_out"
KIND_DESCRIPTIONS = {"error": "one common error", "hurried": "hurried", "public": "public style"}
SKELETON_MARKERS = [b"class NaiveBayesClassifier", b"get_descriptives"]


class LabeledAttempt(NamedTuple):
    """An incorrect attempt. `faults` has one set of line numbers per fault."""

    path: Path
    kind: str
    faults: list[set[int]]


class RepairOutcome(NamedTuple):
    """What `nbkit check` and `nbkit fix` did for `attempt`.

    `reported_lines` has the lines of all findings; a line occurs once per finding that reports it.
    """

    attempt: LabeledAttempt
    uses_skeleton: bool
    fails_check: bool
    reported_lines: list[int]
    is_repaired: bool


class Latency(NamedTuple):
    """The seconds that the commands took for one attempt, and that `IMPORT_BASELINE` took."""

    verdict: float
    report: float
    fix: float
    baseline: float


def benchmark_repair_rates() -> None:
    """Run `nbkit check` and `fix` on the held-out incorrect attempts, and print the success rates.

    The columns count the attempts that fail the check, the reported lines that are faulty, the
    faults that are located and the attempts that are fixed. There is one row for each category of
    attempt in `KIND_DESCRIPTIONS`, one for the attempts that use the skeleton, and one for all.
    """
    with ThreadPoolExecutor(os.process_cpu_count()) as executor:
        outcomes = list(executor.map(_grade_attempt, _load_held_out_attempts()))
    groups = {
        description: [outcome for outcome in outcomes if outcome.attempt.kind == kind]
        for kind, description in KIND_DESCRIPTIONS.items()
    }
    groups["skeleton, any kind"] = [outcome for outcome in outcomes if outcome.uses_skeleton]
    groups["all"] = outcomes
    print_table(
        "Fault localization and repair",
        ["attempts", "fail `check`", "reported lines that are faulty", "faults located", "fixed"],
        [[name, *_format_rates(group)] for name, group in groups.items()],
    )


def benchmark_latency() -> None:
    """Print how long `nbkit check` and `nbkit fix` take on the held-out incorrect attempts.

    The columns have the median and the worst time to the first output of `check`, to its exit and
    to the exit of `fix`. Each time is given in seconds and as a multiple of the time of
    `IMPORT_BASELINE`, and is ranked by that multiple. There is one row for each category of attempt
    in `KIND_DESCRIPTIONS`, and one for all.
    """
    groups: dict[str, list[Latency]] = {}
    for attempt in _load_held_out_attempts():
        groups.setdefault(KIND_DESCRIPTIONS[attempt.kind], []).append(_measure_latency(attempt))
    groups["all"] = [latency for group in groups.values() for latency in group]

    rows = []
    for name, latencies in groups.items():
        verdicts, reports, fixes, baselines = zip(*latencies)
        row = [name]
        for samples in (verdicts, reports, fixes):
            row += _format_median_and_worst(samples, baselines)
        rows.append(row)
    column_names = [
        f"{event}, {statistic}"
        for event in ("verdict", "report", "`fix`")
        for statistic in ("median", "worst")
    ]
    title = f"Latency of `nbkit check` and `fix`, relative to {IMPORT_BASELINE_LABEL}"
    print_table(title, ["attempts", *column_names], rows)


def _load_held_out_attempts() -> list[LabeledAttempt]:
    """Return the attempts that the manifest in `HELD_OUT_DIRECTORY` lists."""
    manifest = tomllib.loads((HELD_OUT_DIRECTORY / "manifest.toml").read_text(encoding="utf-8"))
    attempts = []
    for name, entry in manifest.items():
        require_condition(
            entry["kind"] in KIND_DESCRIPTIONS,
            f"{name} has the kind {entry['kind']!r}; expected one of {list(KIND_DESCRIPTIONS)}.",
        )
        faults = [set(line_numbers) for line_numbers in entry["faults"]]
        attempts.append(LabeledAttempt(HELD_OUT_DIRECTORY / f"{name}.py", entry["kind"], faults))
    return attempts


def _grade_attempt(attempt: LabeledAttempt) -> RepairOutcome:
    """Run `nbkit check` on `attempt` and, if that fails, `nbkit fix`. Return what they report."""
    report = json.loads(run_command([NBKIT, "check", attempt.path, "--format", "json"]).stdout)
    source = attempt.path.read_bytes()
    fails_check = not report["passed"]
    return RepairOutcome(
        attempt=attempt,
        # A skeleton attempt that does not parse has no steps in its report.
        uses_skeleton=bool(report["steps"]) or all(marker in source for marker in SKELETON_MARKERS),
        fails_check=fails_check,
        reported_lines=[line for finding in report["findings"] for line in finding["lines"]],
        # `nbkit fix` also exits with 0 for an attempt that passes without a patch.
        is_repaired=fails_check and run_command([NBKIT, "fix", attempt.path]).exit_code == 0,
    )


def _format_rates(outcomes: list[RepairOutcome]) -> list[str]:
    """Return four table cells of the form "k of n" that summarize `outcomes`.

    They count the attempts that fail the check, the reported lines that belong to a fault, the
    faults with a reported line, and the attempts that are repaired.
    """
    is_line_faulty = [
        any(line in fault for fault in outcome.attempt.faults)
        for outcome in outcomes
        for line in outcome.reported_lines
    ]
    is_fault_located = [
        not fault.isdisjoint(outcome.reported_lines)
        for outcome in outcomes
        for fault in outcome.attempt.faults
    ]
    fails_check = [outcome.fails_check for outcome in outcomes]
    is_repaired = [outcome.is_repaired for outcome in outcomes]
    return [
        f"{sum(flags)} of {len(flags)}"
        for flags in (fails_check, is_line_faulty, is_fault_located, is_repaired)
    ]


def _measure_latency(attempt: LabeledAttempt) -> Latency:
    """Time one `nbkit check` and one `nbkit fix` of `attempt`, with the baseline between them."""
    verdict_seconds, report_seconds = _time_check_in_terminal(attempt.path)
    baseline_seconds = run_command(IMPORT_BASELINE).seconds
    fix_seconds = run_command([NBKIT, "fix", attempt.path]).seconds
    return Latency(verdict_seconds, report_seconds, fix_seconds, baseline_seconds)


def _time_check_in_terminal(path: Path) -> tuple[float, float]:
    """Return the seconds until the first output of `nbkit check path` and until its exit.

    The command runs in a pseudoterminal, because it prints the verdict early only in a terminal.
    """
    parent_fd, child_fd = os.openpty()
    start = time.perf_counter()
    with subprocess.Popen([NBKIT, "check", path], stdout=child_fd, stderr=child_fd) as process:
        os.close(child_fd)
        os.read(parent_fd, 1)
        verdict_seconds = time.perf_counter() - start
        # On Linux, a read raises OSError after the child has closed the terminal.
        with contextlib.suppress(OSError):
            while os.read(parent_fd, 4096):
                pass
    report_seconds = time.perf_counter() - start
    os.close(parent_fd)
    require_condition(
        process.returncode in (0, 1),
        f"`nbkit check {path}` exited with code {process.returncode}; expected 0 or 1.",
    )
    return verdict_seconds, report_seconds


def _format_median_and_worst(samples: tuple[float, ...], baselines: tuple[float, ...]) -> list[str]:
    """Return two table cells: the `samples` with the median and the largest ratio to the baseline.

    Each sample has its own time in `baselines`. A cell has the seconds and the ratio.
    """
    pairs = sorted(zip(samples, baselines), key=lambda pair: pair[0] / pair[1])
    median_index = (len(pairs) - 1) // 2
    return [format_relative_time(*pairs[median_index]), format_relative_time(*pairs[-1])]
