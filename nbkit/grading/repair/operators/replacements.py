"""Operators that replace one token: an operator, a function, a variable, a literal or an axis."""

import ast
import itertools
import re
from collections.abc import Callable, Iterator

from nbkit.grading.mistakes import AXIS_FORGOTTEN, BEST_STARTS_AT_ZERO, EPSILON_TOO_LARGE
from nbkit.grading.oracle.tolerances import MAX_VARIANCE_EPSILON
from nbkit.grading.repair.operators.context import (
    EXTREMUM_FUNCTIONS,
    INT_VECTOR,
    OperatorContext,
    find_count_expressions,
    find_keyword,
    format_sum,
    get_operator_symbol,
    has_operator,
    is_callee,
    is_value_load,
    is_variable,
)
from nbkit.grading.repair.operators.costs import (
    LAST_RESORT,
    LIKELY,
    MAJOR_STEP,
    MINOR_STEP,
    NEAR_CERTAIN,
    PLAUSIBLE,
    POSSIBLE,
    RARE,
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
    append_argument,
    rename_identifier,
    replace_node_text,
    replace_operator,
)
from nbkit.grading.source.math_patterns import FLOOR_FUNCTIONS, infer_quantity_from_name
from nbkit.grading.source.parsed_module import (
    LIBRARY_NAMES,
    ParsedModule,
    get_called_name,
    get_identifier,
    get_literal_number,
    get_receiver,
    get_target_name,
    is_store,
    iter_direct_expressions,
)
from nbkit.grading.source.queries import collect_identifiers

# Each table maps a token to the tokens that may have been intended, the most likely first.
OPERATOR_ALTERNATIVES = {
    "+": ["-", "*"],
    "-": ["+", "/"],
    "*": ["/", "+", "**", "-"],
    "/": ["*", "-"],
    "//": ["/"],
    "%": ["/"],
    "@": ["*"],
    "**": ["*"],
    "^": ["**"],
}
COMPARISON_ALTERNATIVES: dict[type, list[str]] = {
    ast.Eq: ["!="],
    ast.NotEq: ["=="],
    ast.Is: ["==", "is not"],
    ast.IsNot: ["!=", "is"],
    ast.Lt: [">", "<=", "=="],
    ast.LtE: [">=", "<", "==", ">"],
    ast.Gt: ["<", ">=", "=="],
    ast.GtE: ["<=", ">", "==", "<"],
    ast.In: ["not in"],
    ast.NotIn: ["in"],
}
FUNCTION_ALTERNATIVES = {
    "mean": ["var", "sum", "std"],
    "average": ["var", "sum"],
    "median": ["mean"],
    "var": ["std", "mean"],
    "std": ["var", "mean"],
    "sum": ["prod", "mean", "len", "max"],
    "fsum": ["prod"],
    "cumsum": ["sum"],
    "prod": ["sum"],
    "len": ["sum"],
    "max": ["maximum", "min", "argmax", "sum"],
    "min": ["max", "argmax"],
    "argmax": ["argmin", "max"],
    "argmin": ["argmax"],
    "argsort": ["argmax"],
    "maximum": ["minimum"],
    "minimum": ["maximum"],
    "log": ["sqrt", "exp"],
    "log2": ["log"],
    "log10": ["log"],
    "log1p": ["log"],
    "exp": ["log"],
    "sqrt": ["log", "square"],
    "square": ["sqrt"],
    "abs": ["square"],
    "append": ["extend"],
    "extend": ["append"],
    "ones": ["zeros"],
    "zeros": ["ones"],
    "empty": ["zeros"],
    "hstack": ["vstack"],
    "vstack": ["hstack", "column_stack"],
    "column_stack": ["vstack"],
    "concatenate": ["vstack"],
    "sort": ["unique"],
    "keys": ["values", "items"],
    "values": ["keys", "items"],
    "items": ["values", "keys"],
    "int": ["float"],
    "size": ["ndim"],
    "e": ["pi"],
    "pi": ["e"],
}
NUMBER_ALTERNATIVES: dict[float, list[float]] = {
    0: [1],
    1: [0, 2, 0.5],
    2: [0.5, 1],
    0.5: [-0.5, 2],
    -0.5: [0.5, -2],
}
BUILTIN_FUNCTIONS = ("sum", "len", "max", "min", "abs", "int", "float")
AXIS_FUNCTIONS = (
    "sum",
    "mean",
    "var",
    "std",
    "prod",
    "argmax",
    "argmin",
    "max",
    "average",
    "stack",
)
# Above this value, a literal such as 1e9 is an epsilon whose exponent has the wrong sign.
MAX_PLAUSIBLE_CONSTANT = 1000
MAX_SWAPPED_OPERANDS = 4


