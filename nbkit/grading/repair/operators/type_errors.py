"""Operators for exceptions about a type, a shape or a missing entry, and for infinite loops."""

import ast
import itertools
import re
from collections.abc import Iterator
from string.templatelib import Template

from nbkit.grading.execution.results import INFINITE_LOOP
from nbkit.grading.repair.operators.context import (
    Change,
    ExceptionContext,
    has_operator,
    list_singles_and_all,
    prepend_lines,
)
from nbkit.grading.repair.operators.registry import on_exception, repair_operator
from nbkit.grading.repair.operators.syntax_errors import MULTIPLICATION_TITLE
from nbkit.grading.repair.patches import Patch, build_error_patch
from nbkit.grading.source.edits import (
    NodeReplacement,
    TextEdit,
    add_import,
    find_parenthesized_span,
    insert_statement,
    move_statement,
    render_template,
    replace_node_text,
    replace_operator,
)
from nbkit.grading.source.parsed_module import (
    ParsedModule,
    get_called_name,
    get_identifier,
    get_literal_number,
    is_self_attribute,
    is_store,
)
from nbkit.grading.source.queries import find_infinite_loops

_NUMPY_IMPORT = "import numpy as np\n"
_ELEMENTWISE_FUNCTIONS = {
    "exp": "exp",
    "log": "log",
    "sqrt": "sqrt",
    "fabs": "fabs",
    "pow": "power",
    "max": "maximum",
}


@repair_operator(
    on_exception("TypeError"), title="xor used instead of power", before="1.5 ^ 2", after="1.5 ** 2"
)
def replace_caret_with_power(context: ExceptionContext) -> Iterator[Patch]:
    """Yield a patch that replaces every `^` in the failing statement with `**`, if there is any."""
    edits = [
        replace_operator(context, node.left, node.right, "**")
        for node in context.find_in_statement(ast.BinOp)
        if has_operator(node, ast.BitXor)
    ]
    if edits:
        line = context.get_line_number(edits[0].start)
        yield build_error_patch(line, "`^` is bitwise xor in Python. A power needs `**`.", edits)


@repair_operator(
    on_exception("TypeError", message="not callable"),
    title="value called as a function",
    before="v = 1\na = 2(v)",
    after="v = 1\na = 2 * (v)",
)
def replace_call_of_value(context: ExceptionContext) -> Iterator[Patch]:
    """Yield a patch for each call in the statement, if the exception says "not callable".

    `v()` becomes `v`. `v(x)` becomes `v * (x)` if the called object is a number, and otherwise
    `v[x]`. A patch requires validation unless `v` is a literal, a binary operation or pi.
    """
    is_number = re.search("int|float", context.exception.message)
    for call in context.find_in_statement(ast.Call):
        callee, title = context.get_text(call.func), ""
        callee_end, end = find_parenthesized_span(context, call.func)[1], context.get_end(call)
        start = context.masked_source.index("(", callee_end)
        if not call.args:
            advice, edit = "Remove the `()`.", TextEdit(callee_end, end, "")
        elif is_number:
            advice, edit = "A multiplication needs `*`.", TextEdit(callee_end, start, " * ")
            title = MULTIPLICATION_TITLE
        else:
            advice = "An index needs square brackets."
            edit = TextEdit(start, end, f"[{context.source[start + 1 : end - 1]}]")
        is_evident = isinstance(call.func, ast.Constant | ast.BinOp) or callee.endswith(".pi")
        yield build_error_patch(
            call.lineno, f"`{callee}` is not a function. {advice}", [edit], not is_evident, title
        )


