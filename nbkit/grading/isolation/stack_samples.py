"""Sample the worker's stack during a slow call, and locate a hang from those samples."""

__lazy_modules__ = ["nbkit.grading.source.parsed_module", "nbkit.reference.source"]

import ast
import faulthandler
import itertools
import re
import time
from typing import TextIO

from nbkit.grading.isolation.protocol import CallRegister
from nbkit.grading.report import ATTEMPT_FILENAME, Finding, Step
from nbkit.grading.source.parsed_module import Loop
from nbkit.reference.source import STEP_METHOD_NAMES

SAMPLES_PER_TIMEOUT = 10
# A call that lets no other thread run for this fraction of the timeout is blocked in C code.
BLOCKED_FRACTION = 0.4
# The word with which faulthandler's timer starts each of its samples.
_SAMPLE_SEPARATOR = "Timeout"
_ATTEMPT_FRAME_PATTERN = rf'File "{ATTEMPT_FILENAME}", line (\d+) in (\S+)'

# The line number and function name of each of the attempt's frames, innermost first.
Stack = list[tuple[int, str]]


def sample_stacks(register: CallRegister, log_file: TextIO, timeout_seconds: float) -> None:
    """Write stack traces to `log_file` at intervals while a call into the attempt is slow.

    This runs in a thread and never returns. A call is slow if `register` shows it in two
    consecutive checks, of which there are `SAMPLES_PER_TIMEOUT` in `timeout_seconds`.

    faulthandler's timer reads the stack without the GIL, and can crash while frames change. It is
    therefore postponed on every iteration, and fires only if C code blocks this thread.
    """
    previous_call_id = 0
    while True:
        blocked_seconds = timeout_seconds * BLOCKED_FRACTION
        faulthandler.dump_traceback_later(blocked_seconds, repeat=True, file=log_file)
        time.sleep(timeout_seconds / SAMPLES_PER_TIMEOUT)
        call_id = register.call_id
        if call_id and call_id == previous_call_id:
            print(_SAMPLE_SEPARATOR, file=log_file, flush=True)
            faulthandler.dump_traceback(log_file)
        previous_call_id = call_id


def locate_hang(finding: Finding, stack_log: str, source: str) -> Finding:
    """Return `finding` with the line and step of `source` at which `stack_log` shows the hang.

    The line is that of a possibly endless loop that is active in every sampled stack, or else the
    innermost line of the last sample. Return `finding` unchanged if no sample is inside the
    attempt.
    """
    stacks = [
        [(int(line), name) for line, name in frames]
        for sample in stack_log.split(_SAMPLE_SEPARATOR)
        if (frames := re.findall(_ATTEMPT_FRAME_PATTERN, sample))
    ]
    if not stacks:
        return finding
    depth, line = _find_active_loop(stacks, source) or (0, stacks[-1][0][0])
    # A step that the loop only calls is not the cause.
    steps_by_name = {name: Step(step) for step, name in STEP_METHOD_NAMES.items()}
    steps = [steps_by_name[name] for _, name in stacks[-1][depth:] if name in steps_by_name][:1]
    return finding._replace(
        lines=(line,), steps=tuple(steps), formula_step=min(steps, default=None)
    )


def _find_active_loop(stacks: list[Stack], source: str) -> tuple[int, int] | None:
    """Return (frame index, line number) of the innermost unbounded loop active in all `stacks`.

    An unbounded loop of `source` is a `while`, or a `for` that appends to the list that it
    iterates. The frame index refers to the last stack, where 0 is innermost. Return None if there
    is no such loop.
    """
    loops = [
        node
        for node in ast.walk(ast.parse(source))
        if isinstance(node, Loop) and _is_unbounded(node)
    ]
    for (depth, (line, _)), loop in itertools.product(enumerate(stacks[-1]), reversed(loops)):
        loop_lines = range(loop.lineno, (loop.end_lineno or 0) + 1)
        is_always_active = all(
            any(frame_line in loop_lines for frame_line, _ in stack) for stack in stacks
        )
        if line in loop_lines and is_always_active:
            return depth, loop.lineno
    return None


def _is_unbounded(loop: Loop) -> bool:
    """Return whether `loop` is a `while`, or a `for` that appends to the list that it iterates."""
    return isinstance(loop, ast.While) or f" {ast.unparse(loop.iter)}.append(" in ast.unparse(loop)
