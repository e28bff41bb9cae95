"""Run the benchmarks and print the results as Markdown tables. See docs/performance.md."""

import argparse
import contextlib
import importlib.metadata
import platform
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks import bench_cli, bench_repair, bench_solution

LIBRARIES = ["numpy", "hypothesis", "pandas", "scikit-learn", "river"]


def format_versions() -> str:
    """Return the versions of Python and of the installed `LIBRARIES` as one line."""
    versions = [f"Python {platform.python_version()}"]
    for library in LIBRARIES:
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            versions.append(f"{library} {importlib.metadata.version(library)}")
    return ", ".join(versions)


def main() -> None:
    """Print the library versions, and run the benchmarks that `--only` selects, by default all.

    Each benchmark runs in its own temporary working directory.
    """
    benchmarks: dict[str, Callable[[], None]] = {
        "baselines": bench_solution.benchmark_baselines,
        "crossover": bench_solution.benchmark_crossover,
        "scaling": bench_solution.benchmark_scaling,
        "solve": bench_cli.benchmark_solve,
        "text-formats": bench_cli.benchmark_text_formats,
        "check": bench_cli.benchmark_grading,
        "repair": bench_repair.benchmark_repair_rates,
        "latency": bench_repair.benchmark_latency,
        "homework": lambda: bench_cli.benchmark_homework(fashion_directory),
        "other-commands": bench_cli.benchmark_other_commands,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only",
        nargs="+",
        choices=benchmarks,
        default=list(benchmarks),
        help="run only these benchmarks",
    )
    parser.add_argument(
        "--fashion",
        type=Path,
        default="/usr/share/datasets/fashion-mnist",
        metavar="DIR",
        help="the directory of the Fashion-MNIST files (default: %(default)s)",
    )
    options = parser.parse_args()
    fashion_directory = options.fashion.resolve()

    print(format_versions())
    for name in options.only:
        with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
            benchmarks[name]()


if __name__ == "__main__":
    main()