@repair_operator(
    on_exception("TypeError", "ValueError"),
    title="wrong loop iterable",
    before="a = [i for i in 3]",
    after="a = [i for i in range(3)]",
)
def wrap_loop_iterable(context: ExceptionContext) -> Iterator[Patch]:
    """Yield patches that correct the iterable of a loop, according to the exception message.

    If unpacking failed, `x` becomes `x.items()` or `enumerate(x)`. If `x` is not iterable, it
    becomes `range(x)`. If an argument of `range` is not an integer, it becomes `len(x)`. The
    patches require validation, except `x.items()` if `x` is only ever assigned a dict.
    """
    error = context.exception.message
    for node in context.find_in_statement(ast.expr):
        parent, text = context.parents[node], context.get_text(node)
        is_iterable = getattr(parent, "iter", None) is node
        if is_iterable and "unpack" in error:
            problem = f"The elements of `{text}` do not match the loop variables."
            values = _find_assigned_values(context, node)
            is_dict = bool(values) and all(
                isinstance(value, ast.Dict | ast.DictComp)
                or get_called_name(value) in ("dict", "defaultdict")
                for value in values
            )
            yield _build_replacement_patch(context, problem, node, t"{node}.items()", not is_dict)
            yield _build_replacement_patch(context, problem, node, t"enumerate({node})")
        elif is_iterable and "not iterable" in error:
            yield _build_replacement_patch(
                context, f"`{text}` is a number.", node, t"range({node})"
            )
        elif get_called_name(parent) == "range" and text != "range" and "integer" in error:
            yield _build_replacement_patch(
                context, f"`range` needs an integer, not `{text}`.", node, t"len({node})"
            )


@repair_operator(
    on_exception("TypeError", message="data type"),
    title="shape is not a tuple",
    before=_NUMPY_IMPORT + "a = np.zeros(2, 3)",
    after=_NUMPY_IMPORT + "a = np.zeros((2, 3))",
)
def wrap_shape_in_tuple(context: ExceptionContext) -> Iterator[Patch]:
    """Yield a patch that turns `zeros(a, b)` into `zeros((a, b))`, and likewise `ones` and `empty`.

    The patch changes every such call in the statement. The exception must mention a data type.
    """
    calls = [
        call
        for call in context.find_in_statement(ast.Call)
        if get_called_name(call) in ("zeros", "ones", "empty")
        and len(call.args) > 1
        and not isinstance(call.args[0], ast.Tuple | ast.List)
    ]
    edits = [
        TextEdit(offset, offset, parenthesis)
        for call in calls
        for offset, parenthesis in [
            (find_parenthesized_span(context, call.args[0])[0], "("),
            (find_parenthesized_span(context, call.args[-1])[1], ")"),
        ]
    ]
    if calls:
        name = context.get_text(calls[0].func)
        yield build_error_patch(
            calls[0].lineno,
            f"`{name}` takes the shape as one tuple, as in `{name}((2, 3))`.",
            edits,
        )


@repair_operator(
    on_exception("AttributeError", message="ndarray.* '(count|index)'"),
    title="array used as a list",
    before=_NUMPY_IMPORT + "n = np.ones(2).count(1)",
    after=_NUMPY_IMPORT + "n = list(np.ones(2)).count(1)",
)
def convert_array_to_list(context: ExceptionContext) -> Iterator[Patch]:
    """Yield patches that pass an array to `list` where its missing `count` or `index` is called."""
    for node in context.find_in_statement(ast.Attribute):
        if node.attr == context.name:
            problem = (
                f"`{context.get_text(node.value)}` is a NumPy array, "
                f"which has no method `{node.attr}`."
            )
            yield _build_replacement_patch(
                context, problem, node.value, t"list({node.value})", requires_validation=False
            )


@repair_operator(
    on_exception("TypeError", "ValueError", message="scalar|real number|ambiguous"),
    title="scalar function applied to an array",
    before=_NUMPY_IMPORT + "import math\na = math.log(np.ones(2))",
    after=_NUMPY_IMPORT + "import math\na = np.log(np.ones(2))",
)
def replace_math_with_numpy(context: ExceptionContext) -> Iterator[Patch]:
    """Yield patches that replace `math` functions and `max(a, b)` with elementwise NumPy functions.

    The exception must say that a scalar was expected. There is one patch for each call in the
    statement, and a last one for all of them. Each imports NumPy if necessary. The patches require
    validation if the argument was a list or a call receives an attribute of `self`.
    """
    calls = context.find_in_statement(ast.Call)
    replacements = [
        NodeReplacement(call.func, f"{context.numpy_alias or 'np'}.{_ELEMENTWISE_FUNCTIONS[name]}")
        for call in calls
        if (name := context.get_text(call.func).removeprefix("math.")) in _ELEMENTWISE_FUNCTIONS
        and len(call.args) == (2 if name in ("max", "pow") else 1)
    ]
    imports = [] if context.numpy_alias else [add_import(context, "import numpy as np")]
    # A list or an attribute such as `self.prior` more often lacks an index.
    is_guess = "real number" in context.exception.message or any(
        is_self_attribute(argument) for call in calls for argument in call.args
    )
    for group in list_singles_and_all(replacements):
        names = " and ".join(dict.fromkeys(f"`{replacement.text}`" for replacement in group))
        message = f"A function for single numbers receives a list or an array. Use {names}."
        yield build_error_patch(group[0].node.lineno, message, [*group, *imports], is_guess)


