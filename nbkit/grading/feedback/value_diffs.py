"""Compare the values of an expression before and after a patch."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from nbkit.grading.execution.instrumentation import MAX_MATRIX_SNAPSHOTS, ValueTrace
from nbkit.grading.feedback.messages import format_complete
from nbkit.grading.report import ExpressionMismatch
from nbkit.grading.source.parsed_module import (
    Node,
    ParsedModule,
    get_called_name,
    get_value_expression,
)
from nbkit.grading.source.revision import Revision


def iter_value_diffs(
    original: ValueTrace, patched: ValueTrace, revision: Revision, line: int
) -> Iterator[ExpressionMismatch]:
    """Yield the first changed value of each expression on `line` that contains the first patch.

    `original` and `patched` are traces, on one input, of the learner's file and of `revision`.
    Inner expressions come first, and the whole expression of the statement last. An expression is
    skipped if its values print the same, or if the two traces evaluate it a different number of
    times, unless the statement is a return or the original run raised.
    """
    statement = original.module.find_statement(line)
    root = statement and get_value_expression(statement)
    if not statement or not root or not _has_comparable_value(original.module, statement, root):
        return
    stops_early = bool(original.run.exceptions) or isinstance(statement, ast.Return)
    # Unpacking may raise, and storing in an array element may convert the value.
    is_stored_unchanged = isinstance(statement, ast.Assign) and isinstance(
        statement.targets[0], ast.Name | ast.Attribute
    )
    for node in _find_enclosing_expressions(original.module, root, revision):
        actual_values = original.values.get(node, [])
        expected_values = _find_patched_values(node, original.module, patched, revision)
        # The trace does not copy the later values of a matrix.
        pairs = zip(actual_values[:MAX_MATRIX_SNAPSHOTS], expected_values)
        # If a statement moved into or out of a block, its evaluations no longer correspond.
        if len(actual_values) == len(expected_values) or stops_early:
            for index, (actual, expected) in enumerate(pairs):
                if actual != expected and format_complete(actual) != format_complete(expected):
                    yield build_mismatch(
                        original.module,
                        statement if node is root and is_stored_unchanged else node,
                        index,
                        actual,
                        expected,
                    )
                    break


def build_mismatch(
    module: ParsedModule, node: Node, index: int, actual: Any, expected: Any
) -> ExpressionMismatch:
    """Return the mismatch of `node` in its evaluation number `index`, with its text in `module`.

    For an assignment, the text is that of the target. `expected` is None if `actual` underflowed.
    """
    target = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", node)
    text = re.sub(r"\s*\n\s*", " ", module.get_text_without_comments(target))
    expression = text.replace("( ", "(").replace(" )", ")")
    return ExpressionMismatch(expression, actual, expected, index, isinstance(node, ast.stmt))


def _has_comparable_value(module: ParsedModule, statement: ast.stmt, root: Node) -> bool:
    """Return whether a changed value of `root`, the expression of `statement`, would show a fault.

    The result is False for a plain variable that a `for` loop iterates over, and for an expression
    whose text contains "empty", as in `np.empty`.
    """
    # The loop may be wrong although the variable that it iterates over is correct.
    iterates_variable = isinstance(statement, ast.For) and isinstance(
        root, ast.Name | ast.Attribute
    )
    # The contents of np.empty differ from run to run.
    return not iterates_variable and "empty" not in module.get_text(root)


def _find_enclosing_expressions(module: ParsedModule, root: Node, revision: Revision) -> list[Node]:
    """Return the calls, binary operations and subscripts in `root` that contain the first patch.

    The patch is the first one of `revision`. The nodes are ordered innermost first, and the last is
    always `root` itself. A node that the patch replaces entirely, and a call of `len`, are omitted.
    """
    root_start, root_end = module.get_start(root), module.get_end(root)
    edits = [
        edit
        for edit in revision.applied_edits[0]
        if root_start <= edit.start and edit.end <= root_end
    ]
    if not edits:
        return [root]
    start, end = edits[0].start, edits[-1].end
    nodes: list[Node] = [
        node
        for node in ast.walk(root)
        if isinstance(node, (ast.Call, ast.BinOp, ast.Subscript)) and node is not root
        # The length of the wrong list is not itself a wrong value.
        if get_called_name(node) != "len"
        if module.get_start(node) <= start and end <= module.get_end(node)
        if (module.get_start(node), module.get_end(node)) != (start, end)
        # Text inserted in front of a node, such as a minus sign, does not change that node.
        if module.get_start(node) != end
    ]
    return [*reversed(nodes), root]


def _find_patched_values(
    node: Node, module: ParsedModule, patched: ValueTrace, revision: Revision
) -> list[Any]:
    """Return the values in `patched`, the trace of `revision`, of the counterpart of `node`.

    `node` belongs to the unpatched `module`, and is matched by mapping its source span through the
    edits. Return [] if no evaluated node has the mapped span.
    """
    statement = module.get_statement(node)
    is_root = node is get_value_expression(statement)
    anchor = statement if is_root else node
    span = revision.map_span(module.get_start(anchor), module.get_end(anchor))
    for other, values in patched.values.items():
        other_anchor = patched.module.get_statement(other) if is_root else other
        is_same_role = not isinstance(other_anchor, ast.stmt) or other is get_value_expression(
            other_anchor
        )
        if (
            is_same_role
            and (patched.module.get_start(other_anchor), patched.module.get_end(other_anchor))
            == span
        ):
            return values
    return []
