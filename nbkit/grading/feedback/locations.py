"""Find the lines to report for a fault. Where the runs do not identify a line, report none."""

import ast

from nbkit.cases.model import Case
from nbkit.grading.checks.program import ProgramUnderTest
from nbkit.grading.execution.instrumentation import ValueTrace, collect_floats
from nbkit.grading.mistakes import (
    LABEL_AS_INDEX,
    ONE_PASS_VARIANCE,
    PRODUCT_UNDERFLOWS,
    ROUNDED_ZERO_VARIANCE,
    ZERO_VARIANCE,
    Mistake,
)
from nbkit.grading.oracle.intermediates import IntermediateOracle
from nbkit.grading.repair.density_taint import find_density_nodes
from nbkit.grading.repair.evaluation import Objective, evaluate_program
from nbkit.grading.repair.localization import find_checkpoint_nodes, find_first_anomalous_node
from nbkit.grading.repair.operators.labels import encode_labels_as_indices
from nbkit.grading.repair.patches import Fault
from nbkit.grading.repair.program_cache import ProgramCache
from nbkit.grading.report import Step
from nbkit.grading.source.parsed_module import (
    Node,
    ParsedModule,
    get_called_name,
    get_identifier,
    get_target_name,
    iter_direct_expressions,
)
from nbkit.grading.source.skeleton import find_enclosing_step

_COMPUTATION_TYPES = (ast.Call, ast.BinOp, ast.AugAssign)
# Without a patch, these are reported at the line that computes the variances.
_VARIANCE_MISTAKES = (ZERO_VARIANCE, ROUNDED_ZERO_VARIANCE, ONE_PASS_VARIANCE)


def locate_fault(fault: Fault, programs: ProgramCache) -> tuple[int, ...]:
    """Return the sorted line numbers to report for `fault` in the learner's original file.

    An underflow on outliers is located at the expression that becomes 0, and a label mistake
    without a local patch at the first line that treats labels as indices. Any other patched fault
    has the lines of the patches made by its first repair operator, or of all its patches if it is
    an edge-case mistake. A fault without a patch has one line, or none if the line is uncertain.
    """
    diagnosed, revision = fault.diagnosed, fault.revision
    if diagnosed and diagnosed.mistake.needs_outliers and diagnosed.trigger:
        trace = programs.get_program(revision.source).trace_values(diagnosed.trigger)
        if node := find_underflow_node(trace, diagnosed.mistake):
            return (revision.get_original_line(get_operation_line(node)),)
    # The encoding patch is at the function's boundary, and an empty class fails on a correct line.
    has_local_patch = any(patch.operator is not encode_labels_as_indices for patch in fault.patches)
    if diagnosed and diagnosed.mistake is LABEL_AS_INDEX and not has_local_patch:
        lines = _find_label_assumptions(programs, revision.source)
        if lines or fault.patches:
            return tuple(map(revision.get_original_line, lines[:1]))
    if fault.patches:
        is_edge_case = diagnosed and diagnosed.mistake.is_input_dependent
        repeats = [
            patch
            for patch in fault.patches
            if is_edge_case or patch.operator is fault.patches[0].operator
        ]
        return tuple(sorted({line for patch in repeats for line in patch.reported_lines}))
    line = _locate_unrepaired_fault(fault, programs)
    return (revision.get_original_line(line),) if line else ()


def find_underflow_node(trace: ValueTrace, mistake: Mistake) -> Node | None:
    """Return the first call or arithmetic node in `trace` that computes a density of 0, or None.

    If `mistake` is `PRODUCT_UNDERFLOWS`, a node that multiplies the densities of the features is
    preferred.
    """
    density_nodes = find_density_nodes(trace.module)
    nodes: list[Node] = [
        node
        for node, values in trace.values.items()
        if isinstance(node, _COMPUTATION_TYPES)
        if node in density_nodes and 0.0 in collect_floats(values)
    ]
    products = [
        node
        for node in nodes
        if mistake is PRODUCT_UNDERFLOWS and _is_feature_product(node, trace.module)
    ]
    return next(iter(products + nodes), None)


def get_operation_line(node: Node) -> int:
    """Return the line on which the called name ends if `node` is a call, or else its first line.

    The two differ for a method chain that spans several lines.
    """
    return (node.func.end_lineno if isinstance(node, ast.Call) else None) or node.lineno


