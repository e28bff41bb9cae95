"""Verify the evidence of a report by running the attempt again, as a learner with `print` could.

This module shares no code with the grader's runner or instrumentation.
"""

import ast
import contextlib
import inspect
import io
import json
import math
import statistics
import traceback
import warnings
from typing import NamedTuple

import pytest

from nbkit.grading.report import Evidence, StepStatus

np = pytest.importorskip("numpy")

FILENAME = "learner.py"
OBSERVER_NAME = "_observe"


class ObservedRun(NamedTuple):
    """What an attempt did. `exception` and each of `warnings` is a line number and a text."""

    output: object
    exception: tuple[int | None, str] | None
    observed_values: list
    printed_text: str
    warnings: list[tuple[int, str]]


def verify_report(source, report):
    """Assert that every value, exception and output in `report` occurs when `source` runs."""
    for finding in report.findings[1:]:
        assert finding.case is None
        assert finding.evidence == Evidence()
    # A plain run cannot reproduce the stubs that replace unimplemented steps.
    if not report.findings or StepStatus.UNIMPLEMENTED in report.step_statuses.values():
        return
    finding = report.findings[0]
    evidence = finding.evidence
    cases = [case for case in (evidence.setup_case, finding.case) if case]
    if evidence.mismatch:
        _verify_mismatch(evidence.mismatch, source, cases, finding.lines)
    if evidence.correct_quantities or evidence.missing_quantity:
        _verify_quantities(evidence, source, cases)
    if evidence != Evidence():
        _verify_outcome(evidence, _run_attempt(source, cases), finding.case)


def _verify_outcome(evidence, run, case):
    """Assert that `run` has the exception, predictions, warning and output of `evidence`."""
    if evidence.exception:
        assert run.exception is not None
        line, text = run.exception
        assert line == evidence.exception.line
        assert text.startswith(evidence.exception.message.removesuffix(" ..."))
    if evidence.predictions:
        actual, expected = evidence.predictions
        assert run.exception is None
        # The grader shows an object that is not data as "<type name>".
        assert "<" in repr(actual) or _is_close(run.output, actual)
        assert expected == case.expected
    if evidence.warning:
        message = evidence.warning.message.removesuffix(" ...")
        texts = [text for line, text in run.warnings if line == evidence.warning.line]
        assert any(text.startswith(message) for text in texts)
    for printed_line in evidence.printed_lines:
        assert printed_line.removesuffix(" ...") in run.printed_text


def _verify_mismatch(mismatch, source, cases, reported_lines):
    """Assert that the expression of `mismatch` takes its actual value in the stated evaluation."""
    instrument = _instrument_assignment if mismatch.is_assignment_target else _instrument_expression
    index = mismatch.evaluation_index
    observed = [
        _run_attempt(tree, cases).observed_values[index : index + 1]
        for tree in instrument(source, mismatch.expression, reported_lines)
    ]
    assert any(_is_close(values, [mismatch.actual]) for values in observed), (mismatch, observed)
    if mismatch.expected is None:
        assert 0.0 in _collect_numbers(mismatch.actual)
    else:
        assert not _is_close(mismatch.expected, mismatch.actual)


def _verify_quantities(evidence, source, cases):
    """Assert that `source` computes the correct quantities of `evidence`, not the missing one."""
    run = _run_attempt(_instrument_all_expressions(source), cases)
    numbers = _collect_numbers(run.observed_values)
    expected_forms = _compute_expected_quantities(cases[-1])

    def is_computed(values, tolerance):
        return all(
            pytest.approx(value, rel=tolerance, abs=tolerance) in numbers for value in values
        )

    for name in evidence.correct_quantities:
        assert any(is_computed(values, 2e-3) for values in expected_forms[name]), name
    if evidence.missing_quantity:
        name, values = evidence.missing_quantity
        values = _collect_numbers(values)
        assert values == pytest.approx(expected_forms[name][0], rel=2e-2, abs=2e-3)
        assert not is_computed(values, 1e-6)


def _compute_expected_quantities(case):
    """Return {quantity name: the forms in which code may hold it}, the standard form first."""
    groups = [
        [row for row, y in zip(case.x_train, case.y_train) if y == label]
        for label in sorted(set(case.y_train))
    ]
    priors = [len(rows) / len(case.x_train) for rows in groups]
    columns = [column for rows in groups for column in zip(*rows)]
    variances = list(map(statistics.pvariance, columns))
    scores = [
        math.log(prior) + sum(map(_compute_log_density, case.x_test[0], zip(*rows)))
        for prior, rows in zip(priors, groups)
    ]
    constant_term = len(case.x_test[0]) * math.log(2 * math.pi) / 2
    return {
        "means": [list(map(statistics.fmean, columns))],
        "variances": [variances, list(map(math.sqrt, variances))],
        "priors": [priors, list(map(math.log, priors))],
        "log scores": [
            scores,
            [-score for score in scores],
            [score + constant_term for score in scores],
            list(map(math.exp, scores)),
        ],
    }


def _compute_log_density(value, column):
    """Return the log density at `value` of the normal distribution fitted to `column`."""
    mean, variance = statistics.fmean(column), statistics.pvariance(column) + 1e-9
    return -math.log(2 * math.pi * variance) / 2 - (value - mean) ** 2 / (2 * variance)


class _ObserverInserter(ast.NodeTransformer):
    """Wraps each of `nodes` in a call of the observer."""

    def __init__(self, nodes):
        self.nodes = nodes

    def visit(self, node):
        self.generic_visit(node)
        if node not in self.nodes:
            return node
        return ast.copy_location(ast.Call(ast.Name(OBSERVER_NAME, ast.Load()), [node], []), node)