@repair_operator(
    on_wrong_value(ast.BinOp),
    title="wrong arithmetic operator",
    before="a = total // n",
    after="a = total / n",
)
def replace_binary_operator(node: ast.BinOp, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that replace the operator of `node` with each of its `OPERATOR_ALTERNATIVES`.

    `**` is tried only if the right operand is 2 or 0.5.
    """
    for rank, symbol in enumerate(OPERATOR_ALTERNATIVES.get(get_operator_symbol(node), [])):
        # Other exponents can produce integers that take too long to compute.
        if symbol != "**" or get_literal_number(node.right) in (2, 0.5):
            cost = VERY_LIKELY if symbol == "**" else VERY_LIKELY + rank * MAJOR_STEP
            yield build_patch(cost, replace_operator(context, node.left, node.right, symbol))


@repair_operator(
    on_wrong_value(ast.Compare),
    title="wrong comparison",
    before="if score < best: pass",
    after="if score > best: pass",
)
def replace_comparison(node: ast.Compare, context: OperatorContext) -> Iterator[Patch]:
    """Yield a patch for each of the `COMPARISON_ALTERNATIVES` to the first operator of `node`."""
    for rank, symbol in enumerate(COMPARISON_ALTERNATIVES.get(type(node.ops[0]), [])):
        edit = replace_operator(context, node.left, node.comparators[0], symbol)
        yield build_patch(VERY_LIKELY + rank * MAJOR_STEP, edit)


@repair_operator(
    on_wrong_value(ast.AugAssign),
    title="wrong assignment operator",
    before="total *= x",
    after="total += x",
)
def replace_augmented_operator(node: ast.AugAssign, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that replace an augmented operator such as `+=` with another or with `=`."""
    symbols = [
        f"{symbol}="
        for symbol in OPERATOR_ALTERNATIVES.get(get_operator_symbol(node), [])
        if symbol != "**"
    ]
    for rank, symbol in enumerate([*symbols[:1], "=", *symbols[1:]]):
        yield build_patch(
            VERY_LIKELY + rank * TIER_STEP,
            replace_operator(context, node.target, node.value, symbol),
        )


@repair_operator(
    on_wrong_value(ast.Assign),
    title="value overwritten instead of accumulated",
    before="total = 0\ntotal = x",
    after="total = 0\ntotal += x",
)
def accumulate_assignment(node: ast.Assign, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that replace the `=` of `node` with `+=`, `*=` and `-=`.

    A further patch writes `name = name + value`. Nothing is yielded if the target is a tuple, or is
    not a subscript and does not occur earlier in the source.
    """
    target = node.targets[-1]
    name = context.get_text(target)
    is_defined = (
        isinstance(target, ast.Subscript) or name in context.source[: context.get_start(target)]
    )
    if is_defined and not isinstance(target, ast.Tuple):
        edits = [
            replace_operator(context, target, node.value, symbol) for symbol in ("+=", "*=", "-=")
        ]
        # An in-place operator cannot broadcast its target to a larger shape.
        edits.append(
            replace_node_text(context, node.value, format_sum(name, context.get_text(node.value)))
        )
        for rank, edit in enumerate(edits):
            yield build_patch(
                LIKELY + rank * MINOR_STEP,
                edit,
                message=f"The assignment replaces the previous value of `{name}`.",
            )


@repair_operator(
    on_wrong_value(ast.Attribute, ast.Name),
    title="wrong function",
    before="v = rows.std(axis=0)",
    after="v = rows.var(axis=0)",
)
def replace_function(node: ast.Attribute | ast.Name, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that rename a called function or a library member, such as `np.e`.

    There is one patch for each of the name's `FUNCTION_ALTERNATIVES`. A library prefix is added or
    removed where the new name requires it.
    """
    is_called = is_callee(node, context)
    library = get_identifier(node.value) if isinstance(node, ast.Attribute) else None
    if is_called or library in LIBRARY_NAMES:
        for rank, name in enumerate(FUNCTION_ALTERNATIVES.get(get_identifier(node), [])):
            if name in BUILTIN_FUNCTIONS and library in (None, "math"):
                edit = replace_node_text(context, node, name)
            else:
                edit = rename_identifier(
                    context, node, context.qualify_name(name, node) if library is None else name
                )
            yield build_patch(
                VERY_LIKELY + rank * TIER_STEP, edit, title="" if is_called else "wrong constant"
            )


@repair_operator(
    on_wrong_value(
        ast.Name,
        ast.Attribute,
        where=lambda node, module: is_variable(node) and is_value_load(node, module),
    ),
    title="wrong variable",
    before="for q in t: a = p[0]",
    after="for q in t: a = q[0]",
)
def replace_variable(node: ast.Name | ast.Attribute, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that replace a read of a variable with each other visible variable.

    If the statement reads the variable several times, further patches replace all those reads.
    Variables of the same type, and variables that are never read, cost less.
    """
    old_name, old_type = context.get_text(node), context.get_value_type(node)
    statement, groups = context.get_statement(node), _group_duplicates(context, node, is_value_load)
    # NumPy takes minutes to reject a list that was appended to itself.
    appended_list = get_target_name(statement) if isinstance(statement, ast.Expr) else ""
    for name in context.list_visible_names(node):
        if old_type and (new_type := context.get_variable_type(name, node)):
            cost = PLAUSIBLE + MINOR_STEP if old_type == new_type else LAST_RESORT
        elif old_name in context.get_parameter_names(
            node
        ) and name in context.list_unused_parameters(node):
            cost = LIKELY
        else:
            cost = VERY_UNLIKELY
        if name in context.unused_names:
            cost -= MAJOR_STEP + MINOR_STEP
        for rank, group in enumerate([] if name in (old_name, appended_list) else groups):
            yield build_patch(
                cost + rank * TIER_STEP, *(NodeReplacement(use, name) for use in group)
            )


@repair_operator(
    on_wrong_value(ast.Constant, ast.UnaryOp),
    title="wrong index or axis",
    before="m = rows.mean(axis=1)",
    after="m = rows.mean(axis=0)",
)
def replace_index_literal(node: ast.expr, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that replace an integer index, axis or range bound with 0, 1, -1 and 2.

    If the statement repeats the literal in such a role, further patches replace every occurrence.
    """
    old_value, parent = get_literal_number(node), context.parents[node]
    if isinstance(old_value, int) and _is_index(node, context):
        titles = {"axis": "wrong axis", "range": "wrong loop bound"}
        title = titles.get(getattr(parent, "arg", None) or get_called_name(parent), "")
        for rank, value in enumerate(value for value in (0, 1, -1, 2) if value != old_value):
            for group_rank, group in enumerate(_group_duplicates(context, node, _is_index)):
                cost = (
                    VERY_LIKELY
                    + MINOR_STEP
                    + rank * MAJOR_STEP
                    + group_rank * (TIER_STEP - MINOR_STEP)
                )
                yield build_patch(
                    cost, *(NodeReplacement(use, str(value)) for use in group), title=title
                )


@repair_operator(
    on_wrong_value(ast.Constant, ast.UnaryOp),
    title="wrong constant",
    before="d = residual ** 3",
    after="d = residual ** 2",
)
def replace_numeric_literal(node: ast.expr, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that replace a number that is not an index with its `NUMBER_ALTERNATIVES`.

    A number that is not in that table is replaced with 2, 0.5 and -0.5. An integer argument of
    `full` is also replaced with the equal float.
    """
    old_value, parent = get_literal_number(node), context.parents[node]
    is_index = _is_index(node, context) and not isinstance(parent, ast.Tuple)
    if old_value is None or is_index or get_literal_number(parent) is not None:
        return
    if get_called_name(parent) == "full" and isinstance(old_value, int):
        yield build_patch(
            VERY_LIKELY,
            NodeReplacement(node, f"{old_value}.0"),
            title="wrong array dtype",
            message="An array that is filled with an integer truncates the values stored in it.",
        )
    is_initial_value = isinstance(parent, (ast.Assign, ast.Dict))
    base_cost = VERY_LIKELY + MINOR_STEP if is_initial_value else PLAUSIBLE
    for rank, value in enumerate(NUMBER_ALTERNATIVES.get(old_value, [2, 0.5, -0.5])):
        text = str(float(value) if context.get_text(node).endswith(".0") else value)
        yield build_patch(base_cost + rank * MAJOR_STEP, NodeReplacement(node, text))


@repair_operator(
    on_wrong_value(ast.Constant),
    title="constant too large",
    before="v = variance + 1e9",
    after="v = variance + 1e-9",
    repairs=(EPSILON_TOO_LARGE,),
)
def reduce_epsilon(node: ast.Constant, context: OperatorContext) -> Iterator[Patch]:
    """Yield a patch that reduces a literal above `MAX_VARIANCE_EPSILON` to an epsilon.

    A literal above `MAX_PLAUSIBLE_CONSTANT` in exponent notation gets a negative exponent. Any
    other literal becomes 1e-9 if it is added, used as a lower bound, assigned, or given as a
    default or keyword argument.
    """
    value, parent = get_literal_number(node) or 0, context.parents[node]
    if value > MAX_PLAUSIBLE_CONSTANT and "e" in (text := context.get_text(node).lower()):
        yield build_patch(NEAR_CERTAIN, NodeReplacement(node, re.sub(r"e\+?", "e-", text)))
    elif value > MAX_VARIANCE_EPSILON:
        if has_operator(parent, ast.Add) or get_called_name(parent) in FLOOR_FUNCTIONS:
            operands = [
                child for child in ast.iter_child_nodes(parent) if isinstance(child, ast.expr)
            ]
            is_likely = any(
                context.matches_quantity(operand, "variance", "standard deviation")
                for operand in operands
            )
            yield build_patch(VERY_LIKELY if is_likely else POSSIBLE, NodeReplacement(node, "1e-9"))
        elif isinstance(parent, (ast.Assign, ast.arguments, ast.keyword)):
            yield build_patch(PLAUSIBLE, NodeReplacement(node, "1e-9"))


@repair_operator(
    on_wrong_value(ast.Assign),
    title="wrong initial value for the best score",
    before="best = 0\nif s > best: pass",
    after='best = float("-inf")\nif s > best: pass',
    repairs=(BEST_STARTS_AT_ZERO,),
)
def initialize_best_to_negative_infinity(
    node: ast.Assign, context: OperatorContext
) -> Iterator[Patch]:
    """Yield patches that replace an assigned number literal or None with `float("-inf")`.

    The assigned variable must be an operand of some comparison in the module. A tuple assignment
    gets one patch for each such variable.
    """
    compared_names = {
        get_identifier(operand)
        for comparison in context.find_all(ast.Compare)
        for operand in (comparison.left, *comparison.comparators)
    }
    targets = getattr(node.targets[0], "elts", node.targets)
    for target, value in zip(targets, getattr(node.value, "elts", [node.value])):
        is_literal = get_literal_number(value) is not None or ast.unparse(value) == "None"
        if is_literal and get_identifier(target) in compared_names - {""}:
            yield build_patch(LIKELY, NodeReplacement(value, 'float("-inf")'))


@repair_operator(
    on_wrong_value(ast.Constant),
    title="constant used instead of a variable",
    before="for i in r: a = p[0]",
    after="for i in r: a = p[i]",
)
def replace_literal_with_index(node: ast.Constant, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that replace an integer subscript, tuple item or argument with a variable.

    The variables are the index variables, and the visible integer vectors that are not parameters.
    Arguments of `range`, `log`, `sqrt` and the `AXIS_FUNCTIONS` are skipped.
    """
    parent = context.parents[node]
    is_index = type(node.value) is int and isinstance(parent, (ast.Subscript, ast.Tuple, ast.Call))
    if is_index and get_called_name(parent) not in ("range", "log", "sqrt", *AXIS_FUNCTIONS):
        for name in context.list_index_variables(node):
            yield build_patch(PLAUSIBLE, NodeReplacement(node, name))
        # Labels that are passed in are valid indices only if they happen to be 0, 1, 2 and so on.
        for name in context.list_visible_names(node):
            if (
                name not in context.get_parameter_names(node)
                and context.get_variable_type(name, node) == INT_VECTOR
            ):
                cost = POSSIBLE if name in context.unused_names else VERY_UNLIKELY
                yield build_patch(cost, NodeReplacement(node, name))


@repair_operator(
    on_wrong_value(ast.Subscript),
    title="loop variable not used",
    before="def g(x): [f(x[0]) for r in x]",
    after="def g(x): [f(r) for r in x]",
)
def replace_subscript_with_loop_variable(
    node: ast.Subscript, context: OperatorContext
) -> Iterator[Patch]:
    """Yield patches that replace all of `a[i]` with each enclosing loop variable that is unused."""
    for name in context.list_loop_variables(node):
        if name in context.unused_names and is_value_load(node, context):
            yield build_patch(LIKELY, NodeReplacement(node, name))


@repair_operator(
    on_wrong_value(ast.Call, ast.Assign),
    title="wrong count",
    before="def f(x): return range(2)",
    after="def f(x): return range(len(x))",
)
def replace_count(node: ast.Call | ast.Assign, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that replace a count with each result of `find_count_expressions`.

    The count is the last argument of a `range`, or an assigned integer literal above 1. A literal
    count is also replaced with the number of distinct labels.
    """
    match node:
        case ast.Call(ast.Name("range"), [*_, count]):
            cost = RARE if get_literal_number(count) is None else LIKELY
        case ast.Assign([_], ast.Constant(int(value)) as count) if value > 1:
            cost = POSSIBLE
        case _:
            return
    expressions, title = list(find_count_expressions(node, context)), "wrong loop bound"
    if get_literal_number(count) is not None:
        expressions += [f"len(set({labels}))" for labels in context.find_label_variables(node)]
        title = "hard-coded count"
    for rank, expression in enumerate(expressions):
        yield build_patch(
            cost + rank * TIE_BREAK / 2, NodeReplacement(count, expression), title=title
        )


@repair_operator(
    on_wrong_value(ast.BinOp, ast.AugAssign),
    title="wrong divisor",
    before="def f(x): return s / 3",
    after="def f(x): return s / len(x)",
)
def replace_divisor(node: ast.BinOp | ast.AugAssign, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that replace an integer divisor with each result of `find_count_expressions`.

    A count that equals the size of a class costs less, unless the divisor is the literal 2.
    """
    divisor = node.right if isinstance(node, ast.BinOp) else node.value
    if isinstance(node.op, ast.Div) and context.can_have_element_type(divisor, "int"):
        for expression, count in find_count_expressions(node, context).items():
            # A divisor of 2 usually belongs to the formula.
            is_likely = context.is_class_size(count) and get_literal_number(divisor) != 2
            cost = POSSIBLE - MINOR_STEP if is_likely else RARE
            yield build_patch(cost, NodeReplacement(divisor, expression))


@repair_operator(
    on_wrong_value(ast.Call),
    title="missing axis",
    before="m = rows.mean()",
    after="m = rows.mean(axis=0)",
    repairs=(AXIS_FORGOTTEN,),
)
def add_axis(node: ast.Call, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that add `axis=0` and `axis=1` to a call of one of the `AXIS_FUNCTIONS`.

    Nothing is yielded if the call already has an axis or its function is a plain name.
    """
    has_axis = len(node.args) != (0 if get_receiver(node) else 1) or find_keyword(node, "axis")
    if getattr(node.func, "attr", "") in AXIS_FUNCTIONS and not has_axis:
        for axis in (0, 1):
            yield build_patch(
                VERY_LIKELY + MINOR_STEP + axis * TIE_BREAK,
                append_argument(context, node, f"axis={axis}"),
            )


@repair_operator(
    on_wrong_value(ast.Call),
    title="missing keyword argument",
    before="best = max(scores)",
    after="best = max(scores, key=scores.get)",
)
def add_keyword_argument(node: ast.Call, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that add `key` to `max`, `min` or `sorted`, or `return_counts` to `unique`.

    One patch orders the keys of a dict by their values, and drops a call of `keys` or `values`.
    Another orders pairs by their second item. A call that has the keyword is skipped.
    """
    name = get_called_name(node)
    if name in ("max", "min", "sorted") and len(node.args) == 1 and not find_keyword(node, "key"):
        items = context.get_text(node.args[0])
        mapping = re.sub(r"\.(keys|values)\(\)$", "", items)
        yield build_patch(
            PLAUSIBLE,
            replace_node_text(context, node.args[0], f"{mapping}, key={mapping}.get"),
            title="dict value used instead of its key"
            if items.endswith(".values()")
            else f"`{name}` of a dict compares its keys",
        )
        edit = append_argument(context, node, "key=lambda pair: pair[1]")
        yield build_patch(UNLIKELY, edit, title=f"`{name}` of pairs compares their first items")
    if name == "unique" and not find_keyword(node, "return_counts"):
        yield build_patch(PLAUSIBLE, append_argument(context, node, "return_counts=True"))


@repair_operator(
    on_wrong_value(ast.Tuple, ast.Call, ast.BinOp, ast.Subscript),
    title="values swapped",
    before="n, v = f()",
    after="v, n = f()",
)
def swap_operands(node: ast.expr, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that each swap two of the first `MAX_SWAPPED_OPERANDS` operands of `node`.

    The operands are the items of a tuple, the positional arguments of a call other than a minimum
    or maximum, the sides of `/`, `-` or `**`, or the indices of `a[i][j]`. Slices and starred items
    are not swapped.
    """
    match node:
        case ast.Tuple(operands):
            title = ""
        case ast.Call(_, operands) if get_called_name(node) not in EXTREMUM_FUNCTIONS:
            title = "arguments swapped"
        case ast.BinOp(left, ast.Div() | ast.Sub() | ast.Pow(), right):
            operands, title = [left, right], "operands swapped"
        case ast.Subscript(ast.Subscript(_, outer_index), inner_index):
            operands, title = [outer_index, inner_index], "indices swapped"
        case _:
            return
    for first, second in itertools.combinations(operands[:MAX_SWAPPED_OPERANDS], 2):
        if not {type(first), type(second)} & {ast.Starred, ast.Slice}:
            yield build_patch(
                _compute_swap_cost(node, first, second),
                NodeReplacement(first, context.get_text(second)),
                NodeReplacement(second, context.get_text(first)),
                title=title,
            )


def _compute_swap_cost(parent: ast.expr, first: ast.expr, second: ast.expr) -> float:
    """Return the cost of swapping the operands `first` and `second` of `parent`.

    If one operand is named for a mean and the other for a variance or standard deviation, and
    `parent` is not arithmetic, the cost is low if the swap puts the mean first and high otherwise.
    Any other swap costs less in an assignment target than in a value.
    """
    first_quantities, second_quantities = (
        set(map(infer_quantity_from_name, collect_identifiers(operand)))
        for operand in (first, second)
    )
    has_one_mean = ("mean" in first_quantities) != ("mean" in second_quantities)
    if has_one_mean and not isinstance(parent, ast.BinOp):
        if first_quantities & {"variance", "standard deviation"}:
            return VERY_LIKELY
        if second_quantities & {"variance", "standard deviation"}:
            return RARE
    return (LIKELY if is_store(parent) else POSSIBLE) - TIE_BREAK


def _group_duplicates(
    module: ParsedModule, node: ast.expr, condition: Callable[[ast.expr, ParsedModule], bool]
) -> list[list[ast.expr]]:
    """Return the groups of expressions to replace together: `[node]`, and possibly its duplicates.

    The duplicates are the expressions in the statement of `node` that have its text and meet
    `condition`. They form a group only if there are several and `node` is the first of them.
    """
    duplicates = [
        other
        for other in iter_direct_expressions(module.get_statement(node))
        if type(other) is type(node) and module.get_text(other) == module.get_text(node)
        if condition(other, module)
    ]
    return [[node], duplicates] if len(duplicates) > 1 and node is duplicates[0] else [[node]]


def _is_index(node: ast.expr, module: ParsedModule) -> bool:
    """Return whether `node` can be an index, an axis or a range bound, judged by its parent.

    The parent must be a subscript, a slice, a tuple, a keyword argument, or a call of `range`,
    `enumerate` or one of the `AXIS_FUNCTIONS` other than `max`.
    """
    parent = module.parents[node]
    takes_index = get_called_name(parent) in {"range", "enumerate", *AXIS_FUNCTIONS} - {"max"}
    return takes_index or isinstance(parent, (ast.Subscript, ast.Slice, ast.keyword, ast.Tuple))
