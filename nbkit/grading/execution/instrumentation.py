"""Run an attempt while recording the values that its expressions compute."""

import __future__

import ast
import math
import operator
import types
import warnings
from dataclasses import dataclass, field
from typing import Any

from nbkit.cases.model import Case
from nbkit.grading.execution.loader import CompiledModule
from nbkit.grading.execution.options import SOLUTION_ONLY, Environment, RunOptions, StepConventions
from nbkit.grading.execution.results import RunResult, TraceLimitExceeded, snapshot_value
from nbkit.grading.execution.runner import ProgramRunner
from nbkit.grading.report import ATTEMPT_FILENAME, NO_STEPS, Step
from nbkit.grading.source.parsed_module import (
    Node,
    ParsedModule,
    get_called_name,
    get_value_expression,
    walk_nodes,
)
from solution import Row

# The event limit of a run. An attempt that refits for every test row needs about 100 per value.
MAX_EVENTS_PER_INPUT_VALUE = 300
MIN_EVENT_LIMIT = 30_000
# With `capture_values`, reading a variable is an event too, so the limit is this much higher.
CAPTURE_LIMIT_FACTOR = 4
# Recording this many array elements takes as long as one event.
FLOATS_PER_EVENT = 16
MAX_VALUES_PER_NODE = 300
MAX_MATRIX_SNAPSHOTS = 6
# The absolute and relative change of a test row that reveals which values depend on it.
ROW_PERTURBATION = 0.001

# Messages and assertions are not part of the calculation, and the others cannot contain a call.
_LEAF_TYPES = (ast.JoinedStr, ast.Assert, ast.Raise, ast.pattern, ast.arg, ast.Constant, ast.Name)
# These compute no new floats. `empty` and `empty_like` return uninitialized memory.
_NON_ARITHMETIC_FUNCTIONS = {
    *("range", "len", "zip", "enumerate", "set", "sorted", "items", "index", "unique"),
    *("empty", "empty_like"),
}
_RECORDER_NAME = "_nbkit_record"
# The order of insertions at one offset.
_CLOSING, _FOLLOWING, _OPENING = range(3)


@dataclass
class ValueTrace:
    """The values that one run computed."""

    module: ParsedModule
    # The instrumented nodes of `module`.
    nodes: list[Node]
    # Every computed float, in order, and the index in `nodes` of the node that computed it.
    numbers: list[float] = field(default_factory=list)
    node_indices: list[int] = field(default_factory=list)
    # With `capture_values`: snapshots of each node's first values, in order of first evaluation.
    values: dict[Node, list[Any]] = field(default_factory=dict)
    event_count: int = 0
    run: RunResult = field(init=False)


