"""Shared benchmark tools: timing, seeded inputs and Markdown output."""

import functools
import random
import statistics
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from nbkit.cases.model import Case

type Command = Sequence[str | Path]
type Timer = Callable[[], float]

NBKIT = Path(sys.executable).with_name("nbkit")
# Grading times are reported as multiples of this command's time, to be comparable across machines.
IMPORT_BASELINE = [sys.executable, "-c", "import numpy, hypothesis"]
IMPORT_BASELINE_LABEL = '`python -c "import numpy, hypothesis"`'

# A child inherits its parent's peak memory, so a small process starts the measured command.
_LAUNCHER_SOURCE = """
import resource, subprocess, sys, time
start = time.perf_counter()
exit_code = subprocess.run(sys.argv[1:], stderr=subprocess.DEVNULL).returncode
seconds = time.perf_counter() - start
peak_rss = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
units_per_mib = 2**20 if sys.platform == "darwin" else 2**10
print(exit_code, seconds, peak_rss / units_per_mib, file=sys.stderr)
"""


class CommandResult(NamedTuple):
    """The output, wall-clock time and peak resident memory of one run of a command."""

    exit_code: int
    seconds: float
    peak_memory_mib: float
    stdout: str


class CaseSize(NamedTuple):
    """The dimensions of a generated case."""

    train_row_count: int
    feature_count: int
    class_count: int
    test_row_count: int


def run_command(command: Command) -> CommandResult:
    """Run `command` once, and return its exit code, wall-clock time, peak memory and output.

    Standard error is discarded. Exit the benchmark if the exit code is neither 0 nor 1.
    """
    launcher = [sys.executable, "-c", _LAUNCHER_SOURCE, *command]
    process = subprocess.run(launcher, capture_output=True, text=True, check=True)
    exit_code, seconds, peak_memory_mib = process.stderr.split()
    # Exit code 1 is a normal result: it means that an attempt failed.
    require_condition(
        exit_code in ("0", "1"),
        f"`{' '.join(map(str, command))}` exited with code {exit_code}; expected 0 or 1.",
    )
    return CommandResult(int(exit_code), float(seconds), float(peak_memory_mib), process.stdout)


def measure_interleaved_runs(timers: Sequence[Timer], round_count: int) -> list[float]:
    """Return the median result of each of `timers` over `round_count` rounds.

    Every round calls every timer once, so that timing noise affects all of them equally.
    """
    rounds = [[timer() for timer in timers] for _ in range(round_count)]
    return [statistics.median(samples) for samples in zip(*rounds)]


def measure_commands(commands: Sequence[Command], round_count: int) -> list[CommandResult]:
    """Return the result of a warm-up run of each command, with `seconds` set to the median time.

    The median is over `round_count` further, interleaved runs.
    """

    def time_command(command: Command) -> float:
        """Run `command` once, and return its wall-clock time in seconds."""
        return run_command(command).seconds

    results = [run_command(command) for command in commands]
    timers = [functools.partial(time_command, command) for command in commands]
    medians = measure_interleaved_runs(timers, round_count)
    return [result._replace(seconds=median) for result, median in zip(results, medians)]


def generate_case(size: CaseSize) -> Case:
    """Return a reproducible random case with the dimensions `size`.

    The classes are far apart, so that baselines that divide by n - 1 predict the same labels.
    """
    rng = random.Random(size.train_row_count + size.feature_count)
    class_means = [
        [6 * label + rng.gauss(0, 1) for _ in range(size.feature_count)]
        for label in range(size.class_count)
    ]
    split = size.train_row_count
    labels = [index % size.class_count for index in range(split + size.test_row_count)]
    rows = [[round(rng.gauss(mean, 1), 3) for mean in class_means[label]] for label in labels]
    return Case(rows[:split], labels[:split], rows[split:])


def require_condition(condition: bool, message: str) -> None:
    """Exit with `message` unless `condition` holds."""
    if not condition:
        sys.exit(f"The benchmark is invalid: {message}")


def format_relative_time(seconds: float, baseline_seconds: float) -> str:
    """Return `seconds` and its ratio to `baseline_seconds`, such as "0.42 s (2.0x)"."""
    return f"{seconds:.2f} s ({seconds / baseline_seconds:.1f}x)"


def print_table(title: str, column_names: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Print `rows` as a Markdown table under the heading `title`."""
    print(f"\n### {title}\n")
    for row in (column_names, ["---"] * len(column_names), *rows):
        print(f"| {' | '.join(row)} |", flush=True)
