"""Benchmarks of the `solution` function, with lists as input and output."""

import functools
import statistics
import timeit
from collections.abc import Callable
from typing import cast

from benchmarks.baselines import classifiers
from benchmarks.harness import (
    CaseSize,
    Timer,
    generate_case,
    measure_interleaved_runs,
    print_table,
    require_condition,
)
from nbkit.cases.model import Case
from nbkit.reference import numpy_solution
from solution import solution

type Solver = Callable[[classifiers.Matrix, list[int], classifiers.Matrix], list[int]]

BASELINES: dict[str, Solver] = {
    "plain loops": classifiers.predict_with_loops,
    "NumPy solution": cast(Solver, numpy_solution.solution),
    "river": classifiers.predict_with_river,
    "scikit-learn": classifiers.predict_with_scikit_learn,
}
TYPICAL_SIZES = [
    CaseSize(14, 4, 3, 3),
    CaseSize(100, 5, 3, 25),
    CaseSize(300, 30, 2, 75),
    CaseSize(1000, 10, 4, 250),
    CaseSize(3000, 8, 10, 750),
    CaseSize(10_000, 20, 5, 2500),
]
WIDE_SIZE = CaseSize(1000, 784, 5, 250)
CROSSOVER_ROW_COUNTS = [50, 100, 200, 400, 800, 1600]
SCALING_SIZES = [
    CaseSize(2000, 20, 3, 500),
    CaseSize(20_000, 20, 3, 5000),
    CaseSize(2000, 200, 3, 500),
    CaseSize(2000, 20, 30, 500),
    CaseSize(200_000, 20, 5, 50_000),
    CaseSize(5000, 784, 5, 2000),
]
SIZE_COLUMN_NAME = "rows, features, classes, test rows"
# A small case is repeated until about this many training values are processed in one sample.
VALUES_PER_SAMPLE = 5000


def benchmark_baselines() -> None:
    """Print the time of `solution`, and each baseline's time relative to it, by input size.

    A further row has the geometric mean of the ratios over `TYPICAL_SIZES`.
    """
    rows, ratios_by_size = [], []
    for size in [*TYPICAL_SIZES, WIDE_SIZE]:
        case = generate_case(size)
        timers = [_build_timer(solver, case) for solver in (solution, *BASELINES.values())]
        solution_seconds, *baseline_seconds = measure_interleaved_runs(timers, round_count=7)
        ratios = [seconds / solution_seconds for seconds in baseline_seconds]
        ratios_by_size.append(ratios)
        milliseconds = f"{1000 * solution_seconds:.3g} ms"
        rows.append([_format_size(size), milliseconds, *map(_format_ratio, ratios)])

    typical_count = len(TYPICAL_SIZES)
    mean_ratios = map(statistics.geometric_mean, zip(*ratios_by_size[:typical_count]))
    mean_row = ["geometric mean of the above", "", *map(_format_ratio, mean_ratios)]
    rows.insert(typical_count, mean_row)
    column_names = [SIZE_COLUMN_NAME, "`solution`", *BASELINES]
    print_table("Baseline time relative to `solution`", column_names, rows)


def benchmark_crossover() -> None:
    """Print scikit-learn's time relative to `solution` near the size at which they are equal."""
    ratios = []
    for row_count in CROSSOVER_ROW_COUNTS:
        case = generate_case(CaseSize(row_count, 10, 3, row_count // 4))
        timers = [_build_timer(solution, case), _build_timer(BASELINES["scikit-learn"], case)]
        solution_seconds, baseline_seconds = measure_interleaved_runs(timers, round_count=15)
        ratios.append(_format_ratio(baseline_seconds / solution_seconds))
    print_table(
        "scikit-learn's time relative to `solution` (10 features, 3 classes, 4:1 train/test split)",
        ["training rows", *map(str, CROSSOVER_ROW_COUNTS)],
        [["ratio", *ratios]],
    )


def benchmark_scaling() -> None:
    """Print the time of `solution` at each of `SCALING_SIZES`, and its ratio to the first."""
    timers = [_build_timer(solution, generate_case(size)) for size in SCALING_SIZES]
    medians = measure_interleaved_runs(timers, round_count=3)
    rows = [
        [_format_size(size), f"{seconds:.3f} s", f"{seconds / medians[0]:.1f}x"]
        for size, seconds in zip(SCALING_SIZES, medians)
    ]
    print_table("Scaling", [SIZE_COLUMN_NAME, "time", "relative to the first row"], rows)


def _build_timer(solver: Solver, case: Case) -> Timer:
    """Return a function that measures the seconds per call of `solver` on `case`.

    First run `solver` once, and exit if its predictions differ from those of solution.py.
    """
    call = functools.partial(solver, case.x_train, case.y_train, case.x_test)
    require_condition(
        call() == case.predict_labels(),
        f"{solver.__module__}.{solver.__name__} and solution.py predict different labels.",
    )
    call_count = max(1, VALUES_PER_SAMPLE // (len(case.x_train) * len(case.x_train[0])))
    return lambda: timeit.timeit(call, number=call_count) / call_count


def _format_size(size: CaseSize) -> str:
    """Return the four dimensions of `size`, separated by commas."""
    return ", ".join(map(str, size))


def _format_ratio(ratio: float) -> str:
    """Return `ratio` with two decimals and an "x", as in "1.50x"."""
    return f"{ratio:.2f}x"