class InstrumentedRunner:
    """A runner that records every computed float and, with `capture_values`, every value."""

    def __init__(
        self,
        source: str,
        is_patched: bool,
        conventions: StepConventions,
        environment: Environment,
        capture_values: bool = False,
    ) -> None:
        self.module, self._capture_values = ParsedModule(source), capture_values
        self._nodes: list[Node] = []
        # A patch such as 2[i] causes a SyntaxWarning, and then fails when it runs.
        with warnings.catch_warnings(action="ignore"):
            statements = [self._compile_statement(statement) for statement in self.module.tree.body]
        self._is_arithmetic = list(map(_is_arithmetic, self._nodes)) if capture_values else []
        self._trace, self._event_limit = ValueTrace(self.module, self._nodes), MIN_EVENT_LIMIT
        recorder = self._record_event_with_value if capture_values else self._record_event
        compiled = CompiledModule(
            source, is_patched, self.module.tree, statements, {_RECORDER_NAME: recorder}
        )
        self.runner, self._needs_reload = ProgramRunner(compiled, conventions, environment), False

    @staticmethod
    def from_runner(runner: ProgramRunner, capture_values: bool = False) -> InstrumentedRunner:
        """Return an instrumented runner of the same program as `runner`."""
        return InstrumentedRunner(
            runner.compiled.source,
            runner.compiled.is_patched,
            runner.conventions,
            runner.environment,
            capture_values,
        )

    def run(self, case: Case, options: RunOptions = SOLUTION_ONLY) -> ValueTrace:
        """Run `case` in a newly loaded module, and return the recorded values and the run's result.

        If `options.setup_case` is set, that case runs first and its values are discarded. A run
        that evaluates too many expressions is stopped, and its result has an `INFINITE_LOOP`
        exception.
        """
        value_count = (len(case.x_train) + len(case.x_test)) * len(case.x_train[0])
        event_limit = max(MIN_EVENT_LIMIT, MAX_EVENTS_PER_INPUT_VALUE * value_count)
        self._event_limit = event_limit * (CAPTURE_LIMIT_FACTOR if self._capture_values else 1)
        if self._needs_reload:
            self.runner.reload()
        self._needs_reload, load_trace = True, self._pop_trace()
        if options.setup_case:
            self.runner.run(
                options.setup_case, options._replace(setup_case=None, density_row_count=0)
            )
        # The values of module-level constants belong to every run.
        self._trace = ValueTrace(self.module, self._nodes, values=load_trace.values)
        self._trace.run = self.runner.run(case, options._replace(setup_case=None))
        self._trace.event_count += load_trace.event_count
        # This object is in a reference cycle and is freed late, so it must not keep the trace.
        return self._pop_trace()

    def _pop_trace(self) -> ValueTrace:
        """Return the current trace and start an empty one."""
        trace, self._trace = self._trace, ValueTrace(self.module, self._nodes)
        return trace

    def _record_event(self, node_index: int, value: Any) -> Any:
        """Record that the node at `node_index` evaluated to `value`, and return `value`.

        The floats in `value` are appended to the current trace. Raise `TraceLimitExceeded` if the
        run has exceeded its limit on evaluations.
        """
        trace = self._trace
        trace.event_count += 1
        if trace.event_count > self._event_limit:
            raise TraceLimitExceeded("the run does not terminate")
        if isinstance(value, float):
            trace.numbers.append(value)
            trace.node_indices.append(node_index)
        elif (
            type(value).__name__ == "ndarray" and value.size > self._event_limit * FLOATS_PER_EVENT
        ):
            # A candidate patch can allocate a huge array, which would take gigabytes to record.
            raise TraceLimitExceeded("an array is too large to trace")
        elif floats := _extract_array_floats(value):
            trace.numbers += floats
            trace.node_indices += [node_index] * len(floats)
            trace.event_count += len(floats) // FLOATS_PER_EVENT
        return value

    def _record_event_with_value(self, node_index: int, value: Any) -> Any:
        """Do what `_record_event` does, and also store a copy of `value` for its node.

        At most `MAX_VALUES_PER_NODE` copies are stored. The floats in `value` are appended to the
        trace only if the node is arithmetic.
        """
        snapshots = self._trace.values.setdefault(self._nodes[node_index], [])
        if len(snapshots) < MAX_VALUES_PER_NODE:
            snapshots.append(
                value if type(value) in (float, int) else _build_snapshot(value, snapshots)
            )
        self._record_event(node_index, value if self._is_arithmetic[node_index] else None)
        return value

    def _compile_statement(self, statement: ast.stmt) -> types.CodeType:
        """Compile the top-level `statement` with recorder calls around its expressions.

        Line numbers are preserved, and the recorded nodes are appended to `_nodes`.
        """
        module = self.module
        decorators = getattr(statement, "decorator_list", [])
        start = (
            module.get_offset(decorators[0].lineno) if decorators else module.get_start(statement)
        )
        fragments = ["\n" * (module.get_line_number(start) - 1)]
        for offset, _, _, text in sorted(self._build_insertions(statement)):
            fragments += [module.source[start:offset], text]
            start = offset
        fragments.append(module.source[start : module.get_end(statement)])
        # Annotations stay unevaluated, so that their values do not enter the trace.
        flags = __future__.annotations.compiler_flag
        code: types.CodeType = compile(
            "".join(fragments), ATTEMPT_FILENAME, "exec", flags, dont_inherit=True
        )
        return code

    def _build_insertions(self, statement: ast.stmt) -> list[tuple[int, int, int, str]]:
        """Return the text insertions that wrap the expressions of `statement` in recorder calls.

        Each is a tuple (offset, order, nesting, text). In sorted order, the call of an outer node
        encloses those of its inner nodes. The wrapped nodes are appended to `_nodes`.
        """
        module, insertions = self.module, []
        for node in _select_instrumented_nodes(statement, self._capture_values):
            index, start, end = len(self._nodes), module.get_start(node), module.get_end(node)
            self._nodes.append(node)
            opening, closing = f"{_RECORDER_NAME}({index}, ", ")"
            if isinstance(node, ast.AugAssign):
                insertions.append(
                    (end, _FOLLOWING, 0, f"; {opening}{module.get_text(node.target)})")
                )
                continue
            # Parentheses are slow to parse, so they are added only where needed, as in `return-x`.
            if module.source[start - 1].isalnum() or not _is_arithmetic(node):
                opening, closing = f"({opening}(", ")))"
            insertions += [(start, _OPENING, index, opening), (end, _CLOSING, -index, closing)]
        return insertions


