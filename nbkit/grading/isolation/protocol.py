"""The files, shared memory and messages through which the supervisor and the worker communicate."""

import enum
import mmap
import pickle
from pathlib import Path
from typing import NamedTuple

from nbkit.cases.model import Case
from nbkit.grading.report import Finding, GradingRequest

# Names in the worker's temporary directory.
JOB_FILE = "job.pickle"
CALL_FILE = "call"
STACK_LOG_FILE = "stack.log"
OUTPUT_FILE = "output.log"
SCRATCH_DIRECTORY = "scratch"
# The first result has its own file, because Windows cannot replace a file that is being read.
VERDICT_FILE = "verdict.pickle"
RESULT_FILE = "result.pickle"

CALL_FILE_BYTES = 2**21
_CALL_ID_BYTES = 8
# Precedes the cause when a worker fails before it has a result.
INTERNAL_ERROR_PREFIX = "An internal error occurred in nbkit, not in your code:"

# Identifies a call into the attempt: its input, its source, or None while the module loads.
Call = Case | str | None


class Task(enum.Enum):
    """What a worker does with its request."""

    GRADE = enum.auto()
    COMPARE_RUN = enum.auto()
    # Run the request's case only to write what it prints to `OUTPUT_FILE`.
    CAPTURE_OUTPUT = enum.auto()
    REPLACE_STEPS = enum.auto()


class Job(NamedTuple):
    """The supervisor's message to a new worker."""

    task: Task
    request: GradingRequest
    cpu_timeout_seconds: float
    wall_timeout_seconds: float
    supervisor_pid: int


class LimitViolation(NamedTuple):
    """A call that exceeded a time or memory limit, or that terminated the worker."""

    # Its lines and steps refer to `source`.
    finding: Finding
    # The source that was running: the request's, or a patched one.
    source: str
    # No call on an input had started, so the cause is a top-level statement.
    is_in_module_code: bool


class CallRegister:
    """Shared memory, mapped from `CALL_FILE`, that tells the supervisor which call is running.

    It holds a little-endian call ID, which is 0 between calls, and then the pickled `Call`.
    """

    def __init__(self, directory: Path) -> None:
        with (directory / CALL_FILE).open("r+b") as file:
            self.memory = mmap.mmap(file.fileno(), 0)

    @property
    def call_id(self) -> int:
        """The number of the running call, or 0 if none is running."""
        return int.from_bytes(self.memory[:_CALL_ID_BYTES], "little")

    @call_id.setter
    def call_id(self, call_id: int) -> None:
        """Publish `call_id` as the number of the running call; 0 means that none is running."""
        self.memory[:_CALL_ID_BYTES] = call_id.to_bytes(_CALL_ID_BYTES, "little")

    def write_call(self, call: Call) -> None:
        """Store the pickled `call` in the shared memory, or None if `call` does not fit."""
        content = pickle.dumps(call)
        if _CALL_ID_BYTES + len(content) > CALL_FILE_BYTES:
            content = pickle.dumps(None)
        self.memory[_CALL_ID_BYTES : _CALL_ID_BYTES + len(content)] = content

    def read_call(self) -> Call:
        """Return the stored case or source of the running call, or None if there is none."""
        return pickle.loads(self.memory[_CALL_ID_BYTES:]) if self.call_id else None
