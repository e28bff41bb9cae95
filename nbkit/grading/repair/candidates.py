"""Generate candidate patches, the most likely first, and apply each to a revision."""

import ast
import bisect
import itertools
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from nbkit.grading.execution.loader import find_syntax_error
from nbkit.grading.execution.results import ExceptionInfo
from nbkit.grading.mistakes import Mistake
from nbkit.grading.repair.config import SEARCH_CONFIG
from nbkit.grading.repair.operators import OPERATORS
from nbkit.grading.repair.operators.context import ExceptionContext, OperatorContext
from nbkit.grading.repair.operators.syntax_errors import SyntaxErrorContext
from nbkit.grading.repair.patches import AppliedPatch, Patch, RepairOperator
from nbkit.grading.source.edits import TextEdit, resolve_changes
from nbkit.grading.source.parsed_module import Node, ParsedModule, iter_direct_expressions
from nbkit.grading.source.queries import find_file_access_lines
from nbkit.grading.source.revision import Revision

# Almost no patch costs less. A statement's patches are generated only once they could be next.
_TYPICAL_MIN_COST = 1


class Proposal(NamedTuple):
    """A patch that is not applied yet, with its operator and the node that it was proposed for."""

    operator: RepairOperator
    patch: Patch
    node: Node | None = None


def generate_error_candidates(
    revision: Revision, error: ExceptionInfo | None
) -> Iterator[AppliedPatch]:
    """Return the first candidates for `error`, the syntax error or an exception of `revision`.

    There are none if `error` is None or has no line.
    """
    context: SyntaxErrorContext | ExceptionContext | None = None
    module = (
        ParsedModule(revision.source) if error and not find_syntax_error(revision.source) else None
    )
    if error and error.line and not module:
        context = SyntaxErrorContext(revision.source, error.line)
    elif error and module and (statement := module.find_statement(error.line or 0)):
        context = ExceptionContext(module, error, statement)
    proposals = (
        Proposal(operator, patch)
        for operator in OPERATORS
        for patch in operator.propose_patches(context)
    )
    return _apply_proposals(
        itertools.islice(proposals, SEARCH_CONFIG.max_candidates_per_error), revision, module
    )


def generate_value_candidates(
    revision: Revision,
    context: OperatorContext,
    location_costs: dict[ast.stmt, float],
    operators: list[RepairOperator],
    mistakes: Collection[Mistake],
) -> Iterator[AppliedPatch]:
    """Yield the candidates of `operators` for the statements in `location_costs`, cheapest first.

    Operators that repair one of the diagnosed `mistakes` come first, at any location. The others
    follow in order of patch cost plus location cost.
    """
    targeted = [
        operator for operator in operators if not set(operator.repairs).isdisjoint(mistakes)
    ]
    generic = [operator for operator in operators if operator not in targeted]
    # The sort is stable, so of two patches with one cost, the more suspicious location wins.
    first = [
        proposal
        for statement in location_costs
        for proposal in propose_for_statement(statement, context, targeted)
    ]
    first.sort(key=lambda proposal: proposal.patch.cost)
    proposals = itertools.chain(first, _rank_proposals(location_costs, context, generic))
    return _apply_proposals(proposals, revision, context)


def propose_for_statement(
    statement: ast.stmt, context: OperatorContext, operators: list[RepairOperator]
) -> Iterator[Proposal]:
    """Yield what `operators` propose for `statement` and for each of its expressions."""
    nodes: list[Node] = [statement, *iter_direct_expressions(statement)]
    for node, operator in itertools.product(nodes, operators):
        for patch in operator.propose_patches(node, context):
            yield Proposal(operator, patch, node)


def _rank_proposals(
    location_costs: dict[ast.stmt, float], context: OperatorContext, operators: list[RepairOperator]
) -> Iterator[Proposal]:
    """Yield the proposals of `operators` lazily, in order of patch cost plus location cost."""
    anomaly = context.first_anomalous_node
    related_nodes = {*ast.walk(anomaly), *context.iter_ancestors(anomaly)} if anomaly else set()
    queue: list[tuple[float, Proposal]] = []
    for statement, location_cost in location_costs.items():
        while queue and queue[0][0] <= location_cost + _TYPICAL_MIN_COST:
            yield queue.pop(0)[1]
        for proposal in propose_for_statement(statement, context, operators):
            cost = location_cost + proposal.patch.cost
            if statement in related_nodes and proposal.node not in related_nodes:
                cost += SEARCH_CONFIG.sibling_expression_cost
            bisect.insort(queue, (cost, proposal), key=lambda item: item[0])
    yield from (proposal for _, proposal in queue)


def _apply_proposals(
    proposals: Iterable[Proposal], revision: Revision, module: ParsedModule | None
) -> Iterator[AppliedPatch]:
    """Apply each proposal to `revision`, skipping duplicates and edits to code that uses files.

    `module` is the parsed `revision`, or None if that has a syntax error.
    """
    seen_sources = {revision.source}
    file_access_lines = find_file_access_lines(module) if module else set()
    for operator, patch, node in proposals:
        try:
            edits = (
                resolve_changes(module, patch.changes)
                if module
                else sorted(change for change in patch.changes if isinstance(change, TextEdit))
            )
        except SyntaxError:
            continue  # An operator's new expression can be invalid in an unusual position.
        edited_lines = [revision.source.count("\n", 0, edit.start) + 1 for edit in edits]
        patched = revision.apply_edits(edits)
        if patched.source not in seen_sources and file_access_lines.isdisjoint(edited_lines):
            seen_sources.add(patched.source)
            # By default the first edited line within the node is reported, or else the node's line.
            node_lines = range(node.lineno, (node.end_lineno or 0) + 1) if node else range(0)
            lines = patch.lines or [
                min(set(edited_lines).intersection(node_lines), default=node_lines.start)
            ]
            yield AppliedPatch(
                operator, patch, revision, patched, tuple(map(revision.get_original_line, lines))
            )
