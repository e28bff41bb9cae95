"""Build and apply text edits, which leave the rest of the source exactly as it was written."""

import ast
import re
from collections.abc import Iterable
from string.templatelib import Template
from typing import NamedTuple

from nbkit.grading.source.parsed_module import (
    Node,
    ParsedModule,
    count_open_brackets,
    find_comments,
    get_body,
    get_identifier,
    mask_source,
)

# Operator precedence, from lowest to highest.
(
    LOWEST_PRECEDENCE,
    SUM_PRECEDENCE,
    PRODUCT_PRECEDENCE,
    UNARY_PRECEDENCE,
    POWER_PRECEDENCE,
    ATOM_PRECEDENCE,
) = range(6)
# The symbol and the precedence of each binary operator.
BINARY_OPERATORS: dict[type, tuple[str, int]] = {
    ast.Add: ("+", SUM_PRECEDENCE),
    ast.Sub: ("-", SUM_PRECEDENCE),
    ast.Mult: ("*", PRODUCT_PRECEDENCE),
    ast.Div: ("/", PRODUCT_PRECEDENCE),
    ast.FloorDiv: ("//", PRODUCT_PRECEDENCE),
    ast.Mod: ("%", PRODUCT_PRECEDENCE),
    ast.MatMult: ("@", PRODUCT_PRECEDENCE),
    ast.Pow: ("**", POWER_PRECEDENCE),
    ast.BitXor: ("^", LOWEST_PRECEDENCE),
}


class TextEdit(NamedTuple):
    """Replaces `source[start:end]` with `text`."""

    start: int
    end: int
    text: str

    @property
    def length_change(self) -> int:
        """The length of the source after the edit, minus its length before."""
        return len(self.text) - (self.end - self.start)


class NodeReplacement(NamedTuple):
    """Replaces the expression `node` with `text`, adding or removing parentheses as required."""

    node: ast.expr
    # In a template such as t"{node} ** 2", an interpolated node stands for its source text.
    text: str | Template


def resolve_changes(
    module: ParsedModule, changes: Iterable[TextEdit | NodeReplacement]
) -> list[TextEdit]:
    """Convert `changes` to text edits of `module`, sorted by offset.

    The result has two kinds of additional edits: one that adds the math functions that `changes`
    introduce to an existing `from math import` or `from numpy import`, and insertions that restore
    the comments that `changes` would delete.
    """
    edits = [
        _resolve_replacement(module, *change) if isinstance(change, NodeReplacement) else change
        for change in changes
    ]
    edits += _import_missing_names(module, edits) + _restore_comments(module, edits)
    return sorted(edits, key=lambda edit: edit[:2])


def apply_edits(source: str, edits: list[TextEdit]) -> str:
    """Return `source` after applying `edits`, which must be sorted and must not overlap."""
    for start, end, text in reversed(edits):
        source = source[:start] + text + source[end:]
    return source


def get_precedence(node: ast.AST) -> int:
    """Return the precedence of the outermost operator of `node`, as a `*_PRECEDENCE` constant.

    A node without an operator, such as a name or a call, has `ATOM_PRECEDENCE`. Comparisons,
    Boolean and bitwise binary operators, conditionals, lambdas and `:=` have `LOWEST_PRECEDENCE`.
    """
    if isinstance(node, ast.BinOp):
        return BINARY_OPERATORS.get(type(node.op), ("", LOWEST_PRECEDENCE))[1]
    if isinstance(node, ast.UnaryOp):
        return LOWEST_PRECEDENCE if isinstance(node.op, ast.Not) else UNARY_PRECEDENCE
    lowest_types = (ast.Compare, ast.BoolOp, ast.IfExp, ast.Lambda, ast.NamedExpr)
    return LOWEST_PRECEDENCE if isinstance(node, lowest_types) else ATOM_PRECEDENCE


def compute_text_precedence(text: str) -> int:
    """Return the precedence of the outermost operator of the expression `text`."""
    return get_precedence(ast.parse(f"({text}\n)", mode="eval").body)


def render_template(module: ParsedModule, template: Template) -> str:
    """Return the text of `template`, with the source in `module` of each interpolated node.

    A node gets the parentheses that its position needs: t"{node} ** 2" may give "(a - b) ** 2".
    """
    # A placeholder for each node gives a syntax tree that shows the node's position.
    nodes = {
        f"_node_{id(value)}": value for value in template.values if isinstance(value, ast.expr)
    }
    values = [
        f"_node_{id(item)}" if isinstance(item, ast.expr) else item for item in template.values
    ]
    pairs = zip(template.strings, [*values, ""], strict=True)
    outline = ParsedModule("".join(f"{string}{value}" for string, value in pairs))
    edits = []
    for name in outline.find_all(ast.Name):
        if node := nodes.get(name.id):
            parent, text = outline.parents[name], module.get_text(node)
            # Sums and products are associative, so `2 * a * b` needs no parentheses.
            is_associative = isinstance(getattr(parent, "op", None), ast.Add | ast.Mult)
            required = (
                get_precedence(parent) if is_associative else _get_required_precedence(parent, name)
            )
            edits.append(
                replace_node_text(
                    outline, name, text if get_precedence(node) >= required else f"({text})"
                )
            )
    return apply_edits(outline.source, sorted(edits))


