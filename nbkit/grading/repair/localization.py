"""Fault localization: rank statements by their distance from where a fault first shows."""

import ast

from nbkit.grading.execution.instrumentation import ValueTrace, collect_floats
from nbkit.grading.oracle.intermediates import CHECKPOINTS, IntermediateOracle
from nbkit.grading.repair.config import SEARCH_CONFIG
from nbkit.grading.repair.evaluation import Evaluation, Objective
from nbkit.grading.report import Step
from nbkit.grading.source.parsed_module import (
    Node,
    ParsedModule,
    get_called_name,
    get_identifier,
    get_target_name,
    iter_direct_expressions,
)
from nbkit.grading.source.skeleton import find_enclosing_step, is_starter_code

_NON_COMPUTING_STATEMENTS = (ast.Import, ast.ImportFrom, ast.ClassDef, ast.Assert, ast.Raise)
# The first few values of an expression are enough to identify its quantity.
_SAMPLED_VALUE_COUNT = 3


def compute_location_costs(evaluation: Evaluation, objective: Objective) -> dict[ast.stmt, float]:
    """Return each statement that may hold the fault, with the cost that its location adds.

    The lower the cost, the more suspicious the statement, and the earlier it is in the result.
    `evaluation` must have captured values.
    """
    module = evaluation.trace.module
    symptom_lines = _find_symptom_lines(evaluation, objective.oracle)
    dependencies = _find_direct_dependencies(module, symptom_lines)
    executed_functions = {module.find_function(node) for node in evaluation.trace.values}
    first_failed_step = evaluation.first_failed_step or Step.PREDICTION
    costs = {}
    for statement in module.find_all(ast.stmt):
        if _is_part_of_calculation(module, statement, executed_functions):
            distance_costs = [
                _compute_distance_cost(statement.lineno - line) for line in symptom_lines
            ]
            max_cost = (
                SEARCH_CONFIG.direct_dependency_cost
                if statement in dependencies
                else SEARCH_CONFIG.max_distance_cost
            )
            costs[statement] = min([max_cost, *distance_costs])
            is_in_other_step = find_enclosing_step(module, statement) not in (
                None,
                first_failed_step,
            )
            if objective.conventions.uses_skeleton and (
                is_in_other_step or is_starter_code(module, statement)
            ):
                costs[statement] += SEARCH_CONFIG.other_step_cost
    return dict(sorted(costs.items(), key=lambda item: (item[1], module.get_start(item[0]))))


def find_first_anomalous_node(evaluation: Evaluation, oracle: IntermediateOracle) -> Node | None:
    """Return the first expression whose value `oracle` rejects, or None if there is none.

    Functions that return only valid values are skipped, because a correct but unusual algorithm
    also has intermediate values that the oracle does not list.
    """
    module, values = evaluation.trace.module, evaluation.trace.values
    for node in evaluation.anomalous_nodes:
        returned_values = [
            values[statement.value]
            for statement in module.find_all(ast.Return)
            if statement.value in values
            and module.find_function(statement) is module.find_function(node)
        ]
        if (
            not (numbers := collect_floats(returned_values))
            or not oracle.match_valid_values(numbers).all()
        ):
            return node
    return None


def find_checkpoint_nodes(
    checkpoint: str, trace: ValueTrace, oracle: IntermediateOracle
) -> list[Node]:
    """Return the expressions in `trace` with the values of `checkpoint`, in execution order."""
    # An accumulator holds the quantity only after its last update.
    samples = {
        node: collect_floats(
            values[-1:] if isinstance(node, ast.AugAssign) else values[:_SAMPLED_VALUE_COUNT]
        )
        for node, values in trace.values.items()
    }
    return [
        node
        for node, sample in samples.items()
        if oracle.matches_quantity(sample, *CHECKPOINTS[checkpoint].quantities)
    ]


def _find_symptom_lines(evaluation: Evaluation, oracle: IntermediateOracle) -> list[int]:
    """Return the lines at which the failure of `evaluation` first shows.

    These are the lines of the first anomalous value and of the exception. Without either, they are
    the lines that compute the last passing checkpoint or, if every checkpoint passes, all traced
    lines from the first class score onward. The list is empty if none is found.
    """
    trace, lines = evaluation.trace, []
    if anomalous_node := find_first_anomalous_node(evaluation, oracle):
        lines.append(trace.module.get_statement(anomalous_node).lineno)
    if evaluation.exception and evaluation.exception.line:
        lines.append(evaluation.exception.line)
    for checkpoint in [] if lines else reversed(CHECKPOINTS):
        if checkpoint in evaluation.passed_checkpoints and (
            nodes := find_checkpoint_nodes(checkpoint, trace, oracle)
        ):
            if evaluation.first_failed_checkpoint is None:
                # Every score is correct, so the fault is in code that runs after the first score.
                nodes = list(trace.values)[list(trace.values).index(nodes[0]) :]
            return [node.lineno for node in nodes]
    return lines


def _find_direct_dependencies(module: ParsedModule, lines: list[int]) -> set[ast.stmt]:
    """Return the statements that assign a name used on `lines`, or call a function around them.

    The `for` statements that enclose those statements are included, since they supply their data.
    """
    statements = list(filter(None, map(module.find_statement, lines)))
    expressions = [node for statement in statements for node in iter_direct_expressions(statement)]
    used_names = set(map(get_identifier, expressions)) - {""}
    function_names = {
        function.name for function in map(module.find_function, statements) if function
    }
    dependencies = {
        statement
        for statement in module.find_all(ast.stmt)
        if get_target_name(statement) in used_names
        or function_names.intersection(map(get_called_name, iter_direct_expressions(statement)))
    }
    ancestors = {node for statement in dependencies for node in module.iter_ancestors(statement)}
    return dependencies | {node for node in ancestors if isinstance(node, ast.For)}


def _compute_distance_cost(line_offset: int) -> float:
    """Return the cost of a patch `line_offset` lines below the symptom, or above it if negative."""
    return max(
        line_offset * SEARCH_CONFIG.cost_per_line_below,
        -line_offset * SEARCH_CONFIG.cost_per_line_above,
    )


def _is_part_of_calculation(
    module: ParsedModule, statement: ast.stmt, executed_functions: set[ast.FunctionDef | None]
) -> bool:
    """Return whether `statement` may be patched as a part of the calculation.

    It must be in one of `executed_functions`, or be an assignment outside any function. Imports,
    assertions, docstrings, print calls and code under the main guard are excluded.
    """
    match statement:
        case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))):
            return False
    if statement in module.example_nodes or isinstance(statement, _NON_COMPUTING_STATEMENTS):
        return False
    function = (
        statement if isinstance(statement, ast.FunctionDef) else module.find_function(statement)
    )
    return (
        function in executed_functions
        if function
        else isinstance(statement, ast.Assign | ast.AnnAssign)
    )
