"""Run grading tasks in a worker process with time and memory limits. This is not a sandbox."""

__lazy_modules__ = [
    "nbkit.grading.isolation.stack_samples",
    "nbkit.grading.repair.replacement",
    "nbkit.reference.source",
    "psutil",
]

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from nbkit.cases.model import Case
from nbkit.errors import InputError
from nbkit.grading.debug_log import is_debug_enabled
from nbkit.grading.isolation import protocol
from nbkit.grading.isolation.protocol import CallRegister, Job, LimitViolation, Task
from nbkit.grading.isolation.stack_samples import locate_hang
from nbkit.grading.repair.replacement import replace_bodies
from nbkit.grading.report import Finding, GradingRequest, Report, RunComparison
from nbkit.paths import PROJECT_ROOT
from nbkit.reference.source import STEP_METHOD_NAMES

MAX_MEMORY_BYTES = 2**30
# A platform's usual limit, applied to the CPU time of one call into the attempt.
CPU_TIMEOUT_SECONDS = 4
# The limit on a whole task, which stops an attempt that sleeps or waits.
WALL_TIMEOUT_SECONDS = 90
# The fraction of both timeouts that applies when an attempt that is known to hang runs again.
RERUN_TIMEOUT_FRACTION = 0.25
MAX_REPAIR_WORKERS = 4
MAX_REPLACEMENT_WORKERS = 16
EXIT_POLL_SECONDS = 0.004
EXIT_POLLS_PER_LIMIT_CHECK = 10
# The environment variables that make an attempt's set order and CPU time reproducible.
ATTEMPT_VARIABLES = {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"}

# The project root goes last, so that in a wheel site-packages stays behind the standard library.
_WORKER_SCRIPT = (
    "import sys; del sys.path[0]; sys.path.append(sys.argv.pop()); import nbkit.paths; "
    "nbkit.paths.prepend_checkout_to_path(); "
    "from nbkit.grading.isolation.worker import main; main()"
)
_DISABLING_STATEMENT = "raise RuntimeError('nbkit disabled this step')\n"
_TERMINATION_FINDING = Finding(
    "the code terminated the process", explanation=("solution must return its predictions.",)
)

VerdictCallback = Callable[[Any], None] | None


class WorkerResult(NamedTuple):
    """How a worker ended."""

    # The last result that it published, or None.
    result: Any
    violation: LimitViolation | None
    # What the attempt printed, for `Task.CAPTURE_OUTPUT`.
    captured_output: str


def grade_attempt(
    request: GradingRequest,
    on_verdict: Callable[[Report], None] | None = None,
    needs_patch: bool = False,
) -> Report:
    """Grade `request` in a worker process with time and memory limits, and return the report.

    `on_verdict` receives the preliminary report if the repair is still running by then. If the
    attempt exceeds a limit before there is a report, the report has only that finding. With
    `needs_patch`, a failing attempt that was stopped gets a patch that replaces steps with
    reference code, if one passes.

    Raises:
        InputError: The worker failed before it had a verdict.
    """
    result, violation, _ = _run_with_restarts(Task.GRADE, request, on_verdict)
    report: Report = result or Report((violation.finding,) if violation else ())
    if not needs_patch or not violation or report.passed:
        return report
    try:
        return _attach_step_replacement(report, request, violation)
    except InputError as error:
        return report._replace(internal_error=str(error))


def run_attempt(
    request: GradingRequest, on_verdict: Callable[[RunComparison], None] | None = None
) -> RunComparison:
    """Run the attempt on `request.case` in a worker process, and compare it with the oracle.

    `on_verdict` receives the preliminary comparison if the worker is still running by then. An
    exceeded limit is reported in `errors`. If the comparison has no steps, a second worker runs the
    case only to capture what the attempt prints.

    Raises:
        InputError: The case is invalid, or the worker failed before it had a comparison.
    """
    result, violation, _ = _run_with_restarts(Task.COMPARE_RUN, request, on_verdict)
    errors = (violation.finding._replace(case=None),) if violation else ()
    comparison: RunComparison = result or RunComparison({}, errors=errors)
    if comparison.steps:
        return comparison
    # The attempt may have been stopped on a probe, before it printed anything on this case.
    rerun = _run_worker(Task.CAPTURE_OUTPUT, request, timeout_fraction=RERUN_TIMEOUT_FRACTION)
    return comparison._replace(captured_output=rerun.captured_output)


def _run_with_restarts(
    task: Task, request: GradingRequest, on_verdict: VerdictCallback
) -> WorkerResult:
    """Run `task` in a worker, and return the `WorkerResult` of the last worker that ran.

    If a candidate patch, not the learner's source, exceeds a limit, a new worker runs the task
    again and skips that patched source. At most `MAX_REPAIR_WORKERS` workers run.
    """
    for _ in range(MAX_REPAIR_WORKERS):
        outcome = _run_worker(task, request, on_verdict)
        violation = outcome.violation
        if not violation or violation.source in {request.source, *request.skipped_sources}:
            break
        request = request._replace(skipped_sources=request.skipped_sources | {violation.source})
    return outcome


def _attach_step_replacement(
    report: Report, request: GradingRequest, violation: LimitViolation | None
) -> Report:
    """Return `report` with a patch that replaces steps with reference code, after a `violation`.

    The steps in which the limit was exceeded are disabled, and a worker searches for a replacement
    that passes. This repeats while workers exceed a limit. Return `report` unchanged if the
    violation is in top-level code or no replacement passes.
    """
    replacement = None
    for _ in range(MAX_REPLACEMENT_WORKERS):
        if not violation or violation.is_in_module_code:
            break
        # A disabled step fails at once, so that a later run does not wait for a timeout.
        bodies = {STEP_METHOD_NAMES[step]: _DISABLING_STATEMENT for step in violation.finding.steps}
        request = request._replace(
            source=replace_bodies(request.source, bodies),
            skipped_sources=request.skipped_sources | {violation.source},
        )
        replacement, violation, _ = _run_worker(
            Task.REPLACE_STEPS, request, timeout_fraction=RERUN_TIMEOUT_FRACTION
        )
    # A step is left disabled if the replacement of another step stops calling it.
    if not replacement or _DISABLING_STATEMENT in replacement.source:
        return report
    return report._replace(patched_source=replacement.source, replaced_steps=replacement.steps)


def _run_worker(
    task: Task,
    request: GradingRequest,
    on_verdict: VerdictCallback = None,
    timeout_fraction: float = 1,
) -> WorkerResult:
    """Run `task` in a new worker process, and return its last result and any exceeded limit.

    The timeouts are multiplied by `timeout_fraction`. `on_verdict` receives the first result if the
    worker is still running by then. If the worker crashes outside the attempt's code, its last
    result gets `internal_error`. Raise `InputError` if it crashes without a result, or if it
    publishes an `InputError`.

    As a side effect, SIGTERM and SIGHUP raise KeyboardInterrupt from now on.
    """
    timeouts = (CPU_TIMEOUT_SECONDS * timeout_fraction, WALL_TIMEOUT_SECONDS * timeout_fraction)
    job = Job(task, request, *timeouts, os.getpid())
    # A request to terminate must kill the worker and delete its directory, as Ctrl-C does.
    for signal_name in {"SIGTERM", "SIGHUP"} & vars(signal).keys():
        signal.signal(getattr(signal, signal_name), signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="nbkit-", ignore_cleanup_errors=True) as name:
        directory = Path(name)
        _create_job_files(directory, job)
        register = CallRegister(directory)
        with register.memory, _start_worker(directory) as worker:
            try:
                finding = _wait_for_worker(worker, job, register, directory, on_verdict)
            finally:
                _kill_worker(worker)
            finding = finding or (_TERMINATION_FINDING if register.call_id else None)
            call = register.read_call()
        result = _read_result(directory, protocol.RESULT_FILE, protocol.VERDICT_FILE)
        stack_log, output = (
            (directory / file_name).read_text(encoding="utf-8", errors="replace")
            for file_name in (protocol.STACK_LOG_FILE, protocol.OUTPUT_FILE)
        )
    if finding:
        source = call if isinstance(call, str) else request.source
        finding = finding._replace(case=call if isinstance(call, Case) else None)
        violation = LimitViolation(locate_hang(finding, stack_log, source), source, call is None)
        return WorkerResult(result, violation, output)
    if worker.returncode or (result is None and task in (Task.GRADE, Task.COMPARE_RUN)):
        cause = f"the grading process exited with status {worker.returncode}."
        if not isinstance(result, (Report, RunComparison)):
            raise InputError(f"{protocol.INTERNAL_ERROR_PREFIX} {cause}")
        result = result._replace(internal_error=f"{cause}\n{stack_log}")
    return WorkerResult(result, None, output)


def _create_job_files(directory: Path, job: Job) -> None:
    """Create the pickled `job`, a scratch directory, the logs and the call file in `directory`."""
    (directory / protocol.JOB_FILE).write_bytes(pickle.dumps(job))
    # The attempt runs in an empty directory, as on a platform.
    (directory / protocol.SCRATCH_DIRECTORY).mkdir()
    for name in (protocol.STACK_LOG_FILE, protocol.OUTPUT_FILE, protocol.CALL_FILE):
        (directory / name).touch()
    os.truncate(directory / protocol.CALL_FILE, protocol.CALL_FILE_BYTES)


def _start_worker(directory: Path) -> subprocess.Popen[bytes]:
    """Start a worker in `directory`, in a new process group."""
    # The write guard allows temporary files only in the scratch directory.
    variables = {
        **os.environ,
        **ATTEMPT_VARIABLES,
        "TMPDIR": str(directory / protocol.SCRATCH_DIRECTORY),
    }
    # `_WORKER_SCRIPT` expects the working directory to be the first entry of sys.path.
    variables.pop("PYTHONSAFEPATH", None)
    return subprocess.Popen(
        [sys.executable, "-c", _WORKER_SCRIPT, str(PROJECT_ROOT)],
        cwd=directory,
        env=variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=None if is_debug_enabled() else subprocess.DEVNULL,
        start_new_session=True,
    )


def _wait_for_worker(
    worker: subprocess.Popen[bytes],
    job: Job,
    register: CallRegister,
    directory: Path,
    on_verdict: VerdictCallback,
) -> Finding | None:
    """Wait until `worker` exits and return None, or until it exceeds a limit and return a finding.

    The CPU and memory limits apply to the call that `register` shows, and the wall timeout of `job`
    to the whole wait. `on_verdict` is called once if the first result appears in `directory` during
    the wait. The worker is not killed here.
    """
    deadline = time.monotonic() + job.wall_timeout_seconds
    timed_call_id, start_cpu_seconds = 0, 0.0
    while time.monotonic() < deadline:
        for _ in range(EXIT_POLLS_PER_LIMIT_CHECK):
            if worker.poll() is not None:
                return None
            time.sleep(EXIT_POLL_SECONDS)
        if on_verdict and (verdict := _read_result(directory, protocol.VERDICT_FILE)):
            on_verdict(verdict)
            on_verdict = None
        call_id = register.call_id
        cpu_seconds, memory_bytes = _measure_usage(worker)
        if call_id != timed_call_id:
            timed_call_id, start_cpu_seconds = call_id, cpu_seconds
        # The measurements apply to the call only if it is still running.
        if not call_id or call_id != register.call_id:
            continue
        if cpu_seconds - start_cpu_seconds > job.cpu_timeout_seconds:
            title = f"timeout after {job.cpu_timeout_seconds:g} seconds of CPU time on one input"
            return Finding(title, explanation=("Check for a loop that does not terminate.",))
        if memory_bytes > MAX_MEMORY_BYTES:
            return Finding(f"memory limit of {MAX_MEMORY_BYTES / 2**30:g} GB exceeded")
    title = f"timeout after {job.wall_timeout_seconds:g} seconds of elapsed time"
    return Finding(title, explanation=("Check for code that sleeps or waits.",))


def _measure_usage(worker: subprocess.Popen[bytes]) -> tuple[float, int]:
    """Return the CPU seconds and resident bytes of `worker` and its descendants."""
    with contextlib.suppress(psutil.Error):
        processes = _list_process_tree(worker)
        # The first two times are those in user mode and in system mode.
        cpu_seconds = sum(sum(process.cpu_times()[:2]) for process in processes)
        return cpu_seconds, sum(process.memory_info().rss for process in processes)
    return 0.0, 0


def _list_process_tree(worker: subprocess.Popen[bytes]) -> list[psutil.Process]:
    """Return `worker` and its descendants. On Windows, a venv runs Python as a child process."""
    process = psutil.Process(worker.pid)
    return [process, *process.children(recursive=True)]


def _kill_worker(worker: subprocess.Popen[bytes]) -> None:
    """Kill `worker` and its descendants, and wait for it to exit."""
    with contextlib.suppress(psutil.Error, ProcessLookupError, PermissionError):
        if sys.platform != "win32":
            os.killpg(worker.pid, signal.SIGKILL)
        elif worker.poll() is None:
            for process in _list_process_tree(worker):
                process.kill()
    worker.wait()


def _read_result(directory: Path, *file_names: str) -> Any:
    """Return the result in the first of `file_names` that exists in `directory`, or else None.

    If that result is an `InputError`, raise it.
    """
    paths = filter(Path.exists, map(directory.joinpath, file_names))
    result = next((pickle.loads(path.read_bytes()) for path in paths), None)
    if isinstance(result, InputError):
        raise result
    return result
