"""Run each file in cases/ as a test. `--solution FILE` runs the basic and edge ones on FILE."""

import contextlib
from pathlib import Path

import pytest

from nbkit.cases.loader import load_bundled_cases, read_case_file
from nbkit.errors import InputError
from nbkit.grading.execution.loader import compile_source, execute_module
from nbkit.grading.execution.results import capture_exception
from nbkit.grading.oracle.reference import mask_ambiguous_rows
from nbkit.paths import PROJECT_ROOT
from nbkit.practice.source_file import decode_source, read_source_file
from solution import solution
from tests.support.oracle import compute_exact_labels, compute_margin

CASE_PATHS = sorted(
    path for path in (PROJECT_ROOT / "cases").rglob("*") if path.suffix.lower() == ".json"
)
MIN_BASIC_MARGIN = 0.3


def pytest_generate_tests(metafunc):
    """Parametrize `case_path` with the case files that apply to this run."""
    if "case_path" not in metafunc.fixturenames:
        return
    paths = CASE_PATHS
    if attempt_path := metafunc.config.getoption("solution"):
        extreme_paths = select_case_paths(lambda case: case.level == "extreme")
        paths = [path for path in paths if path not in extreme_paths]
        try:
            load_attempt(Path(attempt_path))
        except pytest.fail.Exception:
            paths = paths[:1]  # One failure is enough for a file that does not load.
    metafunc.parametrize("case_path", paths, ids=lambda path: path.stem)


def select_case_paths(predicate):
    """Return the paths of the cases that are valid and satisfy `predicate`."""
    paths = []
    for path in CASE_PATHS:
        with contextlib.suppress(InputError):
            if predicate(read_case_file(path)):
                paths.append(path)
    return paths


def fail_test(*lines):
    """Fail the current test with `lines` and no traceback."""
    raise pytest.fail.Exception("\n".join(lines), pytrace=False) from None


@contextlib.contextmanager
def report_exceptions(path, source=""):
    """Turn an exception into a short test failure that quotes its line of `source`."""
    try:
        yield
    except InputError as error:
        fail_test(str(error))
    except (Exception, SystemExit) as error:
        exception = capture_exception(error)
        location = str(path)
        if exception.line:
            source_line = source.split("\n")[exception.line - 1]
            location = f"{path}:{exception.line}: {source_line.strip()}"
        fail_test(location, f"{exception.type_name}: {exception.message}")


def load_attempt(path):
    """Return the `solution` function of the attempt at `path`, wrapped to fail the test briefly."""
    with report_exceptions(path):
        source = decode_source(read_source_file(path), path)
    with report_exceptions(path, source):
        namespace, errors = execute_module(compile_source(source), path, print)
        if errors:
            raise errors[0]
    if not callable(namespace.get("solution")):
        fail_test(f"{path} does not define solution(x_train, y_train, x_test).")

    def predict_labels(case):
        with report_exceptions(path, source):
            return list(namespace["solution"](case.x_train, case.y_train, case.x_test))

    return predict_labels


def check_attempt(attempt_path, case):
    """Fail unless the attempt predicts the expected label for each unambiguous row of `case`."""
    required_labels = mask_ambiguous_rows(case).expected
    actual_labels = load_attempt(attempt_path)(case)
    has_wrong_label = any(
        required is not None and actual != required
        for actual, required in zip(actual_labels, required_labels)
    )
    if has_wrong_label or len(actual_labels) != len(required_labels):
        fail_test(f"Expected {case.expected}, got {actual_labels}.", case.why)


def test_case(case_path, pytestconfig):
    with report_exceptions(case_path):
        case = read_case_file(case_path)
    inputs = (case.x_train, case.y_train, case.x_test)
    if case.expected is None:
        case = case._replace(expected=compute_exact_labels(*inputs))
    if attempt_path := pytestconfig.getoption("solution"):
        check_attempt(Path(attempt_path), case)
        return
    try:
        actual_labels = solution(*inputs)
    except ValueError as error:
        # Beyond the documented limits, a range error is as valid as the correct labels.
        if case_path.parent.name != "beyond_limits" or "float range" not in str(error):
            raise
    else:
        assert actual_labels == case.expected, case.why


@pytest.mark.parametrize(
    "path", select_case_paths(lambda case: case.expected is not None), ids=lambda path: path.stem
)
def test_expected_labels_match_exact_arithmetic(path):
    case = read_case_file(path)
    assert case.expected == compute_exact_labels(case.x_train, case.y_train, case.x_test)


def test_case_paths_include_bundled_cases():
    bundled_names = {case.name for case in load_bundled_cases(("basic",))}
    assert bundled_names
    assert bundled_names <= {path.stem for path in CASE_PATHS}


def test_basic_cases_have_clear_margins():
    # A case without `why` was saved by a user and may be a near tie.
    for case in filter(lambda case: case.why, load_bundled_cases(("basic",))):
        margins = [compute_margin(case.x_train, case.y_train, x)[0] for x in case.x_test]
        assert min(margins) > MIN_BASIC_MARGIN, case.name
