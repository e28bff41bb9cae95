"""Benchmarks of whole `nbkit` processes. Each writes its files to the working directory."""

import contextlib
import json
import re
import sys
from pathlib import Path
from typing import Any

from benchmarks.harness import (
    IMPORT_BASELINE,
    IMPORT_BASELINE_LABEL,
    NBKIT,
    CaseSize,
    Command,
    format_relative_time,
    generate_case,
    measure_commands,
    print_table,
    require_condition,
    run_command,
)
from nbkit.paths import OFFICIAL_EXAMPLE_PATH
from nbkit.reference.source import CLASSIFIER_NAME, build_reference_source

BASELINES_DIRECTORY = Path(__file__).resolve().with_name("baselines")
SMALL_SIZE = CaseSize(14, 4, 3, 3)
LARGE_SIZE = CaseSize(10_000, 20, 5, 2500)
PLOT_SIZE = CaseSize(2000, 24, 10, 500)
# The number of classes in the files that `nbkit fashion` writes.
HOMEWORK_CLASS_COUNT = 5
HISTORY_DRILL_COUNT = 1000

# Each (old, new) replacement is applied to the NumPy reference solution.
MUTATIONS = {
    "correct": ("", ""),
    "n - 1": ("var(axis=0)", "var(axis=0, ddof=1)"),
    "missing prior": ("np.log(p) + ", ""),
    "no patch exists": ("(x - mean) ** 2 / (2 * var)", "np.tanh(x - mean)"),
    "missing epsilon": (" + 1e-9", ""),
    "four faults": ("var(axis=0) for rows in groups]) + 1e-9", "std(ddof=1) for rows in groups])"),
    "median (unlisted)": ("rows.mean(axis=0)", "np.median(rows, axis=0)"),
    "first 50 rows only (unlisted)": ("rows.mean(", "rows[:50].mean("),
}


def benchmark_solve() -> None:
    """Print the median times of `nbkit solve` and of a scikit-learn script, and their ratio.

    The cases are the official example and a large generated one. Exit if the predictions differ.
    """
    case_paths = {
        "the example": OFFICIAL_EXAMPLE_PATH,
        _format_shape(LARGE_SIZE): _write_case(LARGE_SIZE),
    }
    rows = []
    for name, path in case_paths.items():
        commands: list[Command] = [
            [NBKIT, "solve", path],
            [sys.executable, BASELINES_DIRECTORY / "solve.py", path],
        ]
        result, baseline = measure_commands(commands, round_count=9)
        require_condition(
            result.stdout == baseline.stdout,
            f"nbkit and scikit-learn predict different labels for {name}.",
        )
        ratio = baseline.seconds / result.seconds
        rows.append([name, f"{result.seconds:.3f} s", f"{baseline.seconds:.2f} s", f"{ratio:.1f}x"])
    print_table("`nbkit solve`", ["case", "nbkit", "scikit-learn script", "ratio"], rows)


def benchmark_text_formats() -> None:
    """Print the median time of `nbkit solve` on JSON, on Python lists and on printed NumPy arrays.

    Each format is timed on a small and a large case. Exit if the predictions differ.
    """
    rows = []
    for size in (SMALL_SIZE, LARGE_SIZE):
        assignments = [f"{name} = {value}\n" for name, value in _generate_inputs(size).items()]
        text = "Input:\n" + "".join(assignments)
        paths = [
            _write_case(size),
            _write_file("lists.txt", text),
            _write_file("arrays.txt", text.replace(",", "")),
        ]
        results = measure_commands([[NBKIT, "solve", path] for path in paths], round_count=7)
        require_condition(
            len({result.stdout for result in results}) == 1,
            f"the formats give different predictions for the {_format_shape(size)} case.",
        )
        rows.append([_format_shape(size), *(f"{result.seconds:.2f} s" for result in results)])
    print_table("`nbkit solve` on pasted text", ["case", "JSON", "lists", "printed arrays"], rows)


