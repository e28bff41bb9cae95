"""Define the command-line arguments. Each `dest` is a parameter of the command's `run`."""

__lazy_modules__ = ["typing"]

import argparse
import functools
import re
from typing import NoReturn

from nbkit import __version__
from nbkit.errors import InputError

STEP_NUMBERS = range(1, 5)
# Without a width, argparse imports shutil and three compression libraries on every run.
_HELP_FORMATTER = functools.partial(argparse.HelpFormatter, width=78)
_CASE_HELP = "a JSON or text file, - for standard input, the text itself, or a built-in case name"
_FILE_HELP = "the Python file with your code (default: attempt.py)"


class ArgumentParser(argparse.ArgumentParser):
    """An argument parser that raises `InputError` instead of exiting."""

    def error(self, message: str) -> NoReturn:
        """Raise `InputError` with `message` and the command that prints the help."""
        raise InputError(f"{message} (see {self.prog} --help)")


def build_parser() -> ArgumentParser:
    """Return the parser for `nbkit` and all of its subcommands."""
    parser = ArgumentParser(
        prog="nbkit",
        description="Learn and practice Gaussian naive Bayes from scratch.",
        formatter_class=_HELP_FORMATTER,
    )
    parser.add_argument("--version", action="version", version=f"nbkit {__version__}")
    subparsers = parser.add_subparsers(prog="nbkit", dest="command", metavar="COMMAND")

    def add_command(name: str, summary: str) -> ArgumentParser:
        """Add the subcommand `name`, with `summary` as its help text, and return its parser."""
        return subparsers.add_parser(
            name, help=summary, description=summary, formatter_class=_HELP_FORMATTER
        )

    _add_solve_arguments(add_command("solve", "print the predicted labels for a test case"))
    _add_show_arguments(add_command("show", "print the reference solution, or one step of it"))
    _add_drill_arguments(add_command("drill", "write a skeleton to attempt.py and start the timer"))
    _add_run_arguments(
        add_command("run", "run your code on one case, and print actual and expected values")
    )
    _add_check_arguments(add_command("check", "grade your code and report its bugs"))
    hint = add_command("hint", "print the next hint for the first bug in your code")
    hint.add_argument("file", nargs="?", metavar="FILE", help=_FILE_HELP)
    fix = add_command("fix", "print a patch for your code as a diff")
    fix.add_argument("file", nargs="?", metavar="FILE", help=_FILE_HELP)
    fix.add_argument("--apply", action="store_true", help="apply the patch and keep a backup")
    add_command("history", "list past drills, repeated mistakes and the recommended next drill")
    _add_plot_arguments(add_command("plot", "plot Gaussian density curves"))
    _add_homework_arguments(
        add_command("homework", "train on a table, and print parameters and confusion matrices")
    )
    fashion = add_command("fashion", "convert Fashion-MNIST to the two CSV files of the homework")
    fashion.add_argument(
        "directory", metavar="DIR", help="the directory with the four .gz files of Fashion-MNIST"
    )
    return parser


def _add_solve_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of `nbkit solve` to `parser`."""
    parser.add_argument(
        "case", nargs="?", metavar="CASE", help=f"{_CASE_HELP} (default: the official example)"
    )
    parser.add_argument("--explain", action="store_true", help="print the values of each step")
    _add_encoding_argument(parser, "CASE")


def _add_show_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of `nbkit show` to `parser`."""
    parser.add_argument(
        "step",
        nargs="?",
        type=int,
        choices=STEP_NUMBERS,
        metavar="STEP",
        help="print only the body of this step (1 to 4), to paste into the skeleton",
    )
    parser.add_argument(
        "--numpy", action="store_true", help="print the NumPy version instead of the math version"
    )
    parser.add_argument(
        "--full",
        action="store_true",
        help="print all of solution.py, with its input validation and numerical safeguards",
    )