def _instrument_expression(source, expression, reported_lines):
    """Yield a tree that observes each occurrence of `expression` on the line or in a return."""
    expression_dump = ast.dump(ast.parse(f"({expression})", mode="eval").body)

    def find_occurrences(tree):
        statements = [node for node in ast.walk(tree) if isinstance(node, ast.Return)]
        statements += [_find_statement(tree, line) for line in reported_lines[:1]]
        nodes = [node for statement in statements for node in ast.walk(statement)]
        return [node for node in nodes if ast.dump(node) == expression_dump]

    for index in range(len(find_occurrences(ast.parse(source)))):
        tree = ast.parse(source)
        yield _ObserverInserter([find_occurrences(tree)[index]]).visit(tree)


def _instrument_assignment(source, expression, reported_lines):
    """Yield a tree that observes `expression` after the statement on the first reported line."""
    tree = ast.parse(source)
    statement = _find_statement(tree, reported_lines[0])
    observation = ast.parse(f"{OBSERVER_NAME}(({expression}))").body[0]
    for node in ast.walk(tree):
        for block in (getattr(node, "body", None), getattr(node, "orelse", None)):
            if isinstance(block, list) and statement in block:
                block.insert(block.index(statement) + 1, observation)
                yield tree
                return


def _instrument_all_expressions(source):
    """Return a tree of `source` that observes every value that is read or computed."""
    tree = ast.parse(source)
    node_types = (ast.BinOp, ast.UnaryOp, ast.Call, ast.Name, ast.Attribute, ast.Subscript)
    nodes = {
        node
        for node in ast.walk(tree)
        if isinstance(node, node_types)
        if not isinstance(getattr(node, "ctx", None), (ast.Store, ast.Del))
    }
    return _ObserverInserter(nodes).visit(tree)


def _find_statement(tree, line):
    """Return the innermost statement of `tree` that contains `line`."""
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]
    return [node for node in statements if node.lineno <= line <= node.end_lineno][-1]


def _run_attempt(code, cases):
    """Load `code`, a source or a tree, call it on each of `cases` and return what it did."""
    observed_values, output, exception = [], None, None

    def observe_value(value):
        observed_values.append(_convert_to_builtins(value))
        return value

    namespace = {"__name__": __name__, OBSERVER_NAME: observe_value}
    with (
        contextlib.redirect_stdout(io.StringIO()) as stdout,
        warnings.catch_warnings(record=True) as caught_warnings,
        np.errstate(all="warn", under="ignore"),
    ):
        warnings.simplefilter("always")
        try:
            tree = ast.parse(code) if isinstance(code, str) else ast.fix_missing_locations(code)
            _execute_module(tree, namespace)
            for case in cases:
                arguments = json.loads(json.dumps(case[:3]))
                output = _convert_to_builtins(_call_entry_point(namespace, *arguments))
        except SyntaxError as error:
            exception = error.lineno, f"{type(error).__name__}: {error.msg}"
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == FILENAME]
            exception = lines[-1] if lines else None, f"{type(error).__name__}: {error}"
    warning_texts = [(warning.lineno, str(warning.message)) for warning in caught_warnings]
    return ObservedRun(output, exception, observed_values, stdout.getvalue(), warning_texts)


def _execute_module(tree, namespace):
    """Execute `tree` in `namespace`, evaluating annotations at once, as the platform does."""
    compile(tree, FILENAME, "exec")
    for statement in tree.body:
        # This name stands for a package that the learner has and the test environment lacks.
        if "not_installed" not in ast.unparse(statement):
            exec(compile(ast.Module([statement], []), FILENAME, "exec"), namespace)
        if isinstance(statement, ast.FunctionDef):
            inspect.get_annotations(namespace[statement.name])


def _call_entry_point(namespace, x_train, y_train, x_test):
    """Return the predictions of `solution` or, without one, of the last class with `predict`."""
    if "solution" in namespace:
        return namespace["solution"](x_train, y_train, x_test)
    training_data = np.array(x_train, float), np.array(y_train)
    *_, model_class = (value for value in namespace.values() if hasattr(value, "predict"))
    model = model_class(*training_data if _has_required_parameters(model_class) else ())
    model.fit(*training_data if _has_required_parameters(model.fit) else ())
    return model.predict(np.array(x_test, float))


def _has_required_parameters(function):
    """Return whether `function` has a parameter without a default."""
    parameters = inspect.signature(function).parameters.values()
    return any(parameter.default is parameter.empty for parameter in parameters)


def _convert_to_builtins(value):
    """Return a copy of `value` with lists and Python scalars in place of sequences and arrays."""
    if isinstance(value, (np.ndarray, np.generic)):
        value = value.tolist()
    if isinstance(value, dict):
        return dict(map(_convert_to_builtins, value.items()))
    if isinstance(value, (list, tuple, range)):
        return list(map(_convert_to_builtins, value))
    return value


def _collect_numbers(value):
    """Return every number in the nested lists and dicts of `value`."""
    if isinstance(value, (list, dict)):
        items = value.values() if isinstance(value, dict) else value
        return [number for item in items for number in _collect_numbers(item)]
    return [value] if isinstance(value, (int, float)) else []


def _is_close(first, second):
    """Return whether two nested values are equal, to six digits and with NaN equal to NaN."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(_is_close(first[k], second[k]) for k in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(_is_close, first, second))
    if isinstance(first, float) and isinstance(second, float):
        return first == pytest.approx(second, rel=1e-6, abs=0, nan_ok=True)
    return first == second
