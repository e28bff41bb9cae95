"""The options of the table reader, and the problems that other options would solve."""

from pathlib import Path
from typing import Any, NamedTuple

from nbkit.errors import InputError


class ReadOptions(NamedTuple):
    """The files to read and the command-line options for them. None means "not given"."""

    table_path: Path
    labels_path: Path | None = None
    label_column: str | None = None
    dropped_columns: tuple[str, ...] = ()
    skip_incomplete: bool = False
    header: bool | None = None
    decimal: str | None = None
    encoding: str | None = None

    def build_arguments(self) -> list[str]:
        """Return the arguments of `nbkit homework` that select these options."""
        paths = [path for path in (self.table_path, self.labels_path) if path]
        arguments = [f"./{path}" if str(path).startswith("-") else str(path) for path in paths]
        for option_name, value in [
            ("--label", self.label_column),
            *(("--drop", column_spec) for column_spec in self.dropped_columns),
            ("--decimal", self.decimal),
            ("--encoding", self.encoding),
        ]:
            if value is not None:
                arguments += [option_name, value]
        if self.header is not None:
            arguments.append("--header" if self.header else "--no-header")
        if self.skip_incomplete:
            arguments.append("--skip-incomplete")
        return arguments


class Problem(NamedTuple):
    """A reason to reject a table, and the fields of `ReadOptions` to change to solve it.

    The stage that finds a problem continues as if `option_changes` had been given. One pass
    therefore finds every problem and also verifies the suggested options.
    """

    message: str
    option_changes: dict[str, Any]


class TableValidationError(InputError):
    """A table that has the problems in `messages`, but can be read with `suggested_options`."""

    def __init__(self, messages: list[str], suggested_options: ReadOptions) -> None:
        super().__init__(*messages)
        self.messages, self.suggested_options = messages, suggested_options