@repair_operator(
    on_exception("TypeError", "AttributeError", message="list|sequence|scalar index"),
    title="list used as an array",
    before=_NUMPY_IMPORT + "rows = [1, 2]\na = rows[np.ones(2) > 0]",
    after=_NUMPY_IMPORT + "rows = np.array([1, 2])\na = rows[np.ones(2) > 0]",
)
def convert_list_to_array(context: ExceptionContext) -> Iterator[Patch]:
    """Yield patches that pass a list variable that the statement uses as an array to `np.array`.

    `_iter_conversions` gives the positions of the conversion. A patch requires validation unless
    the list has a mask or tuple as its index, or lacks the attribute that the exception names.
    Nothing is yielded if the module does not import NumPy.
    """
    for node in context.find_in_statement(ast.expr) if context.numpy_alias else []:
        name, parent = context.get_text(node), context.parents[node]
        index = parent.slice if isinstance(parent, ast.Subscript) and node is parent.value else None
        needs_array = (
            isinstance(index, ast.Compare | ast.Tuple)
            or getattr(parent, "attr", None) == context.name
        )
        # In these uses the fault may instead be a wrong index or a missing one.
        may_need_array = isinstance(parent, ast.BinOp | ast.UnaryOp | ast.AugAssign) or (
            index and not isinstance(index, ast.Constant | ast.Slice)
        )
        if name in context.exception.list_variables and (needs_array or may_need_array):
            message = (
                f"`{name}` is not a NumPy array. Convert it with `{context.numpy_alias}.array`."
            )
            for line, change in _iter_conversions(context, node, f"{context.numpy_alias}.array"):
                yield build_error_patch(line, message, [change], not needs_array)


@repair_operator(
    on_exception("ValueError", message="shape"),
    title="shapes do not broadcast",
    before=_NUMPY_IMPORT + "n = np.ones(2)\nm = np.ones((2, 3)) / n",
    after=_NUMPY_IMPORT + "n = np.ones(2)\nm = np.ones((2, 3)) / n[:, None]",
)
def add_broadcast_axis(context: ExceptionContext) -> Iterator[Patch]:
    """Yield patches that each append `[:, None]` to one non-constant operand of the statement.

    The exception must mention a shape. All the patches require validation.
    """
    for node in context.find_in_statement(ast.expr):
        is_operand = isinstance(context.parents[node], ast.BinOp | ast.Compare | ast.AugAssign)
        is_constant = get_literal_number(node) is not None or get_identifier(node) == "pi"
        if is_operand and not is_constant and not is_store(node):
            problem = "The shapes of the operands are incompatible."
            yield _build_replacement_patch(context, problem, node, t"{node}[:, None]")


@repair_operator(
    on_exception("KeyError", "IndexError"),
    title="entry not initialized",
    before="n = {}\nn[0] += 1",
    after="n = {}\nn[0] = n.get(0, 0) + 1",
)
def initialize_container_entry(context: ExceptionContext) -> Iterator[Patch]:
    """Yield a patch that creates the missing entry that the failing statement updates.

    `d[k] += v` is rewritten with `get`, `d[k].append(v)` with `setdefault`, and `items[i] = v` with
    `append`. Every assignment to the container must create an empty dict for the first two forms,
    and an empty list for the third. A tuple key gets no patch.
    """
    empty_literals = {"{}", "dict()"}
    match context.statement:
        case ast.AugAssign(ast.Subscript(container, key), ast.Add(), value):
            template = t"{container}[{key}] = {container}.get({key}, 0) + {value}"
        case ast.Expr(ast.Call(ast.Attribute(ast.Subscript(container, key), "append"), [value])):
            template = t"{container}.setdefault({key}, []).append({value})"
        case ast.Assign([ast.Subscript(container, key)], value):
            template, empty_literals = t"{container}.append({value})", {"[]", "list()"}
        case _:
            return
    initial_values = set(map(context.get_text, _find_assigned_values(context, container)))
    if initial_values and initial_values <= empty_literals and not isinstance(key, ast.Tuple):
        name, text = context.get_text(container), render_template(context, template)
        message = f"`{name}` starts empty, so this entry does not exist yet. Write `{text}`."
        yield build_error_patch(
            context.statement.lineno, message, [replace_node_text(context, context.statement, text)]
        )


