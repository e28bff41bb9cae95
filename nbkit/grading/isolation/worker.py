"""The child process: read a job from the working directory, run it and publish its results."""

__lazy_modules__ = [
    "nbkit.grading.repair.program_cache",
    "nbkit.grading.repair.replacement",
    "psutil",
]

import contextlib
import faulthandler
import gc
import itertools
import os
import pickle
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import psutil

from nbkit.cases.model import Case
from nbkit.errors import InputError
from nbkit.grading import pipeline
from nbkit.grading.checks.conventions import infer_static_conventions
from nbkit.grading.debug_log import log_debug
from nbkit.grading.execution.capture import MAX_OUTPUT_BYTES
from nbkit.grading.execution.loader import COMPILE_ERRORS, compile_source
from nbkit.grading.execution.options import SOLUTION_ONLY, CallMonitor, Environment
from nbkit.grading.execution.runner import ProgramRunner
from nbkit.grading.execution.write_guard import restrict_side_effects
from nbkit.grading.isolation import protocol
from nbkit.grading.isolation.protocol import Call, CallRegister, Job, Task
from nbkit.grading.isolation.stack_samples import sample_stacks
from nbkit.grading.repair.program_cache import ProgramCache
from nbkit.grading.repair.replacement import find_step_replacement
from nbkit.grading.report import GradingRequest

# Syntax trees consist of many small objects, and searching them for cycles is slow.
GC_THRESHOLD = 200_000
SUPERVISOR_POLL_SECONDS = 0.1


def main() -> None:
    """Run the job that is pickled in the working directory, publish each result, and exit.

    The first result is pickled to `VERDICT_FILE` and each later one to `RESULT_FILE`. The job runs
    under the write guard, while a thread samples the stacks of slow calls.
    """
    gc.set_threshold(GC_THRESHOLD)
    directory = Path.cwd()
    job: Job = pickle.loads((directory / protocol.JOB_FILE).read_bytes())
    _exit_with_supervisor(job.supervisor_pid)
    os.chdir(protocol.SCRATCH_DIRECTORY)
    register = CallRegister(directory)
    environment = Environment(Path.cwd(), _build_call_monitor(register, job.request))
    # The attempt's threads and finalizers can run between its calls, so the guard stays active.
    with (
        (directory / protocol.STACK_LOG_FILE).open("w") as log_file,
        restrict_side_effects(directory),
    ):
        faulthandler.enable(log_file)
        sampler_arguments = (register, log_file, job.cpu_timeout_seconds)
        threading.Thread(target=sample_stacks, args=sampler_arguments, daemon=True).start()
        for index, result in enumerate(_run_task(job, environment)):
            # The supervisor must never read a partly written result.
            temporary_path = directory / "result.tmp"
            temporary_path.write_bytes(pickle.dumps(result))
            name = protocol.RESULT_FILE if index else protocol.VERDICT_FILE
            temporary_path.replace(directory / name)
        # A normal exit would wait for any thread that the attempt started.
        os._exit(0)


def _run_task(job: Job, environment: Environment) -> Iterator[Any]:
    """Yield the results of the task of `job`, each more complete than the one before.

    If the task raises, yield its last result with `internal_error` set or, if it has no result
    yet, an `InputError`.
    """
    task_functions: dict[Task, Callable[[GradingRequest, Environment], Iterator[Any]]] = {
        Task.GRADE: pipeline.grade_source,
        Task.COMPARE_RUN: pipeline.compare_run,
        Task.CAPTURE_OUTPUT: _capture_output,
        Task.REPLACE_STEPS: _replace_steps,
    }
    result = None
    try:
        for result in task_functions[job.task](job.request, environment):
            yield result
    except BaseException as error:
        log_debug(traceback.format_exc())
        if result:
            yield result._replace(internal_error=traceback.format_exc())
        elif isinstance(error, InputError):
            yield error
        else:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            location = f"{Path(frame.filename).name}:{frame.lineno}"
            yield InputError(f"{protocol.INTERNAL_ERROR_PREFIX} {error!r} at {location}")


def _capture_output(request: GradingRequest, environment: Environment) -> Iterator[None]:
    """Run the attempt on `request.case`, write what it prints to `OUTPUT_FILE`, and yield None.

    The file is unbuffered, so that a timeout loses nothing. The process exits as soon as the file
    has `MAX_OUTPUT_BYTES`. A source that does not compile writes nothing.
    """
    assert request.case
    output_path = environment.scratch_directory.with_name(protocol.OUTPUT_FILE)
    with output_path.open("wb", buffering=0) as output_file, contextlib.suppress(*COMPILE_ERRORS):

        def write_output(chunk: bytes) -> None:
            """Append `chunk` to the output file, and exit the process if the file is full."""
            output_file.write(chunk)
            if output_file.tell() >= MAX_OUTPUT_BYTES:
                os._exit(0)

        compiled = compile_source(request.source)
        conventions = infer_static_conventions(compiled.tree, request.source, request.drill_step)
        runner = ProgramRunner(compiled, conventions, environment._replace(on_output=write_output))
        if runner.solution:
            runner.run(request.case, SOLUTION_ONLY._replace(capture_output=True))
    yield None


def _replace_steps(request: GradingRequest, environment: Environment) -> Iterator[Any]:
    """Yield the `StepReplacement` that makes `request.source` pass, or None if there is none."""
    yield find_step_replacement(ProgramCache(request, environment, None), request.source)


def _build_call_monitor(register: CallRegister, request: GradingRequest) -> CallMonitor:
    """Return the `CallMonitor` that shows the running call to the supervisor in `register`.

    If `request` has a case of its own, no input case is stored in `register`.
    """
    call_ids = itertools.count(1)

    @contextlib.contextmanager
    def monitor_call(call: Call) -> Iterator[None]:
        """Store `call` with a new call ID for the `with` block, and reset the ID to 0 afterward."""
        # The supervisor already has the request's case, which may be slow to pickle.
        register.write_call(None if request.case and isinstance(call, Case) else call)
        register.call_id = next(call_ids)
        try:
            yield
        finally:
            register.call_id = 0

    return monitor_call


def _exit_with_supervisor(supervisor_pid: int) -> None:
    """Make this process exit when the supervisor does, and give it an empty standard input."""
    # Standard input is a pipe whose other end the supervisor holds open.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    if sys.platform == "linux":
        import fcntl  # Windows does not have this module.

        # When the pipe closes, SIGIO terminates the process group, even inside C code.
        fcntl.fcntl(pipe, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)
        if os.getppid() != supervisor_pid:
            os._exit(1)
    else:
        supervisor = psutil.Process(supervisor_pid)
        threading.Thread(target=_exit_after, args=(supervisor,), daemon=True).start()


def _exit_after(process: psutil.Process) -> None:
    """Wait until `process` ends, and then exit the current process with status 1."""
    # `process.wait` may call os.kill, which the write guard blocks.
    while process.is_running():
        time.sleep(SUPERVISOR_POLL_SECONDS)
    os._exit(1)