def _select_instrumented_nodes(statement: ast.stmt, capture_values: bool) -> list[Node]:
    """Return the nodes in `statement` whose values are recorded, each before its descendants.

    These are the arithmetic nodes and the conditions of `while` loops. With `capture_values`, they
    also include variable reads and the value of each statement. Calls of `print`, assertions,
    `raise` statements and f-strings are skipped.
    """
    nodes = list(walk_nodes([statement], _is_opaque))
    # The condition of a `while` is always an event, so that no loop escapes the event limit.
    statement_type = ast.stmt if capture_values else ast.While
    required = {get_value_expression(node) for node in nodes if isinstance(node, statement_type)}
    callees = {node.func for node in nodes if isinstance(node, ast.Call)}
    return [
        node
        for node in nodes
        if isinstance(node, Node)
        if node in required or _is_arithmetic(node) or (capture_values and _is_capturable(node))
        if node not in callees
        and not isinstance(node, ast.Starred)
        and get_called_name(node) != "print"
    ]


def _is_opaque(node: ast.AST) -> bool:
    """Return whether nothing inside `node` is recorded, as for a leaf or a call of `print`."""
    return isinstance(node, _LEAF_TYPES) or (
        isinstance(node, ast.Call) and get_called_name(node) == "print"
    )


def _is_arithmetic(node: ast.AST) -> bool:
    """Return whether `node` is a binary operation, augmented assignment or call that may compute.

    Calls that produce no new floats, such as `len` and `range`, do not count.
    """
    is_computing_call = (
        isinstance(node, ast.Call) and get_called_name(node) not in _NON_ARITHMETIC_FUNCTIONS
    )
    return is_computing_call or isinstance(node, (ast.BinOp, ast.AugAssign))


def _is_capturable(node: ast.AST) -> bool:
    """Return whether `node` is recorded when all values are captured, not only computed floats.

    Such nodes are reads of a variable, attribute or subscript, unary operations, list
    comprehensions and calls.
    """
    is_read = isinstance(node, ast.Name | ast.Attribute | ast.Subscript) and isinstance(
        node.ctx, ast.Load
    )
    return is_read or isinstance(node, (ast.UnaryOp, ast.ListComp, ast.Call))


def _extract_array_floats(value: Any) -> list[float]:
    """Return the floats in `value` if it is a float array or a flat list, else an empty list."""
    if type(value) is list:
        is_flat = bool(value) and isinstance(value[0], float)
        return [item for item in value if isinstance(item, float)] if is_flat else []
    is_array = type(value).__module__ == "numpy" and getattr(value, "dtype", None) in ("f8", "f4")
    return value.ravel().tolist() if is_array else []


def _build_snapshot(value: Any, snapshots: list[Any]) -> Any:
    """Return a plain-data copy of `value`, to be appended to a node's earlier `snapshots`.

    If there are already `MAX_MATRIX_SNAPSHOTS` and the last is a matrix, return that matrix
    instead. An expression such as `x_train[i]` reads a whole matrix many times, and copying is
    slow.
    """
    last = snapshots[-1] if len(snapshots) >= MAX_MATRIX_SNAPSHOTS else None
    is_matrix = isinstance(last, list) and last and isinstance(last[0], list)
    return last if is_matrix else snapshot_value(value)


def find_class_scores(
    tracer: InstrumentedRunner, case: Case, x: Row, stubbed_steps: frozenset[Step] = NO_STEPS
) -> dict[Node, Row]:
    """Return the expressions that may hold the class scores of the row `x`, with their values.

    The program runs on `x` and on a slightly different row, with the training data of `case` and
    with reference code for `stubbed_steps`. A node qualifies if it computes one float per class and
    each of them differs between the two runs. For an augmented assignment, each class's final total
    counts.

    The nodes are in order of first evaluation, so the prediction is based on the last one. `tracer`
    must capture values.
    """
    class_count = len(set(case.y_train))
    perturbed_x = [value * (1 + ROW_PERTURBATION) + ROW_PERTURBATION for value in x]
    options = RunOptions(stubbed_steps, density_row_count=0)
    trace, perturbed_trace = (
        tracer.run(case._replace(x_test=[row]), options) for row in (x, perturbed_x)
    )
    scores_by_node = {}
    for node, values in trace.values.items():
        scores, perturbed = collect_floats(values), collect_floats(perturbed_trace.values.get(node))
        if isinstance(node, ast.AugAssign) and scores and len(scores) % class_count == 0:
            # A running total is a class's score after the last feature is added.
            stride = len(scores) // class_count
            scores, perturbed = scores[stride - 1 :: stride], perturbed[stride - 1 :: stride]
        # A running maximum has one number per class too, but its first one is a constant.
        depends_on_x = scores != x and all(map(operator.ne, scores, perturbed))
        if (
            len(scores) == len(perturbed) == class_count
            and depends_on_x
            and not all(map(math.isnan, scores))
        ):
            scores_by_node[node] = scores
    return scores_by_node


def collect_floats(value: Any) -> Row:
    """Return a flat list of the floats in `value`, which may be nested lists and dicts.

    Other items, such as integer labels, are ignored.
    """
    if isinstance(value, list | dict):
        items = value.values() if isinstance(value, dict) else value
        return [number for item in items for number in collect_floats(item)]
    return [value] if isinstance(value, float) else []
