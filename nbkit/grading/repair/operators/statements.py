"""Operators for statements that are misplaced, extra or missing, and for shared mutable state."""

import ast
import itertools
from collections.abc import Iterator

from nbkit.grading.mistakes import FIRST_CLASS_ONLY, NO_RETURN, STATE_KEPT, ZERO_VARIANCE
from nbkit.grading.repair.operators.context import (
    OperatorContext,
    find_name_nodes,
    find_variable_nodes,
    is_variable,
    prepend_lines,
)
from nbkit.grading.repair.operators.costs import (
    LIKELY,
    MAJOR_STEP,
    MINOR_STEP,
    NEAR_CERTAIN,
    PLAUSIBLE,
    POSSIBLE,
    TIE_BREAK,
    TIER_STEP,
    UNLIKELY,
    VERY_LIKELY,
    VERY_UNLIKELY,
)
from nbkit.grading.repair.operators.registry import on_wrong_value, repair_operator
from nbkit.grading.repair.patches import Patch, build_patch
from nbkit.grading.source.edits import (
    NodeReplacement,
    TextEdit,
    delete_statement,
    insert_statement,
    move_statement,
    render_template,
    replace_node_text,
)
from nbkit.grading.source.parsed_module import (
    Loop,
    ParsedModule,
    get_called_name,
    get_child_blocks,
    get_identifier,
    get_literal_number,
    get_receiver,
    is_method,
    is_store,
)
from nbkit.grading.source.queries import collect_identifiers

SIMPLE_STATEMENT_TYPES = (
    ast.Assign,
    ast.AugAssign,
    ast.Expr,
    ast.Delete,
    ast.Return,
    ast.Break,
    ast.Continue,
)
MOVABLE_STATEMENT_TYPES = (*SIMPLE_STATEMENT_TYPES, ast.If, ast.For)
MAX_INDENTED_STATEMENTS = 4
# List methods that return None.
IN_PLACE_METHODS = ("sort", "append", "extend", "reverse")


@repair_operator(
    on_wrong_value(*MOVABLE_STATEMENT_TYPES),
    title="statement inside the loop",
    before="for x in r:\n    a = x\n    f(a)",
    after="for x in r:\n    a = x\nf(a)",
    repairs=(FIRST_CLASS_ONLY,),
)
def dedent_statement(node: ast.stmt, context: OperatorContext) -> Iterator[Patch]:
    """Yield a patch that moves `node` and the rest of its block after the enclosing loop or `if`.

    `node` must be in the last branch of that statement, and must not be first in its block.
    """
    parent, block = context.parents[node], context.get_block(node)
    if (
        isinstance(parent, (Loop, ast.If))
        and block is get_child_blocks(parent)[-1]
        and node is not block[0]
    ):
        statements = block[block.index(node) :]
        cost = VERY_LIKELY + MINOR_STEP if isinstance(node, ast.Return) else PLAUSIBLE - MINOR_STEP
        yield build_patch(
            cost + (len(statements) - 1) * TIER_STEP,
            *_reindent_statements(context, statements, context.get_indent(parent)),
            title="statement inside the `if`" if isinstance(parent, ast.If) else "",
        )


@repair_operator(
    on_wrong_value(ast.If),
    title="first item is lost",
    before="if y in d:\n    d[y].append(x)\nelse:\n    d[y] = []",
    after="if y in d:\n    d[y].append(x)\nelse:\n    d[y] = [x]",
)
def add_first_item(node: ast.If, context: OperatorContext) -> Iterator[Patch]:
    """Yield a patch that puts the item that one branch appends into the other branch's `[]`.

    One branch must consist of an assignment of `[]`, and the other of a call with one argument.
    """
    for branches in ((node.body, node.orelse), (node.orelse, node.body)):
        match branches:
            case [ast.Assign(_, ast.List([]) as empty_list)], [ast.Expr(ast.Call(_, [item]))]:
                yield build_patch(
                    VERY_LIKELY,
                    NodeReplacement(empty_list, f"[{context.get_text(item)}]"),
                    message="The branch that creates a list does not add the current item to it.",
                )