def benchmark_grading() -> None:
    """Print the median times of `nbkit check`, `run` and `fix` on each attempt in `MUTATIONS`.

    Each time is given in seconds and as a multiple of the time of `IMPORT_BASELINE`. `check` is
    timed both on the skeleton and on a free-form copy. Exit if it gives a wrong verdict.
    """
    reference_source = build_reference_source(numpy=True)
    rows = []
    for name, (old, new) in MUTATIONS.items():
        source = reference_source.replace(old, new)
        skeleton_path = _write_file("skeleton.py", source)
        free_form_path = _write_file("free_form.py", source.replace(CLASSIFIER_NAME, "Model"))
        commands: list[Command] = [
            [NBKIT, "check", skeleton_path],
            [NBKIT, "check", free_form_path],
            [NBKIT, "run", skeleton_path],
            [NBKIT, "fix", skeleton_path],
        ]
        baseline, *results = measure_commands([IMPORT_BASELINE, *commands], round_count=3)
        expected_exit_code = 0 if old == new else 1
        for check in results[:2]:
            require_condition(
                check.exit_code == expected_exit_code,
                f"`nbkit check` exited with code {check.exit_code} for the attempt {name!r}; "
                f"expected {expected_exit_code}.",
            )
        times = [format_relative_time(result.seconds, baseline.seconds) for result in results]
        rows.append([name, *times])
    print_table(
        f"`nbkit check`, `run` and `fix`, relative to {IMPORT_BASELINE_LABEL}",
        ["attempt", "`check`, skeleton", "`check`, free form", "`run`", "`fix`"],
        rows,
    )


def benchmark_homework(fashion_directory: Path) -> None:
    """Print the time and peak memory of `nbkit homework` and of pandas with scikit-learn.

    The table also has the ratio of the times. The three datasets are built from the Fashion-MNIST
    files in `fashion_directory`: the original, one with ten times the rows, and one with decimals.
    """
    run_command([NBKIT, "fashion", fashion_directory])
    images = Path("hw02_images.csv").read_text(encoding="ascii")
    labels = Path("hw02_labels.csv").read_text(encoding="ascii")
    rows = [
        ["35,000 images", *_measure_homework(images, labels, round_count=9)],
        ["ten times the rows", *_measure_homework(images * 10, labels * 10, round_count=1)],
        # Non-integer values disable the fast path for 8-bit pixels.
        [
            "35,000 rows of decimals",
            *_measure_homework(images.replace(",", ".5,"), labels, round_count=3),
        ],
    ]
    print_table(
        "`nbkit homework`",
        ["table", "nbkit", "pandas, scikit-learn", "ratio", "nbkit memory", "baseline memory"],
        rows,
    )


def benchmark_other_commands() -> None:
    """Print the median times of `show`, `history`, `drill`, `hint`, `solve --explain` and `plot`.

    Each command is timed in seconds, with its defaults and with a larger workload.
    """
    default_directory, large_directory = Path("default"), Path("large")
    default_directory.mkdir()
    large_directory.mkdir()
    with contextlib.chdir(large_directory):
        _write_long_history()
        large_path, plot_path = _write_case(LARGE_SIZE), _write_case(PLOT_SIZE)

    # The default arguments, a description of the larger workload, and its additional arguments.
    workloads: list[tuple[list[str], str, Command]] = [
        (["show"], "one step", ["1"]),
        (["history"], f"{HISTORY_DRILL_COUNT:,} drills", []),
        (["drill"], f"after {HISTORY_DRILL_COUNT:,} drills", []),
        (["hint"], f"after {HISTORY_DRILL_COUNT:,} drills", []),
        (["solve", "--explain"], _format_shape(LARGE_SIZE), [large_path]),
        (
            ["plot"],
            f"{PLOT_SIZE.feature_count} features, {PLOT_SIZE.class_count} classes",
            ["--case", plot_path],
        ),
    ]
    rows = []
    for arguments, description, extra_arguments in workloads:
        with contextlib.chdir(default_directory):
            (default,) = measure_commands([[NBKIT, *arguments]], round_count=5)
        with contextlib.chdir(large_directory):
            (large,) = measure_commands([[NBKIT, *arguments, *extra_arguments]], round_count=3)
        name = f"`{' '.join(arguments)}`"
        rows.append([name, f"{default.seconds:.2f} s", description, f"{large.seconds:.2f} s"])
    print_table("Other commands", ["command", "default time", "larger workload", "time"], rows)


