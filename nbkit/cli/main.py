"""Run a subcommand, and convert its errors to messages and exit codes.

A subcommand returns 0 for success and 1 for a wrong answer.
"""

__lazy_modules__ = ["contextlib", "nbkit.cli.rendering.text"]

import contextlib
import errno
import importlib
import io
import os
import sys

from nbkit.cli.parser import build_parser
from nbkit.cli.rendering.text import escape_control_characters
from nbkit.errors import InputError
from nbkit.paths import prepend_checkout_to_path

EXIT_INVALID_INPUT = 2
# A shell reports these for a process that SIGINT or SIGPIPE ended.
EXIT_INTERRUPTED = 130
EXIT_BROKEN_PIPE = 141


def main(argv: list[str] | None = None) -> int:
    """Run the command line `argv`, which defaults to `sys.argv[1:]`, and return its exit code.

    An `InputError` or `OSError` is printed to standard error and gives exit code 2. Ctrl-C gives
    130 and a closed output pipe gives 141, both without a message.
    """
    prepend_checkout_to_path()
    # Starting OpenBLAS threads slows the import of NumPy by more than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        options = vars(build_parser().parse_args(argv))
        # Importing only the selected command avoids loading the libraries of the others.
        command = importlib.import_module(
            f"nbkit.cli.commands.{options.pop('command') or 'status'}"
        )
        exit_code: int = command.run(**options)
        sys.stdout.flush()
        return exit_code
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except InputError as error:
        return _report_error(*error.args)
    except OSError as error:
        if not _is_broken_pipe(error):
            return _report_error(f"{error.filename}: {error.strerror}" if error.filename else error)
        # Otherwise the flush at exit would raise the same error again.
        with contextlib.suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_BROKEN_PIPE


def _report_error(message: object, *extra_lines: object) -> int:
    """Print `message` and `extra_lines` to standard error, and return `EXIT_INVALID_INPUT`."""
    lines = map(escape_control_characters, [f"nbkit: {message}", *extra_lines])
    print(*lines, sep="\n", file=sys.stderr)
    return EXIT_INVALID_INPUT


def _is_broken_pipe(error: OSError) -> bool:
    """Return whether `error` means that the reader of standard output has exited."""
    # Windows raises EINVAL for a closed pipe. For an invalid file name, it also sets `filename`.
    is_invalid_write = error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or is_invalid_write