@repair_operator(
    on_wrong_value(*MOVABLE_STATEMENT_TYPES),
    title="statement outside the loop",
    before="for x in r:\n    a = x\nf(a)",
    after="for x in r:\n    a = x\n    f(a)",
)
def indent_statement(node: ast.stmt, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that indent `node` into the loop or `if` that ends just above it.

    There is a patch for each nesting level that ends there, and for each number of consecutive
    statements up to `MAX_INDENTED_STATEMENTS`. Nothing is yielded if `node` is a `return`.
    """
    block = context.get_block(node)
    index = block.index(node)
    statements = block[index : index + MAX_INDENTED_STATEMENTS]
    new_parent = block[index - 1] if index else None
    cost = LIKELY - MINOR_STEP
    while isinstance(new_parent, (Loop, ast.If)) and not isinstance(node, ast.Return):
        last_statement = get_child_blocks(new_parent)[-1][-1]
        for count in range(1, len(statements) + 1):
            yield build_patch(
                cost + count * TIER_STEP,
                *_reindent_statements(
                    context, statements[:count], context.get_indent(last_statement)
                ),
                title="statement outside the `if`" if isinstance(new_parent, ast.If) else "",
            )
        new_parent, cost = last_statement, cost + MAJOR_STEP


@repair_operator(
    on_wrong_value(ast.Assign),
    title="statement outside the loop",
    before="t = 0\nfor r in rows:\n    t += r",
    after="for r in rows:\n    t = 0\n    t += r",
)
def move_initializer_into_loop(node: ast.Assign, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that move the assignment `node` into each later or nested loop that uses it.

    The assignment is inserted before the first statement of the loop body that uses its target. If
    the next statement is also an assignment, further patches move both.
    """
    block = context.get_block(node)
    following = block[block.index(node) + 1 :]
    loops = [
        child for statement in following for child in ast.walk(statement) if isinstance(child, Loop)
    ]
    groups = {LIKELY + TIE_BREAK if _is_initial_value(node.value) else VERY_UNLIKELY: [node]}
    # A best score and its label are initialized together, so they must move together.
    if following and isinstance(following[0], ast.Assign):
        groups[min(groups) - TIE_BREAK] = [node, following[0]]
    for (cost, assignments), loop in itertools.product(groups.items(), loops):
        targets = [assignment.targets[0] for assignment in assignments]
        if first_use := _find_first_use(loop.body, *targets):
            edits = [
                edit
                for assignment in assignments
                for edit in move_statement(context, assignment, first_use)
            ]
            yield build_patch(cost, *edits, message="It runs only once, before the loop below it.")


@repair_operator(
    on_wrong_value(ast.Assign, ast.AugAssign),
    title="statement inside the loop",
    before="for r in rows:\n    t = 0\n    t += r",
    after="t = 0\nfor r in rows:\n    t += r",
)
def move_statement_out_of_loop(
    node: ast.Assign | ast.AugAssign, context: OperatorContext
) -> Iterator[Patch]:
    """Yield two patches that move the assignment `node` to just before and just after its loop.

    Nothing is yielded unless the parent of `node` is a loop whose body has several statements.
    """
    loop = context.parents[node]
    if isinstance(loop, Loop) and len(loop.body) > 1:
        is_initializer = isinstance(node, ast.Assign) and _is_initial_value(node.value)
        cost = (LIKELY if is_initializer else POSSIBLE) + TIE_BREAK
        yield build_patch(cost, *move_statement(context, node, loop))
        yield build_patch(cost + MAJOR_STEP, *move_statement(context, node, loop, after=True))


@repair_operator(
    on_wrong_value(ast.AugAssign),
    title="accumulator is not reset",
    before="for x in r:\n    t += x",
    after="t = 0\nfor x in r:\n    t += x",
)
def reset_accumulator(node: ast.AugAssign, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that reset the variable that `node` updates before one enclosing loop.

    The value is 1 for `*=` and otherwise 0. The loops are tried from the innermost outward,
    stopping at one whose surrounding block assigns a computed value to the variable.
    """
    name, identity = getattr(node.target, "id", ""), 1 if isinstance(node.op, ast.Mult) else 0
    for rank, loop in enumerate(context.find_enclosing_loops(node) if name else []):
        # A reset would discard a computed initial value, such as the prior.
        if any(
            isinstance(statement, ast.Assign)
            and get_identifier(statement.targets[0]) == name
            and get_literal_number(statement.value) is None
            for statement in context.get_block(loop)
        ):
            return
        yield build_patch(
            PLAUSIBLE - TIE_BREAK + rank * MAJOR_STEP,
            insert_statement(context, loop, f"{name} = {identity}"),
            message=f"`{name}` is not reset before the loop that updates it.",
        )


@repair_operator(
    on_wrong_value(ast.For),
    title="stale variable from an earlier loop",
    before="for r in a:\n    c = y[r]\nfor r in a:\n    f(c)",
    after="for r in a:\n    c = y[r]\nfor r in a:\n    c = y[r]\n    f(c)",
)
def recompute_stale_variable(node: ast.For, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that copy an assignment from an earlier loop into the loop `node`.

    The copy is inserted before the first statement of the body that uses the variable. Assignments
    from a loop that encloses `node` are not copied.
    """
    for assignment in ast.walk(context.find_function(node) or context.tree):
        match assignment:
            case ast.Assign([ast.Name(name) as target, *_]) if assignment.lineno < node.lineno:
                loops = context.find_enclosing_loops(assignment)
                is_stale = loops and loops[0] not in context.find_enclosing_loops(node)
                if is_stale and (first_use := _find_first_use(node.body, target)):
                    yield build_patch(
                        PLAUSIBLE,
                        insert_statement(context, first_use, context.get_text(assignment)),
                        message=f"`{name}` still has its last value from an earlier loop.",
                        lines=[use.lineno for use in find_variable_nodes(first_use, name)[:1]],
                    )


@repair_operator(
    on_wrong_value(ast.If),
    title="best score is not updated",
    before="if s > top:\n    best = c",
    after="if s > top:\n    top = s\n    best = c",
)
def update_running_best(node: ast.If, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that insert `best = score` at the start of `if score > best`.

    Either side of any inequality in the condition can be `best`, if it is a plain variable that the
    body does not use.
    """
    for comparison in ast.walk(node.test):
        match comparison:
            case ast.Compare(left, [ast.Gt() | ast.GtE() | ast.Lt() | ast.LtE()], [right]):
                for best, score in ((right, left), (left, right)):
                    if isinstance(best, ast.Name) and not _find_first_use(node.body, best):
                        yield build_patch(
                            PLAUSIBLE - MINOR_STEP,
                            insert_statement(
                                context, node.body[0], f"{best.id} = {context.get_text(score)}"
                            ),
                            message=f"`{best.id}` is not updated when this condition is true.",
                        )


@repair_operator(
    on_wrong_value(*SIMPLE_STATEMENT_TYPES),
    title="extra statement",
    before="a = 1\na = 2",
    after="a = 1",
)
def remove_statement(node: ast.stmt, context: OperatorContext) -> Iterator[Patch]:
    """Yield a patch that deletes `node`, unless it is the only statement in its block."""
    if len(context.get_block(node)) > 1:
        is_likely = isinstance(node, (ast.Break, ast.Continue, ast.Delete))
        yield build_patch(
            LIKELY if is_likely else UNLIKELY + MINOR_STEP, delete_statement(context, node)
        )


@repair_operator(
    on_wrong_value(ast.FunctionDef, where=lambda function, _: function.name != "__init__"),
    title="missing return value",
    before="def f():\n    a = 1",
    after="def f():\n    a = 1\n    return a",
    repairs=(NO_RETURN,),
)
def add_return(node: ast.FunctionDef, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that end the function `node` by returning a value.

    If the last statement is an expression, one patch returns it, or returns the last argument of a
    `print`. The other patches return `self` or each local variable, the last assigned first.
    Nothing is yielded for `__init__` or for a function that already ends by returning a value.
    """
    last = node.body[-1]
    message = f"`{node.name}` ends without returning a value, so its caller gets None."
    match last:
        case ast.Return(ast.expr()):
            return
        case ast.Expr(ast.Call(ast.Name("print"), [*_, result])) | ast.Expr(result):
            yield build_patch(
                NEAR_CERTAIN,
                replace_node_text(context, last, f"return {context.get_text(result)}"),
                message=message,
            )
    targets = sorted(filter(is_store, find_name_nodes(node)), key=lambda target: -target.lineno)
    names = (["self"] if is_method(node) else []) + [target.id for target in targets]
    for rank, name in enumerate(dict.fromkeys(names)):
        if isinstance(last, ast.Return):
            edit = replace_node_text(context, last, f"return {name}")
        else:
            edit = insert_statement(context, last, f"return {name}", after=True)
        yield build_patch(
            VERY_LIKELY + rank * TIE_BREAK,
            edit,
            message=message,
            lines=[last.end_lineno or last.lineno],
        )


@repair_operator(
    on_wrong_value(ast.Expr),
    title="result is discarded",
    before="a = []\nsorted(a)",
    after="a = []\na = sorted(a)",
    repairs=(ZERO_VARIANCE,),
)
def assign_discarded_result(node: ast.Expr, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that assign the expression statement `node` to each visible variable in it.

    The expression must be a binary operation, or a call other than `print`, `fit` and the `append`
    method.
    """
    value, start = node.value, context.get_start(node)
    # `np.append` returns its result, but `list.append` does not.
    is_append = (
        isinstance(value, ast.Call) and get_receiver(value) and get_called_name(value) == "append"
    )
    if (
        isinstance(value, ast.Call | ast.BinOp)
        and not is_append
        and get_called_name(value) not in ("print", "fit")
    ):
        for name in dict.fromkeys(map(ast.unparse, filter(is_variable, ast.walk(value)))):
            if name in context.list_visible_names(node):
                yield build_patch(VERY_LIKELY + MINOR_STEP, TextEdit(start, start, f"{name} = "))


@repair_operator(
    on_wrong_value(ast.Assign),
    title="result of an in-place method is assigned",
    before="a = a.sort()",
    after="a.sort()",
)
def remove_none_assignment(node: ast.Assign, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches for an assignment of the None that one of the `IN_PLACE_METHODS` returns.

    `a = a.sort()` becomes `a.sort()`, and in a further patch `a = sorted(a)`.
    """
    match node.value:
        case ast.Call(ast.Attribute(receiver, name)) if name in IN_PLACE_METHODS:
            message = f"`{name}` modifies its object and returns None."
            deletion = TextEdit(context.get_start(node), context.get_start(node.value), "")
            yield build_patch(VERY_LIKELY, deletion, message=message)
            if name == "sort":
                yield build_patch(
                    VERY_LIKELY,
                    NodeReplacement(node.value, t"sorted({receiver})"),
                    title="`sort` returns None",
                )


@repair_operator(
    on_wrong_value(ast.Assign, ast.BinOp),
    title="object shared instead of copied",
    before="t = [[0] * d] * k",
    after="t = [[0] * d for _ in range(k)]",
)
def copy_shared_object(node: ast.Assign | ast.BinOp, context: OperatorContext) -> Iterator[Patch]:
    """Yield a patch that creates separate objects where `node` shares one object.

    `[row] * n` and `dict.fromkeys(keys, value)` become comprehensions, unless the shared value is a
    number literal. `a = b = value` becomes two assignments. `a = b` becomes `a = b.copy()` if `b`
    may be a container.
    """
    match node:
        case ast.BinOp(ast.List([row]), ast.Mult(), count) if get_literal_number(row) is None:
            yield build_patch(
                VERY_LIKELY,
                NodeReplacement(node, t"[{row} for _ in range({count})]"),
                message="Every item of this list is the same object.",
            )
        case ast.Assign([_], ast.Call(ast.Attribute(_, "fromkeys"), [keys, value])) if (
            get_literal_number(value) is None
        ):
            yield build_patch(
                VERY_LIKELY,
                NodeReplacement(node.value, t"{{key: {value} for key in {keys}}}"),
                message="Every key of this dict maps to the same object.",
            )
        case ast.Assign([first, second], value):
            yield build_patch(
                VERY_LIKELY,
                insert_statement(context, node, render_template(context, t"{first} = {value}")),
                TextEdit(context.get_start(first), context.get_start(second), ""),
                message=f"`{ast.unparse(first)}` and `{ast.unparse(second)}` are the same object.",
            )
        case ast.Assign([target], ast.Name() | ast.Attribute() | ast.Subscript() as value) if (
            context.can_be_sequence(value)
        ):
            yield build_patch(
                LIKELY - MINOR_STEP,
                NodeReplacement(value, t"{value}.copy()"),
                message=f"`{ast.unparse(target)}` and `{ast.unparse(value)}` share their data.",
            )


@repair_operator(
    on_wrong_value(ast.FunctionDef),
    title="mutable default argument",
    before="def f(out={}):\n    g(out)",
    after="def f(out=None):\n    if out is None:\n        out = {}\n    g(out)",
    repairs=(STATE_KEPT,),
    for_edge_cases=True,
)
def replace_mutable_default(node: ast.FunctionDef, context: OperatorContext) -> Iterator[Patch]:
    """Yield a patch for each default argument of `node` that is a list, a dict or a set.

    The patch makes None the default, and creates the container at the start of the function.
    """
    indent = context.get_indent(node.body[0]).removeprefix(context.get_indent(node))
    for parameter, default in zip(reversed(node.args.args), reversed(node.args.defaults)):
        if _is_container(default):
            lines = [
                f"if {parameter.arg} is None:",
                f"{indent}{parameter.arg} = {context.get_text(default)}",
            ]
            yield build_patch(
                VERY_LIKELY,
                NodeReplacement(default, "None"),
                prepend_lines(context, node, lines),
                message=f"The default of `{parameter.arg}` is shared by all calls.",
            )


@repair_operator(
    on_wrong_value(
        ast.Assign,
        where=lambda node, module: _is_container(node.value) and not module.find_function(node),
    ),
    title="state kept between calls",
    before="rows = []\ndef f():\n    rows.append(1)",
    after="rows = []\ndef f():\n    rows.clear()\n    rows.append(1)",
    repairs=(STATE_KEPT,),
    for_edge_cases=True,
)
def reset_shared_state(node: ast.Assign, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that reset a module-level or class-level container in a function that uses it.

    A global container is cleared, and a class attribute is assigned again on `self`, at the start
    of the function. Each function gets two patches: one resets the container that `node` assigns,
    and one resets all the containers that are assigned in the block of `node`.
    """
    is_class_attribute = isinstance(context.parents[node], ast.ClassDef)
    resets = {
        statement: f"self.{context.get_text(statement)}"
        if is_class_attribute
        else f"{get_identifier(statement.targets[0])}.clear()"
        for statement in context.get_block(node)
        if isinstance(statement, ast.Assign) and _is_container(statement.value)
    }
    message = f"`{context.get_text(node.targets[0])}` is created once and shared by all calls."
    for function in context.find_all(ast.FunctionDef):
        if _find_first_use(function.body, node.targets[0]):
            for cost, lines in ((VERY_LIKELY, [resets[node]]), (LIKELY, list(resets.values()))):
                yield build_patch(cost, prepend_lines(context, function, lines), message=message)


def _is_container(node: ast.expr) -> bool:
    """Return whether `node` is a list, dict or set literal, or a call that constructs one."""
    return isinstance(node, (ast.List, ast.Dict, ast.Set)) or get_called_name(node) in (
        "list",
        "dict",
        "set",
        "defaultdict",
    )


def _is_initial_value(node: ast.expr) -> bool:
    """Return whether `node` is a typical initial value of a total, a container or a best score.

    Such values are number literals, None, infinities, new containers, calls of `zeros` and `ones`,
    and tuples that contain any of these.
    """
    text = ast.unparse(node)
    is_constant = text == "None" or "inf" in text or get_literal_number(node) is not None
    is_new_object = _is_container(node) or get_called_name(node) in ("zeros", "ones")
    return is_constant or is_new_object or any(map(_is_initial_value, getattr(node, "elts", [])))


def _find_first_use(block: list[ast.stmt], *targets: ast.expr) -> ast.stmt | None:
    """Return the first statement of `block` that shares an identifier with `targets`, or None.

    Both reads and assignments count. The identifier `self` is ignored.
    """
    names = {name for target in targets for name in collect_identifiers(target)} - {"", "self"}
    return next((statement for statement in block if names & collect_identifiers(statement)), None)


def _reindent_statements(
    module: ParsedModule, statements: list[ast.stmt], indent: str
) -> list[TextEdit]:
    """Return the edits that change the indentation of consecutive `statements` to `indent`.

    Nested lines keep their relative indentation, and blank lines are unchanged.
    """
    old_indent = module.get_indent(statements[0])
    line_numbers = range(statements[0].lineno, (statements[-1].end_lineno or 0) + 1)
    return [
        TextEdit(module.get_offset(line), module.get_offset(line) + len(old_indent), indent)
        for line in line_numbers
        if module.lines[line - 1].startswith(old_indent) and module.lines[line - 1].strip()
    ]