def find_parenthesized_span(module: ParsedModule, node: ast.expr) -> tuple[int, int]:
    """Return the start and end offsets of `node`, including any grouping parentheses."""
    start, end, parent = module.get_start(node), module.get_end(node), module.parents[node]
    # The parentheses around a call's only argument belong to the call.
    limit = module.get_end(parent) - 1 if isinstance(parent, ast.Call) else len(module.source)
    while (prefix := module.masked_source[:start].rstrip()).endswith("(") and (
        closing := re.compile(r"\s*\)").match(module.masked_source, end, limit)
    ):
        start, end = len(prefix) - 1, closing.end()
    return start, end


def replace_operator(
    module: ParsedModule, left: ast.expr, right: ast.expr, symbol: str
) -> TextEdit:
    """Return an edit that replaces the operator between `left` and `right` with `symbol`."""
    start, end = find_parenthesized_span(module, left)[1], find_parenthesized_span(module, right)[0]
    operator = re.search(r"is\s+not|not\s+in|[^\s\\]+", module.masked_source[start:end])
    assert operator
    return TextEdit(start + operator.start(), start + operator.end(), symbol)


def insert_statement(
    module: ParsedModule, anchor: ast.stmt, text: str, after: bool = False
) -> TextEdit:
    """Return an edit that inserts the line `text` above `anchor` or, if `after`, below `anchor`.

    The new line gets the indentation of `anchor`. An insertion above also goes above the comments
    that precede `anchor`, except the skeleton's "implement" comment.
    """
    indented_text = module.get_indent(anchor) + text
    if after:
        end = module.get_offset((anchor.end_lineno or anchor.lineno) + 1) - 1
        return TextEdit(end, end, f"\n{indented_text}")
    line = anchor.lineno
    # A comment stays directly above its statement, but the drill's marker stays first in the body.
    while (
        module.lines[line - 2].lstrip().startswith("#")
        and "implement" not in module.lines[line - 2]
    ):
        line -= 1
    return TextEdit(module.get_offset(line), module.get_offset(line), f"{indented_text}\n")


def delete_statement(module: ParsedModule, statement: Node) -> TextEdit:
    """Return an edit that deletes all lines of `statement`."""
    end = module.get_offset((statement.end_lineno or statement.lineno) + 1)
    return TextEdit(module.get_offset(statement.lineno), end, "")


def move_statement(
    module: ParsedModule, statement: ast.stmt, anchor: ast.stmt, after: bool = False
) -> list[TextEdit]:
    """Return the insertion and the deletion that move `statement` above `anchor`.

    If `after` is true, `statement` moves below `anchor` instead.
    """
    deletion = delete_statement(module, statement)
    text = module.source[deletion.start : deletion.end].strip()
    return [insert_statement(module, anchor, text, after), deletion]


def add_import(module: ParsedModule, line: str) -> TextEdit:
    """Return an edit that inserts `line` after any module docstring and `__future__` imports."""
    first = next(
        node for node in get_body(module.tree) if getattr(node, "module", "") != "__future__"
    )
    first = next(iter(getattr(first, "decorator_list", [])), first)
    separator = "\n" if isinstance(first, (ast.Import, ast.ImportFrom)) else "\n\n"
    start = module.get_offset(first.lineno)
    return TextEdit(start, start, line + separator)


def replace_node_text(module: ParsedModule, node: Node, text: str) -> TextEdit:
    """Return an edit that replaces `node` with `text`, without adjusting parentheses."""
    return TextEdit(module.get_start(node), module.get_end(node), text)


def rename_identifier(module: ParsedModule, node: ast.Name | ast.Attribute, name: str) -> TextEdit:
    """Return an edit that changes the variable name or attribute name of `node` to `name`."""
    return TextEdit(module.get_end(node) - len(get_identifier(node)), module.get_end(node), name)


def rename_function(module: ParsedModule, function: ast.FunctionDef, name: str) -> TextEdit:
    """Return an edit that changes the name in the `def` line of `function` to `name`."""
    start = module.source.index(function.name, module.get_start(function) + len("def"))
    return TextEdit(start, start + len(function.name), name)