def find_anomalous_line(program: ProgramUnderTest, case: Case, step: Step | None) -> int | None:
    """Return the first line of `program` with a value that no correct calculation on `case` has.

    `step` is the failing step, or None if it is unknown; reference stubs replace the failing steps
    before it. Return None if there is no such line, if the line is in another step, or if it reads
    a variable that could hold the fault instead. Also return None if `program` rescales the
    features or computes the correct scores.
    """
    step_checks = program.check_case(case).step_checks
    # Stubs keep the wrong values of earlier steps out of `step`.
    stubbed_steps = frozenset(
        other for other, mismatch in step_checks.items() if mismatch and step and other < step
    )
    objective = Objective(program.conventions, program.tree, case)
    evaluation = evaluate_program(program.value_tracer, objective, stubbed_steps)
    node, module = find_first_anomalous_node(evaluation, objective.oracle), evaluation.trace.module
    # With correct scores, an anomalous value belongs to a valid method that the oracle lacks.
    if not node or evaluation.rescales_features or "score" in evaluation.passed_checkpoints:
        return None
    verified_statements = {
        module.get_statement(producer)
        for checkpoint in evaluation.passed_checkpoints & {"mean", "variance", "prior"}
        for producer in find_checkpoint_nodes(checkpoint, evaluation.trace, objective.oracle)[:1]
    }
    is_in_step = not step or find_enclosing_step(module, node) in (None, step)
    is_certain = is_in_step and not _has_unverified_input(module, node, verified_statements)
    return node.lineno if is_certain else None


def _has_unverified_input(
    module: ParsedModule, node: Node, verified_statements: set[ast.stmt]
) -> bool:
    """Return whether the statement of `node` reads a variable whose value could be wrong.

    A variable could be wrong if another statement of the same function assigns it, unless that
    statement is in `verified_statements`. The parameters of a helper function could be wrong too,
    but not those of `solution` or of a step. The statement's own target is ignored.
    """
    statement, function = module.get_statement(node), module.find_function(node)
    unverified_names = {
        get_target_name(other)
        for other in ast.walk(function or module.tree)
        if isinstance(other, ast.stmt) and other not in {statement, *verified_statements}
    }
    if function and function.name != "solution" and not find_enclosing_step(module, node):
        unverified_names.update(module.get_parameter_names(node))
    read_names = set(map(get_identifier, iter_direct_expressions(statement))) - {"", "self"}
    return not read_names.isdisjoint(unverified_names - {get_target_name(statement)})


def _find_label_assumptions(programs: ProgramCache, source: str) -> list[int]:
    """Return the sorted lines of `source` that treat the training labels as class indices.

    These lines take the maximum or the `bincount` of the labels, use them as a subscript, or
    compare them with a literal or with the variable of a loop over a `range`.
    """
    case, _ = programs.get_localization_cases(source)
    trace = programs.get_program(source).trace_values(case)
    range_variables = {
        get_identifier(loop.target)
        for loop in trace.module.parents
        if isinstance(loop, ast.For | ast.comprehension) and get_called_name(loop.iter) == "range"
    }
    lines = set()
    for node in [node for node, values in trace.values.items() if values[0] == case.y_train]:
        # Look through `labels[i]` and `labels.max`.
        parent = trace.module.parents[node]
        operand = parent if getattr(parent, "value", None) is node else node
        match use := trace.module.parents[operand]:
            case ast.Compare(left, _, [right]):
                other = right if left is operand else left
                is_index = (
                    isinstance(other, ast.Constant | ast.BinOp)
                    or getattr(other, "id", None) in range_variables
                )
            case _:
                is_index = getattr(use, "slice", None) is operand or get_called_name(use) in (
                    "max",
                    "bincount",
                )
        if is_index:
            lines.add(node.lineno)
    return sorted(lines)


def _is_feature_product(node: Node, module: ParsedModule) -> bool:
    """Return whether `node` has the form `prod(d)`, `p *= d` or, assigned to `p`, `p * d`."""
    if isinstance(node, ast.BinOp):
        targets = getattr(module.get_statement(node), "targets", [])
        return ast.unparse(node.left) in map(ast.unparse, targets)
    return isinstance(node, ast.AugAssign) or get_called_name(node) == "prod"


def _locate_unrepaired_fault(fault: Fault, programs: ProgramCache) -> int | None:
    """Return the line in `fault.revision` of `fault`, which has no patch, or None if uncertain.

    In order of preference, this is the single line that a detector found, the line of the
    exception, the line of the variances if the diagnosed mistake concerns them, or the first line
    with an anomalous value. The last is not used if `fault` needs a particular input, or if its
    step has another diagnosed mistake.
    """
    diagnosed, source = fault.diagnosed, fault.revision.source
    if diagnosed and len(diagnosed.lines) == 1:
        return diagnosed.lines[0]
    if fault.exception:
        return fault.exception.line
    program, (case, _) = programs.get_program(source), programs.get_localization_cases(source)
    if diagnosed and diagnosed.mistake in _VARIANCE_MISTAKES:
        nodes = find_checkpoint_nodes(
            "variance", program.trace_values(case), IntermediateOracle(program.tree, case)
        )
        return nodes[0].lineno if nodes else None
    # The first anomalous value may be caused by another mistake, or be unrelated to an edge case.
    has_other_mistake = any(
        other.step == fault.step and other != diagnosed
        for other in programs.get_diagnosis(source).diagnosed_mistakes
    )
    return (
        None if fault.case or has_other_mistake else find_anomalous_line(program, case, fault.step)
    )
