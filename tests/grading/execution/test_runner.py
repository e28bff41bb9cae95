"""Tests that a run raises, returns and prints what the attempt does outside the grader."""

import pytest

from nbkit.cases.model import Case
from nbkit.grading.execution.capture import MAX_OUTPUT_BYTES
from nbkit.grading.execution.instrumentation import InstrumentedRunner
from nbkit.grading.execution.loader import compile_source
from nbkit.grading.execution.options import RunOptions, StepConventions
from nbkit.grading.execution.runner import ProgramRunner
from nbkit.grading.report import Step
from nbkit.paths import PROJECT_ROOT

CASE = Case([[0.0], [1.0]], [0, 1], [[0.0]])
BODY_LINE = 3
UNPRINTABLE_CLASS = "class Unprintable: __str__ = __repr__ = lambda self: 1 / 0"


def build_source(body, setup=""):
    """Return an attempt with the one-line `setup` at module level and `body` in `solution`."""
    return (
        f"import io, sys, warnings\ndef solution(x, y, z):\n    {body}\n    return [0]\n{setup}\n"
    )


@pytest.fixture(params=["discarded", "captured", "instrumented"])
def run_source(request, environment):
    """Return a function that runs a source on CASE, in each of the grader's modes."""

    def run_case(source):
        if "numpy" in source:
            pytest.importorskip("numpy")
        if request.param == "instrumented":
            tracer = InstrumentedRunner(source, False, StepConventions(), environment, True)
            return tracer.run(CASE).run
        runner = ProgramRunner(compile_source(source), StepConventions(), environment)
        return runner.run(CASE, RunOptions(capture_output=request.param == "captured"))

    return run_case


@pytest.mark.parametrize(
    ("body", "setup", "type_name"),
    [
        ("print(x, axis=0)", "", "TypeError"),
        ("print(numpy.array(x), sep=1)", "import numpy", "TypeError"),
        ("print(x, file=5)", "", "AttributeError"),
        ("print(x, file=log)", "log = io.StringIO(); log.close()", "ValueError"),
        ("print(10**5000)", "", "ValueError"),
        ("print('\\ud800')", "", "UnicodeEncodeError"),
        ("sys.stdout.write(b'x')", "", "TypeError"),
        ("sys.stdout.getvalue()", "", "AttributeError"),
        ("print(x)", "sys.stdout.close()", "ValueError"),
        ("print(x)", "sys.stdout = 5", "AttributeError"),
        ("print(x, y)", "def print(value): pass", "TypeError"),
        ("numpy.log(0.0)", "import numpy; numpy.seterr(all='raise')", "FloatingPointError"),
        ("warnings.warn('x')", "warnings.simplefilter('error')", "UserWarning"),
        ("raise Unprintable", UNPRINTABLE_CLASS.replace(":", "(Exception):", 1), "Unprintable"),
    ],
)
def test_run_raises_as_python_does(run_source, body, setup, type_name):
    exception = run_source(build_source(body, setup)).exceptions[Step.OUTPUT]
    assert exception.type_name == type_name
    assert exception.line == BODY_LINE


@pytest.mark.parametrize("value", ["Unprintable()", "[numpy.array([Unprintable()])]"])
def test_print_formats_its_arguments(run_source, value):
    source = build_source(f"print({value})", f"{UNPRINTABLE_CLASS}\nimport numpy")
    assert run_source(source).exceptions[Step.OUTPUT].type_name == "ZeroDivisionError"


@pytest.mark.parametrize(
    "setup",
    [
        "sys.stdout.reconfigure(encoding='utf-8')",
        "sys.stdout = io.TextIOWrapper(sys.stdout.buffer)",
        "sys.stdout, sys.stderr = (io.TextIOWrapper(s.detach()) for s in (sys.stdout, sys.stderr))",
        "sys.stdout = None",
    ],
)
def test_run_accepts_valid_stream_configuration(run_source, setup):
    source = build_source("print(x, flush=True); return [is_loaded]", f"{setup}; is_loaded = 1")
    assert run_source(source).output == [1]


def test_print_writes_array_to_attempts_stream(run_source):
    body = "print(numpy.array(y)); return [sys.stdout.getvalue()]"
    source = build_source(body, "import numpy; sys.stdout = io.StringIO()")
    assert run_source(source).output == ["[0 1]\n"]


@pytest.mark.parametrize(
    ("keeps_output", "expected_output"), [(True, "[0 1]\nerror\n"), (False, "")]
)
def test_run_captures_output_on_request(environment, keeps_output, expected_output):
    pytest.importorskip("numpy")
    body = "print(numpy.array(y)); print('error', file=sys.stderr)"
    compiled = compile_source(build_source(body, "import numpy; print('loaded')"))
    runner = ProgramRunner(compiled, StepConventions(), environment)
    run = runner.run(CASE, RunOptions(capture_output=keeps_output))
    assert runner.load_output == "loaded\n"
    assert run.captured_output == expected_output


def test_run_truncates_long_output(environment):
    compiled = compile_source(build_source("print('#' * 10**6); print('#')"))
    runner = ProgramRunner(compiled, StepConventions(), environment)
    run = runner.run(CASE, RunOptions(capture_output=True))
    assert run.captured_output.count("#") == MAX_OUTPUT_BYTES


def test_verdict_fails_print_with_invalid_keyword(verdict):
    path = PROJECT_ROOT / "tests/data/attempts/defaults/print_keyword.py"
    pytest.importorskip("numpy")
    assert "TypeError" in verdict(path.read_text("utf-8")).findings[0].title


@pytest.mark.parametrize(
    ("source", "expected_lines"),
    [
        ("", ()),
        ("x = 1", ()),
        ("def solution(:\n", (1,)),
        ("raise SystemExit(0)", (1,)),
        (build_source("sys.exit(0)"), (BODY_LINE,)),
        (build_source("return solution(1, 2, 3)"), (BODY_LINE,)),
    ],
    ids=["empty", "no entry point", "syntax error", "exit on load", "exit in call", "recursion"],
)
def test_verdict_locates_failure_of_broken_attempt(verdict, source, expected_lines):
    assert verdict(source).findings[0].lines == expected_lines
