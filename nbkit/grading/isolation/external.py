"""Take the verdict from another Python interpreter and its own NumPy."""

__lazy_modules__ = [
    "nbkit.grading.checks.constraints",
    "nbkit.grading.checks.conventions",
    "nbkit.grading.checks.step_checks",
    "nbkit.grading.checks.suite_results",
    "nbkit.grading.execution.entry_points",
    "nbkit.grading.execution.loader",
    "nbkit.grading.execution.options",
    "nbkit.grading.execution.results",
    "nbkit.grading.feedback.messages",
    "nbkit.grading.feedback.verdict",
    "nbkit.grading.inputs.suite",
    "nbkit.grading.source.queries",
]

import ast
import json
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from nbkit.cases.model import Case
from nbkit.errors import InputError
from nbkit.grading.checks.constraints import collect_future_import_notes, find_violations
from nbkit.grading.checks.conventions import infer_static_conventions
from nbkit.grading.checks.step_checks import check_run
from nbkit.grading.checks.suite_results import count_passes_by_group, group_failures_by_step
from nbkit.grading.execution.entry_points import list_entry_candidates
from nbkit.grading.execution.loader import COMPILE_ERRORS, compile_source
from nbkit.grading.execution.options import StepConventions
from nbkit.grading.execution.results import ExceptionInfo, RunResult, capture_exception
from nbkit.grading.feedback.messages import describe_load_error, truncate_line
from nbkit.grading.feedback.verdict import describe_first_failure
from nbkit.grading.inputs.suite import build_suite
from nbkit.grading.isolation import supervisor
from nbkit.grading.report import (
    ATTEMPT_FILENAME,
    Finding,
    GradingRequest,
    Report,
    Step,
    StepStatus,
)
from nbkit.grading.source.queries import imports_numpy

DRIVER_PATH = Path(__file__).with_name("driver.py")


def grade_with_interpreter(request: GradingRequest, executable: str) -> Report:
    """Return the verdict on `request.source` when `executable` runs it with its own NumPy.

    Only the predictions are checked, not the steps, and there is no diagnosis.

    Raises:
        InputError: `executable` cannot run the tests, or the attempt is a one-step drill.
    """
    try:
        tree = compile_source(request.source).tree
    except COMPILE_ERRORS as error:
        return Report((describe_load_error(capture_exception(error), request.source),))
    conventions = infer_static_conventions(tree, request.source, request.drill_step)
    if conventions.excluded_steps:
        raise InputError(
            "--python needs all four steps, but this drill has only one. "
            "Run nbkit check without --python."
        )
    cases = [] if conventions.steps_without_code else build_suite(request.strict)
    (versions, *records), termination_reason = _run_driver(executable, request.source, tree, cases)
    versions_note = (
        f"Tested on Python {versions['python']} with NumPy {versions['numpy']}. "
        "Only the predictions were checked, not the steps."
    )
    report = _build_report(request.source, cases, records, termination_reason)
    return report._replace(
        step_statuses=dict.fromkeys(
            sorted(conventions.steps_without_code), StepStatus.UNIMPLEMENTED
        ),
        violations=find_violations(request.source, request.in_drill),
        notes=(versions_note, *collect_future_import_notes(tree), *report.notes),
    )


def _build_report(
    source: str, cases: list[Case], records: list[dict[str, Any]], termination_reason: str
) -> Report:
    """Return a report with at most one finding for the driver's `records` of `source` on `cases`.

    The first record is that of loading, and one follows for each case that finished. The finding is
    the first of: a failure to load, the early end of the process for `termination_reason`, and a
    case that fails. The report has pass counts only if every case finished.
    """
    if not records:
        return Report((Finding(termination_reason),))
    load_record, *call_records = records
    has_entry_point, description = load_record.get("output", (False, None))
    if not has_entry_point:
        return Report(
            (describe_load_error(_read_run(load_record).exceptions.get(Step.OUTPUT), source),)
        )
    if len(call_records) < len(cases):
        return Report((Finding(termination_reason, case=cases[len(call_records)]),))
    results = [
        check_run(case, _read_run(record), StepConventions())
        for case, record in zip(cases, call_records)
    ]
    failures, _ = group_failures_by_step(StepConventions(), results)
    return Report(
        findings=(describe_first_failure(failures),) if failures else (),
        pass_counts=count_passes_by_group(StepConventions(), results),
        notes=(f"Graded through {description}. A platform calls solution.",) if description else (),
    )


