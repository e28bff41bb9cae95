"""Run an attempt on a list of inputs, in an interpreter that does not have nbkit.

Usage: python driver.py REQUEST_FILE RECORDS_FILE

Besides NumPy, this script uses only the standard library. It stays valid on Python 3.9.
It writes one JSON record per line: the versions, the result of loading the attempt, and then the
result of each call.
"""

from __future__ import annotations

import contextlib
import importlib
import json
import os
import platform
import runpy
import signal
import sys
import traceback
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

EXECUTION_DIRECTORY = Path(__file__).resolve().parents[1] / "execution"


def main() -> None:
    """Run the attempt in REQUEST_FILE, write the records to RECORDS_FILE, and exit the process.

    The attempt runs under a memory limit and the write guard. Each record is written at once, so
    that it survives a timeout.
    """
    # The attempt must not find nbkit's modules beside this script.
    sys.path[:] = [entry for entry in sys.path if Path(entry) != Path(__file__).resolve().parent]
    request = json.loads(Path(sys.argv[1]).read_bytes())
    versions = {
        "python": platform.python_version(),
        "numpy": importlib.import_module("numpy").__version__,
    }
    write_guard = runpy.run_path(str(EXECUTION_DIRECTORY / "write_guard.py"))
    adapters = runpy.run_path(str(EXECUTION_DIRECTORY / "adapters.py"))
    with contextlib.suppress(ImportError, ValueError, OSError):
        resource = importlib.import_module("resource")
        resource.setrlimit(resource.RLIMIT_DATA, (request["max_memory_bytes"],) * 2)
    sys.stderr = sys.stdout
    with open(sys.argv[2], "w", buffering=1, encoding="ascii") as records_file:
        print(json.dumps(versions), file=records_file)
        with write_guard["restrict_side_effects"](Path.cwd()):
            for record in run_attempt(request, adapters):
                print(record, file=records_file)
    # A normal exit would wait for any thread that the attempt started.
    os._exit(0)


def run_attempt(request: dict[str, Any], adapters: dict[str, Any]) -> Iterator[str]:
    """Yield one JSON record for loading the attempt, and then one for each of `request["inputs"]`.

    No input is run if loading fails or finds no entry point. `adapters` is the namespace of
    adapters.py.
    """
    module_name = adapters["ATTEMPT_MODULE_NAME"]
    module = sys.modules[module_name] = types.ModuleType(module_name)
    module.__file__ = str(Path.cwd() / "attempt.py")
    solution = None

    def load_attempt() -> tuple[bool, str | None]:
        """Execute the attempt, set `solution`, and return (has entry point, its description)."""
        nonlocal solution
        code = compile(request["source"], request["filename"], "exec", dont_inherit=True)
        exec(code, vars(module))
        solution, description = adapters["resolve_entry_point"](
            vars(module), request["candidate_names"], request["uses_arrays"]
        )
        return solution is not None, description

    yield record_call(request, load_attempt, [])
    for arguments in request["inputs"] if solution else []:
        yield record_call(request, solution, arguments)


def record_call(request: dict[str, Any], function: Any, arguments: list[Any]) -> str:
    """Call `function(*arguments)` and return a JSON object that describes the outcome.

    The object is {"output": value} or {"exception": [type name, message, line]}. Except on Windows,
    the process is terminated if the call exceeds the CPU timeout in `request`.
    """
    if sys.platform != "win32":
        # The signal has no handler, so it terminates the process even inside C code.
        signal.setitimer(signal.ITIMER_PROF, request["cpu_timeout_seconds"])
    try:
        return json.dumps({"output": function(*arguments)}, default=convert_to_json)
    except BaseException as error:  # This includes SystemExit.
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == request["filename"]]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        message = error.msg if isinstance(error, SyntaxError) else str(error)
        return json.dumps({"exception": [type(error).__name__, message, line]})


def convert_to_json(value: Any) -> Any:
    """Return a NumPy value or a range as built-in data, and any other `value` as "<type name>"."""
    if isinstance(value, range):
        return list(value)
    return value.tolist() if hasattr(value, "tolist") else f"<{type(value).__name__}>"


if __name__ == "__main__":
    main()
