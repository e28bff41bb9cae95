"""Operators for parentheses that are missing, extra or misplaced."""

import ast
import itertools
from collections.abc import Iterator

from nbkit.grading.mistakes import BRACKETS_DROPPED
from nbkit.grading.repair.operators.context import OperatorContext, get_operator_symbol
from nbkit.grading.repair.operators.costs import (
    MINOR_STEP,
    PLAUSIBLE,
    POSSIBLE,
    TIE_BREAK,
    TIER_STEP,
)
from nbkit.grading.repair.operators.registry import on_wrong_value, repair_operator
from nbkit.grading.repair.patches import Patch, build_patch
from nbkit.grading.source.edits import (
    NodeReplacement,
    TextEdit,
    find_parenthesized_span,
)
from nbkit.grading.source.parsed_module import (
    ParsedModule,
    get_called_name,
    get_receiver,
    walk_nodes,
)

ARITHMETIC_NODE_TYPES = (ast.BinOp, ast.UnaryOp)


def _is_parenthesized(module: ParsedModule, node: ast.expr) -> bool:
    """Return whether `node` is enclosed in grouping parentheses."""
    return find_parenthesized_span(module, node)[0] < module.get_start(node)


def _is_outermost_operation(node: ast.expr, module: ParsedModule) -> bool:
    """Return whether `node` is parenthesized, or is not an operand of an arithmetic operation."""
    return _is_parenthesized(module, node) or not isinstance(
        module.parents[node], ARITHMETIC_NODE_TYPES
    )


@repair_operator(
    on_wrong_value(*ARITHMETIC_NODE_TYPES, where=_is_outermost_operation),
    title="missing parentheses",
    before="a = d / 2 * v",
    after="a = d / (2 * v)",
    repairs=(BRACKETS_DROPPED,),
)
def add_parentheses(node: ast.expr, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that each parenthesize one sequence of adjacent operands of `node`.

    Sequences that already form a subexpression are skipped, and shorter sequences cost less.
    Nothing is yielded if `node` is an unparenthesized part of a larger arithmetic expression.
    """
    spans = [find_parenthesized_span(context, operand) for operand in _list_operands(context, node)]
    subexpression_spans = {
        (context.get_start(child), context.get_end(child))
        for child in ast.walk(node)
        if isinstance(child, ast.BinOp)
    }
    for first_index, (start, _) in enumerate(spans):
        for rank, (_, end) in enumerate(spans[first_index + 1 :]):
            if (start, end) not in subexpression_spans:
                cost = PLAUSIBLE - MINOR_STEP + rank * TIER_STEP
                yield build_patch(cost, TextEdit(start, start, "("), TextEdit(end, end, ")"))


@repair_operator(
    on_wrong_value(*ARITHMETIC_NODE_TYPES),
    title="extra parentheses",
    before="a = (-d) ** 2",
    after="a = -d ** 2",
)
def remove_parentheses(node: ast.expr, context: OperatorContext) -> Iterator[Patch]:
    """Yield a patch that deletes the parentheses around `node`, if it is an arithmetic operand."""
    if _is_parenthesized(context, node) and isinstance(
        context.parents[node], ARITHMETIC_NODE_TYPES
    ):
        edit = TextEdit(*find_parenthesized_span(context, node), context.get_text(node))
        yield build_patch(PLAUSIBLE + MINOR_STEP, edit)


@repair_operator(
    on_wrong_value(*ARITHMETIC_NODE_TYPES, where=_is_outermost_operation),
    title="misplaced parenthesis",
    before="a = sqrt(2 * pi) * v",
    after="a = sqrt(2 * pi * v)",
)
def move_closing_parenthesis(node: ast.expr, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that each move one `)` to just after another operand of `node`.

    The `)` that ends an operand moves right, to each later operand. The `)` after `node` itself
    moves left, if `node` is parenthesized or is the only argument of a call.
    """
    ends = [
        find_parenthesized_span(context, operand)[1] for operand in _list_operands(context, node)
    ]
    moves = list(itertools.combinations(ends, 2))
    if _is_parenthesized(context, node) or getattr(context.parents[node], "args", None) == [node]:
        closing_end = context.masked_source.index(")", context.get_end(node)) + 1
        moves += [(closing_end, end) for end in ends[:-1]]
    for old_end, new_end in moves:
        if context.source[old_end - 1] == ")":
            deletion = TextEdit(old_end - 1, old_end, "")
            yield build_patch(POSSIBLE - TIE_BREAK, deletion, TextEdit(new_end, new_end, ")"))


@repair_operator(
    on_wrong_value(ast.BinOp),
    title="operation applied to the sum instead of each term",
    before="v = sum(x - m for x in r) ** 2",
    after="v = sum((x - m) ** 2 for x in r)",
)
def move_operation_into_sum(node: ast.BinOp, context: OperatorContext) -> Iterator[Patch]:
    """Yield a patch that moves the operator and right operand of `node` into its left operand.

    The left operand must be a call of `sum`, `fsum` or `mean`. The operation is then applied to
    each term instead of to the result.
    """
    match call := node.left:
        case ast.Call() if get_called_name(call) in ("sum", "fsum", "mean"):
            if terms := get_receiver(call) or next(iter(call.args), None):
                term = getattr(terms, "elt", terms)
                yield build_patch(
                    POSSIBLE - TIE_BREAK,
                    NodeReplacement(term, t"{term} {get_operator_symbol(node)} {node.right}"),
                    TextEdit(find_parenthesized_span(context, call)[1], context.get_end(node), ""),
                )


def _list_operands(module: ParsedModule, expression: ast.expr) -> list[ast.expr]:
    """Return the operands of `expression` and of its nested operations, from left to right.

    A parenthesized subexpression counts as one operand.
    """

    def is_operand(node: ast.AST) -> bool:
        """Return whether `node` is not split further."""
        return not isinstance(node, ARITHMETIC_NODE_TYPES) or _is_parenthesized(module, node)

    nodes = walk_nodes(ast.iter_child_nodes(expression), is_operand)
    return [node for node in nodes if isinstance(node, ast.expr) and is_operand(node)][::-1]