def _read_run(record: dict[str, Any]) -> RunResult:
    """Return the run that the driver's `record` describes, which has an output or an exception."""
    exceptions = {Step.OUTPUT: ExceptionInfo(*record["exception"])} if "exception" in record else {}
    return RunResult(output=record.get("output"), exceptions=exceptions)


def _run_driver(
    executable: str, source: str, tree: ast.Module, cases: list[Case]
) -> tuple[list[dict[str, Any]], str]:
    """Run `source`, parsed as `tree`, on `cases` with `executable`.

    Return the records of driver.py, and a sentence that says why the process ended.

    The process runs in an empty temporary directory. Raise `InputError` if `executable` is not
    found or cannot start the driver, for example because it lacks NumPy.
    """
    executable_path = shutil.which(os.path.expanduser(executable))
    if not executable_path:
        raise InputError(f"--python must name a Python executable, but {executable!r} is not one.")
    driver_request = {
        "source": source,
        "filename": ATTEMPT_FILENAME,
        "candidate_names": list_entry_candidates(tree),
        "uses_arrays": imports_numpy(tree),
        "inputs": [[case.x_train, case.y_train, case.x_test] for case in cases],
        "cpu_timeout_seconds": supervisor.CPU_TIMEOUT_SECONDS,
        "max_memory_bytes": supervisor.MAX_MEMORY_BYTES,
    }
    with tempfile.TemporaryDirectory(prefix="nbkit-", ignore_cleanup_errors=True) as name:
        directory = Path(name)
        (directory / "request.json").write_text(json.dumps(driver_request), encoding="ascii")
        (directory / "records.jsonl").touch()
        (directory / "scratch").mkdir()
        # A virtual environment's executable is a symbolic link, which must not be resolved.
        termination_reason = _run_process(Path(executable_path).absolute(), directory)
        # The last item is empty, or a record that was cut off.
        *lines, _ = (directory / "records.jsonl").read_bytes().split(b"\n")
        error_output = (directory / "stderr.txt").read_text(encoding="utf-8", errors="replace")
    if not lines:
        cause = truncate_line(error_output.strip().rpartition("\n")[2]) or "no error message"
        raise InputError(
            f"--python needs Python 3.9 or later with NumPy installed, "
            f"but {executable!r} could not start the tests ({cause})."
        )
    return list(map(json.loads, lines)), termination_reason


def _run_process(executable_path: Path, directory: Path) -> str:
    """Run driver.py with `executable_path`, and return a sentence that says why the process ended.

    `directory` has the request file, and receives the records and the standard error. The sentence
    describes a timeout or an early exit, so it applies only if records are missing. Raise
    `InputError` if the executable cannot be started.
    """
    # PYTHONPATH and PYTHONHOME would give it the libraries of the interpreter that runs nbkit.
    variables = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "PYTHONHOME")}
    with (directory / "stderr.txt").open("wb") as stderr_file:
        try:
            exit_code = subprocess.call(
                [executable_path, "-B", DRIVER_PATH, "../request.json", "../records.jsonl"],
                cwd=directory / "scratch",
                env=variables | supervisor.ATTEMPT_VARIABLES,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=stderr_file,
                timeout=supervisor.WALL_TIMEOUT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return f"The tests did not finish within {supervisor.WALL_TIMEOUT_SECONDS} seconds."
        except OSError as error:
            raise InputError(f"--python cannot run {executable_path}: {error.strerror}.") from error
    if -exit_code == getattr(signal, "SIGPROF", None):
        return f"It exceeded the limit of {supervisor.CPU_TIMEOUT_SECONDS} seconds of CPU time."
    return f"The process ended with exit code {exit_code} before the tests finished."