def _measure_homework(images_csv: str, labels_csv: str, round_count: int) -> list[str]:
    """Write one dataset, run `nbkit homework` and the baseline on it, and return five table cells.

    The cells are the two median times over `round_count` rounds, the baseline's time divided by
    that of nbkit, and the two peak memory sizes. Exit if the confusion matrices differ.
    """
    paths = [_write_file("images.csv", images_csv), _write_file("labels.csv", labels_csv)]
    commands: list[Command] = [
        [NBKIT, "homework", *paths],
        [sys.executable, BASELINES_DIRECTORY / "homework.py", *paths],
    ]
    result, baseline = measure_commands(commands, round_count)
    actual = _parse_confusion_matrices(result.stdout)
    expected = _parse_confusion_matrices(baseline.stdout)
    require_condition(
        bool(expected) and actual == expected,
        f"nbkit printed the confusion matrices {actual}, but scikit-learn printed {expected}.",
    )
    return [
        f"{result.seconds:.2f} s",
        f"{baseline.seconds:.2f} s",
        f"{baseline.seconds / result.seconds:.2f}x",
        f"{result.peak_memory_mib:.0f} MiB",
        f"{baseline.peak_memory_mib:.0f} MiB",
    ]


def _parse_confusion_matrices(output: str) -> list[list[str]]:
    """Return the rows of the matrix above each accuracy line in `output`, without row labels."""
    lines = output.splitlines()
    return [
        re.findall(r"\d+", matrix_line)[-HOMEWORK_CLASS_COUNT:]
        for index, line in enumerate(lines)
        if "accuracy" in line
        for matrix_line in lines[index - HOMEWORK_CLASS_COUNT : index]
    ]


def _write_long_history() -> None:
    """Write a history of `HISTORY_DRILL_COUNT` drills, each with five failed checks and a pass."""
    run_command([NBKIT, "drill"])
    for _ in range(5):
        run_command([NBKIT, "check"])
    _write_file("attempt.py", build_reference_source())
    run_command([NBKIT, "check"])

    history_path = Path(".nbkit/history.jsonl")
    records = history_path.read_text(encoding="utf-8")
    # Each copy gets its own year, so that no two drills have the same timestamps.
    years = range(1000, 1000 + HISTORY_DRILL_COUNT)
    copies = [re.sub(r'"\d{4}-', f'"{year}-', records) for year in years]
    history_path.write_text("".join(copies), encoding="utf-8")


def _generate_inputs(size: CaseSize) -> dict[str, Any]:
    """Return {parameter name: value} for the three arguments of `solution` on a case of `size`."""
    case = generate_case(size)
    return {"x_train": case.x_train, "y_train": case.y_train, "x_test": case.x_test}


def _write_case(size: CaseSize) -> Path:
    """Write a generated case of `size` as JSON in the working directory, and return its path."""
    return _write_file(f"case_{size.train_row_count}.json", json.dumps(_generate_inputs(size)))


def _write_file(name: str, text: str) -> Path:
    """Write `text` to the file `name` and return its relative path."""
    path = Path(name)
    path.write_text(text, encoding="utf-8")
    return path


def _format_shape(size: CaseSize) -> str:
    """Return the training rows and the features of `size`, as in "14 x 4"."""
    return f"{size.train_row_count} x {size.feature_count}"