@repair_operator(
    on_exception(INFINITE_LOOP),
    title="infinite loop",
    before="i = 0\nwhile i < 2:\n    a = i",
    after="i = 0\nwhile i < 2:\n    a = i\n    i += 1",
)
def increment_loop_counter(context: ExceptionContext) -> Iterator[Patch]:
    """Yield a patch that increments the counter at the end of an infinite `while` loop.

    The loop must be or enclose the failing statement, and its condition must compare a variable
    with `<`, `<=` or `!=`. If the statement after the loop updates that variable, the patch moves
    it into the loop. Otherwise it inserts `counter += 1`.
    """
    enclosing_statements = [context.statement, *context.iter_ancestors(context.statement)]
    for loop in reversed(find_infinite_loops(context.tree)):
        match loop.test:
            case ast.Compare(ast.Name(counter), [ast.Lt() | ast.LtE() | ast.NotEq()]) if (
                loop in enclosing_statements
            ):
                message = f"This loop never ends, because `{counter}` does not change inside it."
                edits = [insert_statement(context, loop.body[-1], f"{counter} += 1", after=True)]
                following = dict(itertools.pairwise(context.get_block(loop))).get(loop)
                if (
                    isinstance(following, ast.AugAssign)
                    and get_identifier(following.target) == counter
                ):
                    edits = move_statement(context, following, loop.body[-1], after=True)
                yield build_error_patch(loop.lineno, message, edits)


def _build_replacement_patch(
    module: ParsedModule,
    problem: str,
    node: ast.expr,
    template: Template,
    requires_validation: bool = True,
) -> Patch:
    """Return an error patch that replaces `node` with `template`, reported at the line of `node`.

    The message is the sentence `problem`, followed by the instruction to write the new text.
    """
    message = f"{problem} Write `{render_template(module, template)}`."
    return build_error_patch(
        node.lineno, message, [NodeReplacement(node, template)], requires_validation
    )


def _find_assigned_values(module: ParsedModule, variable: ast.expr) -> list[ast.expr]:
    """Return the right side of each assignment to `variable` that is in scope at `variable`.

    For an attribute of `self`, the assignments of the whole module count.
    """
    return [
        assignment.value
        for assignment in module.find_all(ast.Assign)
        if module.get_text(assignment.targets[0]) == module.get_text(variable)
        and (
            is_self_attribute(variable)
            or module.find_function(assignment) in (None, *module.iter_ancestors(variable))
        )
    ]


def _iter_conversions(
    context: ExceptionContext, variable: ast.expr, converter: str
) -> Iterator[tuple[int, Change]]:
    """Yield the line to report and the change for each way to pass `variable` to `converter`.

    A parameter is first converted at the start of its function: alone, and then together with all
    parameters that hold lists. Next, each assigned value other than `[]` is converted. Last,
    `variable` is converted where it is used.
    """
    name, parameters = context.get_text(variable), context.get_parameter_names(variable)
    if isinstance(context.scope, ast.FunctionDef) and name in parameters:
        for names in (
            [name],
            [item for item in parameters if item in context.exception.list_variables],
        ):
            lines = [f"{parameter} = {converter}({parameter})" for parameter in names]
            yield variable.lineno, prepend_lines(context, context.scope, lines)
    for node in [*_find_assigned_values(context, variable), variable]:
        if context.get_text(node) != "[]":
            yield node.lineno, NodeReplacement(node, t"{converter}({node})")