def _add_drill_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of `nbkit drill` to `parser`."""
    parser.add_argument(
        "--step", type=int, choices=STEP_NUMBERS, metavar="N", help="practice only step N (1 to 4)"
    )
    input_type = parser.add_mutually_exclusive_group()
    input_type.add_argument(
        "--numpy", action="store_true", help="pass NumPy arrays to the steps (default)"
    )
    input_type.add_argument("--lists", action="store_true", help="pass Python lists to the steps")
    parser.add_argument(
        "--minutes",
        type=float,
        default=15,
        metavar="M",
        help="the target time in minutes (default: %(default)s)",
    )


def _add_run_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of `nbkit run` to `parser`."""
    parser.add_argument("file", nargs="?", metavar="FILE", help=_FILE_HELP)
    parser.add_argument(
        "--case", metavar="CASE", help=f"{_CASE_HELP} (default: the official example)"
    )
    parser.add_argument(
        "--steps",
        action="store_true",
        help="exit with code 1 if a step fails, even if the predictions are correct",
    )
    _add_encoding_argument(parser, "CASE")


def _add_check_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of `nbkit check` to `parser`."""
    parser.add_argument("file", nargs="?", metavar="FILE", help=_FILE_HELP)
    parser.add_argument("--strict", action="store_true", help="also run the extreme cases")
    parser.add_argument(
        "--format",
        dest="output_format",
        choices=("text", "json"),
        default="text",
        help="print the report as text (default) or as one JSON object",
    )
    parser.add_argument(
        "--python",
        metavar="EXECUTABLE",
        help="run the tests with this Python interpreter and its NumPy",
    )
    parser.add_argument("--watch", action="store_true", help="grade again each time FILE is saved")


def _add_plot_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of `nbkit plot` to `parser`."""
    parser.add_argument(
        "curves",
        nargs="*",
        metavar="MEAN,STD",
        help="the mean and standard deviation of each curve, for example: 0,1 -1,2 "
        "(default: the four curves of the tutorial)",
    )
    parser.add_argument(
        "--case", metavar="CASE", help=f"plot the densities fitted to a case: {_CASE_HELP}"
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="the .png, .svg or .pdf file to write (default: a new .png file)",
    )
    _add_encoding_argument(parser, "CASE")
    # argparse would otherwise parse the curve -1,2 as an option.
    parser._negative_number_matcher = re.compile(r"-[\d.]")


def _add_homework_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of `nbkit homework` to `parser`."""
    parser.add_argument(
        "table", metavar="TABLE", help="a CSV or other delimited file with one row per line"
    )
    parser.add_argument(
        "labels",
        nargs="?",
        metavar="LABELS",
        help="a file with one label per line, if TABLE has no label column",
    )
    parser.add_argument(
        "--label", metavar="COL", help="the name or 1-based number of the label column"
    )
    parser.add_argument(
        "--drop",
        action="append",
        default=[],
        metavar="COL",
        help="exclude the column with this name or 1-based number (can be repeated)",
    )
    parser.add_argument(
        "--skip-incomplete",
        action="store_true",
        help="skip rows that have a missing or invalid value",
    )
    parser.add_argument(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether TABLE has a header row (default: detect it)",
    )
    parser.add_argument(
        "--decimal",
        choices=("point", "comma"),
        help="the decimal separator (point: 1,234.5; comma: 1.234,5)",
    )
    _add_encoding_argument(parser, "TABLE and LABELS")
    parser.add_argument(
        "--train",
        type=int,
        metavar="N",
        help="the number of training rows; the others are test rows (default: 6/7 of the rows)",
    )
    parser.add_argument(
        "--class-names",
        metavar="NAMES",
        help="comma-separated class names for tables and figures, ordered by label",
    )
    parser.add_argument("--plot", metavar="DIR", help="write the figures to this directory")
    parser.add_argument(
        "--full", action="store_true", help="print every mean and standard deviation"
    )


def _add_encoding_argument(parser: ArgumentParser, input_names: str) -> None:
    """Add `--encoding` to `parser`, with help that says it applies to `input_names`."""
    parser.add_argument(
        "--encoding",
        type=_validate_encoding,
        metavar="NAME",
        help=f"the text encoding of {input_names}, for example cp1252 "
        "(default: UTF-8, or UTF-16 with a byte-order mark)",
    )


def _validate_encoding(name: str) -> str:
    """Return `name`. Raise `ArgumentTypeError` if it is not the name of a text encoding."""
    try:
        # Unlike codecs.lookup, this also rejects codecs such as base64 and rot13.
        "".encode(name)
    except (LookupError, ValueError) as error:
        raise argparse.ArgumentTypeError(
            f"{name!r} is not a text encoding; expected a name such as utf-8 or cp1252"
        ) from error
    return name
