"""The result of running the command line in a test."""

from typing import NamedTuple


class CliResult(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str