def append_argument(module: ParsedModule, call: ast.Call, text: str) -> TextEdit:
    """Return an edit that adds `text` as the last argument of `call`."""
    end = len(module.masked_source[: module.get_end(call) - 1].rstrip().removesuffix(","))
    return TextEdit(end, end, f", {text}" if call.args or call.keywords else text)


def remove_argument(module: ParsedModule, argument: ast.expr | ast.keyword) -> TextEdit:
    """Return an edit that deletes the call argument `argument` and one adjacent comma.

    The comma after the argument is deleted if there is one, and otherwise the comma before it.
    """
    start, end = (
        (module.get_start(argument), module.get_end(argument))
        if isinstance(argument, ast.keyword)
        else find_parenthesized_span(module, argument)
    )
    if comma := re.compile(r" *, *").match(module.source, end):
        return TextEdit(start, comma.end(), "")
    prefix = module.masked_source[:start].rstrip()
    return TextEdit(len(prefix) - 1 if prefix.endswith(",") else start, end, "")


def _resolve_replacement(module: ParsedModule, node: ast.expr, text: str | Template) -> TextEdit:
    """Return an edit that replaces `node` with `text` and adjusts the parentheses.

    Parentheses are added if the precedence of `text`, or a line break in `text`, requires them.
    Existing parentheses on one line are removed if only the old expression required them.
    """
    text = render_template(module, text) if isinstance(text, Template) else text
    start, end = find_parenthesized_span(module, node)
    min_precedence = _get_required_precedence(module.parents[node], node)
    if compute_text_precedence(text) < min_precedence or _has_bare_line_break(module, node, text):
        has_parentheses = start < module.get_start(node)
        return replace_node_text(module, node, text if has_parentheses else f"({text})")
    if get_precedence(node) < min_precedence and "\n" not in module.source[start:end]:
        # Only the old expression required the parentheses.
        return TextEdit(start, end, text)
    return replace_node_text(module, node, text)


def _has_bare_line_break(module: ParsedModule, node: ast.expr, text: str) -> bool:
    """Return whether `text`, written in place of `node`, has a line break outside all brackets."""
    prefix, masked_text = module.masked_source[: module.get_start(node)], mask_source(text)
    line_breaks = re.finditer(r"(?<!\\)\n", masked_text)
    return any(
        not count_open_brackets(prefix + masked_text[: item.start()]) for item in line_breaks
    )


def _restore_comments(module: ParsedModule, edits: list[TextEdit]) -> list[TextEdit]:
    """Return edits that reinsert the comments that `edits` would delete.

    Each comment goes on its own line above the edited statement. A comment that the new text of
    `edits` already contains is skipped.
    """
    new_text = "".join(edit.text for edit in edits)
    return [
        insert_statement(module, statement, comment)
        for start, end, _ in edits
        for comment in find_comments(module.source[start:end])
        if comment not in new_text
        if (statement := module.find_statement(module.get_line_number(start)))
    ]


def _get_required_precedence(parent: ast.AST, node: ast.expr) -> int:
    """Return the lowest precedence that can replace `node` in `parent` without parentheses."""
    match parent:
        case ast.BinOp(left, ast.Pow()):
            return ATOM_PRECEDENCE if node is left else UNARY_PRECEDENCE
        case ast.BinOp(left):
            return get_precedence(parent) if node is left else get_precedence(parent) + 1
        case ast.Attribute(value) | ast.Subscript(value) | ast.Call(value) if node is value:
            return ATOM_PRECEDENCE
    precedences: dict[type, int] = {ast.UnaryOp: UNARY_PRECEDENCE, ast.Compare: SUM_PRECEDENCE}
    return precedences.get(type(parent), LOWEST_PRECEDENCE)


def _import_missing_names(module: ParsedModule, edits: list[TextEdit]) -> list[TextEdit]:
    """Return a list of one edit that extends a `from math import` or `from numpy import`, or [].

    The edit adds each of `log`, `sqrt`, `exp`, `pi` and `prod` that `edits` use as a bare name and
    that `module` does not yet contain. Return [] if no name is missing or if `module` has no such
    top-level import. A star import is never extended.
    """
    for statement in module.tree.body:
        if isinstance(statement, ast.ImportFrom) and statement.module in ("math", "numpy"):
            start, end = module.get_start(statement), module.get_end(statement.names[-1])
            new_text = " ".join(edit.text for edit in edits)
            # An edit inside the import statement may import the name itself.
            import_text = " ".join(edit.text for edit in edits if start <= edit.start < end)
            used_names = set(re.findall(r"(?<![\w.])(log|sqrt|exp|pi|prod)\b", new_text))
            known_names = re.findall(r"(?<![\w.])\w+", f"{module.masked_source} {import_text}")
            missing = sorted(used_names.difference(known_names))
            if missing and statement.names[-1].name != "*":
                return [TextEdit(end, end, "".join(f", {name}" for name in missing))]
    return []
