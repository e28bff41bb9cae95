"""Operators that remove an extra part of an expression or add a missing one."""

import ast
import itertools
from collections.abc import Iterator

from nbkit.grading.mistakes import FEATURES_UNCOMBINED, NORMALISER_DROPPED, ZERO_VARIANCE
from nbkit.grading.oracle.tolerances import MAX_VARIANCE_EPSILON
from nbkit.grading.repair.operators.context import (
    EXTREMUM_FUNCTIONS,
    INT_SCALAR,
    VALUE_NODE_TYPES,
    OperatorContext,
    find_count_expressions,
    find_quantity_expressions,
    has_operator,
    is_data_reference,
    is_stored_value,
    is_value_load,
)
from nbkit.grading.repair.operators.costs import (
    LAST_RESORT,
    LIKELY,
    MAJOR_STEP,
    MINOR_STEP,
    PLAUSIBLE,
    POSSIBLE,
    RARE,
    TIE_BREAK,
    UNLIKELY,
    VERY_LIKELY,
    VERY_RARE,
    VERY_UNLIKELY,
)
from nbkit.grading.repair.operators.registry import on_wrong_value, repair_operator
from nbkit.grading.repair.patches import Patch, build_patch
from nbkit.grading.source.edits import (
    ATOM_PRECEDENCE,
    LOWEST_PRECEDENCE,
    POWER_PRECEDENCE,
    PRODUCT_PRECEDENCE,
    UNARY_PRECEDENCE,
    NodeReplacement,
    TextEdit,
    find_parenthesized_span,
    get_precedence,
    remove_argument,
)
from nbkit.grading.source.math_patterns import infer_quantity_from_name
from nbkit.grading.source.parsed_module import (
    Comprehension,
    ParsedModule,
    get_called_name,
    get_identifier,
    get_literal_number,
    get_receiver,
    get_target_name,
    get_value_expression,
)

OFTEN_EXTRA_FUNCTIONS = ("sqrt", "log", "exp", "abs", "round", "int", "set", "sorted", "map")
# A value is better corrected where it is computed than where its variable is read.
EXTRA_COSTS: dict[type, float] = {ast.Name: 1.5}


def _is_float_operand(node: ast.expr, context: OperatorContext) -> bool:
    """Return whether `node` is read as data, may hold floats, and is not a number literal.

    Return False if the parent of `node` is a subscript, an attribute, a `for` statement, an
    expression statement, or a call of `len`, `range`, `zip` or `enumerate`.
    """
    parent = context.parents[node]
    is_container_use = isinstance(parent, (ast.Subscript, ast.Attribute, ast.For, ast.Expr)) or (
        get_called_name(parent) in ("len", "range", "zip", "enumerate")
    )
    is_data = is_value_load(node, context) and get_literal_number(node) is None
    return is_data and not is_container_use and context.can_have_element_type(node, "float")


@repair_operator(
    on_wrong_value(ast.BinOp, ast.BoolOp),
    title="extra operand",
    before="v = total / (n - 1)",
    after="v = total / n",
)
def remove_operand(node: ast.BinOp | ast.BoolOp, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that replace a binary or Boolean operation with one of its two operands.

    An operand is not removed if it is an epsilon or contains every use of pi in the module: the
    predictions on nominal inputs do not depend on either, but the formula needs them.
    """
    operands = node.values[:2] if isinstance(node, ast.BoolOp) else (node.left, node.right)
    for kept, removed in itertools.permutations(operands):
        has_all_pi_uses = 0 < _count_pi_uses(removed) == _count_pi_uses(context.tree)
        if not has_all_pi_uses and not _is_epsilon(removed, kept, context):
            cost = POSSIBLE if get_literal_number(removed) is None else LIKELY
            yield build_patch(cost, NodeReplacement(node, t"{kept}"))


@repair_operator(
    on_wrong_value(ast.UnaryOp), title="wrong sign", before="a = b - -c", after="a = b - c"
)
def remove_unary_operator(node: ast.UnaryOp, context: OperatorContext) -> Iterator[Patch]:
    """Yield a patch that deletes the operator of `node`, such as `-` or `not`."""
    title = "" if isinstance(node.op, ast.USub) else "inverted condition"
    yield build_patch(
        VERY_LIKELY + MINOR_STEP, NodeReplacement(node, t"{node.operand}"), title=title
    )


@repair_operator(
    on_wrong_value(ast.Call),
    title="extra function call",
    before="v = np.sqrt(total / n)",
    after="v = total / n",
)
def unwrap_call(node: ast.Call, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that replace the call `node` with the data that it receives.

    The data is the receiver of a method, either of the first two arguments of a minimum or maximum,
    the iterable of `map`, or else the first argument. Literals, generator expressions and starred
    arguments are skipped, and so is a minimum or maximum with an epsilon argument.
    """
    name = get_called_name(node)
    cost = LIKELY + TIE_BREAK if name in OFTEN_EXTRA_FUNCTIONS else UNLIKELY
    if receiver := get_receiver(node):
        operands = [receiver]
    elif name in EXTREMUM_FUNCTIONS:
        has_epsilon = any(_is_epsilon(argument, argument, context) for argument in node.args)
        operands = [] if has_epsilon else node.args[:2]
        # Removing the limit in `min(n, 2)` must come before changing `min` to `max`.
        if len(operands) > 1 and context.get_value_type(node) == INT_SCALAR:
            cost = VERY_LIKELY - MINOR_STEP
    else:
        operands = node.args[1:2] if name == "map" else node.args[:1]
    for operand in operands:
        if not isinstance(operand, (ast.Starred, ast.GeneratorExp, ast.Constant)):
            title = "value rounded" if "round" in name else ""
            yield build_patch(cost, NodeReplacement(node, t"{operand}"), title=title)


@repair_operator(
    on_wrong_value(ast.Call),
    title="extra argument",
    before="v = rows.var(axis=0, ddof=1)",
    after="v = rows.var(axis=0)",
)
def remove_extra_argument(node: ast.Call, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that each delete one number literal or keyword argument of the call `node`."""
    title = "wrong loop bound" if get_called_name(node) == "range" else ""
    literals = [argument for argument in node.args if get_literal_number(argument) is not None]
    for argument in literals + node.keywords:
        yield build_patch(VERY_LIKELY + TIE_BREAK, remove_argument(context, argument), title=title)


@repair_operator(
    on_wrong_value(ast.Subscript, ast.Attribute),
    title="extra index or slice",
    before="a = rows[1:]",
    after="a = rows",
    repairs=(ZERO_VARIANCE,),
)
def remove_subscript(
    node: ast.Subscript | ast.Attribute, context: OperatorContext
) -> Iterator[Patch]:
    """Yield a patch that turns `a[i]` or `a.T` into `a`. A slice or a mask costs less."""
    removal = NodeReplacement(node, t"{node.value}")
    match node:
        case ast.Subscript(_, index):
            is_selection = isinstance(index, ast.Slice) or ast.Compare in map(type, ast.walk(index))
            yield build_patch(VERY_LIKELY + MINOR_STEP if is_selection else UNLIKELY, removal)
        case ast.Attribute(_, "T"):
            yield build_patch(LIKELY, removal, title="extra transpose")


@repair_operator(
    on_wrong_value(ast.ListComp, ast.GeneratorExp),
    title="values wrongly filtered out",
    before="a = [v for v in r if v]",
    after="a = [v for v in r]",
    repairs=(ZERO_VARIANCE,),
)
def remove_filter(node: Comprehension, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that each delete the conditions of one `for` in the comprehension `node`."""
    for generator in node.generators:
        if generator.ifs:
            _, start = find_parenthesized_span(context, generator.iter)
            _, end = find_parenthesized_span(context, generator.ifs[-1])
            yield build_patch(UNLIKELY, TextEdit(start, end, ""))


@repair_operator(
    on_wrong_value(*VALUE_NODE_TYPES, where=_is_float_operand),
    title="missing function call",
    before="s = total + prior",
    after="s = total + log(prior)",
    repairs=(FEATURES_UNCOMBINED,),
)
def wrap_in_function(node: ast.expr, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that pass the float expression `node` to `log`, `sqrt` and `sum`.

    The patch for `sum` requires that `node` may be a container. A patch costs less if the quantity
    that `node` holds usually needs that function, as a prior needs `log`.
    """
    needs_log = context.matches_quantity(
        node,
        "prior",
        "density",
        "normalizer",
        "inverse normalizer",
        "standard deviation",
        "likelihood",
    )
    # The root belongs around all of `2 * pi * variance`, not around the variance in it.
    if _count_pi_uses(context.parents[node]):
        needs_root = isinstance(node, ast.BinOp) and _count_pi_uses(node) > 0
    else:
        needs_root = context.matches_quantity(node, "variance")
    functions = {
        "log": (_compute_wrap_cost(context, node, needs_log, "log prior"), "missing logarithm"),
        "sqrt": (
            _compute_wrap_cost(context, node, needs_root, "standard deviation"),
            "missing square root",
        ),
    }
    if context.can_be_sequence(node):
        needs_sum = context.matches_quantity(
            node, "log density", "density", "unnormalized log density"
        )
        functions["sum"] = PLAUSIBLE + MINOR_STEP if needs_sum else RARE, "missing sum"
    for function, (cost, title) in functions.items():
        name = context.qualify_name(function, node).replace("math.sum", "sum")
        yield build_patch(cost, NodeReplacement(node, t"{name}({node})"), title=title)


@repair_operator(
    on_wrong_value(*VALUE_NODE_TYPES, where=_is_float_operand),
    title="missing square",
    before="d = (x - m) / v",
    after="d = (x - m) ** 2 / v",
)
def add_square(node: ast.expr, context: OperatorContext) -> Iterator[Patch]:
    """Yield a patch that squares the float expression `node`.

    If `node` is `abs(x)`, a second patch replaces it with `x ** 2`. The first patch costs less if
    `node` is a difference, or a standard deviation in a product or quotient.
    """
    is_difference = has_operator(node, ast.Sub) or context.matches_quantity(
        node, "training residual", "residual", "z"
    )
    # Squaring a standard deviation where it is stored would only undo its square root.
    is_factor = get_precedence(context.parents[node]) == PRODUCT_PRECEDENCE
    is_likely = is_difference or (
        is_factor and context.matches_quantity(node, "standard deviation")
    )
    yield build_patch(PLAUSIBLE if is_likely else VERY_RARE, NodeReplacement(node, t"{node} ** 2"))
    if isinstance(node, ast.Call) and get_called_name(node) in ("abs", "fabs") and node.args:
        yield build_patch(LIKELY, NodeReplacement(node, t"{node.args[0]} ** 2"))


@repair_operator(
    on_wrong_value(*VALUE_NODE_TYPES, where=_is_float_operand),
    title="missing constant factor",
    before="a = -log(v)",
    after="a = -0.5 * log(v)",
)
def add_factor(node: ast.expr, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that multiply the float expression `node` by 0.5 or by 2.

    The factor 0.5 applies if `node` is a negation, or is not an operand of a product, a quotient, a
    power or a unary operator. The factor 2 applies if `node` is a divisor or the argument of `log`
    or `sqrt`.
    """
    parent = context.parents[node]
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        yield build_patch(PLAUSIBLE + MINOR_STEP, NodeReplacement(node, t"-0.5 * {node.operand}"))
    elif get_precedence(parent) not in (PRODUCT_PRECEDENCE, UNARY_PRECEDENCE, POWER_PRECEDENCE):
        is_likely = "log" in context.get_text(node) or context.matches_quantity(
            node, "squared z", "sum of squared z"
        )
        cost = PLAUSIBLE + MINOR_STEP if is_likely else UNLIKELY
        yield build_patch(
            cost + EXTRA_COSTS.get(type(node), 0), NodeReplacement(node, t"0.5 * {node}")
        )
    if _is_right_operand(context, node, ast.Div) or get_called_name(parent) in ("log", "sqrt"):
        yield build_patch(PLAUSIBLE + TIE_BREAK, NodeReplacement(node, t"2 * {node}"))


@repair_operator(
    on_wrong_value(*VALUE_NODE_TYPES, where=_is_float_operand),
    title="wrong sign",
    before="a = exp(d / v)",
    after="a = exp(-d / v)",
)
def negate_expression(node: ast.expr, context: OperatorContext) -> Iterator[Patch]:
    """Yield a patch that inserts a minus sign before the float expression `node`.

    No parentheses are added, so only the first term of a sum is negated. Nothing is yielded if
    `node` already starts with a minus sign or is an operand other than an exponent.
    """
    parent, start = context.parents[node], context.get_start(node)
    is_operand = get_precedence(parent) not in (LOWEST_PRECEDENCE, ATOM_PRECEDENCE)
    if context.source[start] != "-" and (
        not is_operand or _is_right_operand(context, node, ast.Pow)
    ):
        is_likely = get_called_name(parent) == "exp" or get_identifier(node) == "inf"
        cost = LIKELY + TIE_BREAK if is_likely else POSSIBLE - TIE_BREAK
        yield build_patch(cost + EXTRA_COSTS.get(type(node), 0), TextEdit(start, start, "-"))


@repair_operator(
    on_wrong_value(*VALUE_NODE_TYPES, where=is_value_load),
    title="missing division",
    before="def f(r): m = sum(r)",
    after="def f(r): m = sum(r) / len(r)",
)
def add_divisor(node: ast.expr, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that divide `node` by each count from `find_count_expressions`.

    `node` must be a call that computes a total or a length, a stored or returned value, or a term
    of a sum. Nothing is yielded if `node` is a divisor, is a prior or its log, or ends with an
    epsilon.
    """
    parent = context.parents[node]
    is_total = get_called_name(node) in ("sum", "fsum", "count", "len", "bincount")
    is_accumulated = isinstance(parent, ast.AugAssign)
    is_result = (
        is_total
        or is_accumulated
        or is_stored_value(node, context)
        or has_operator(parent, ast.Add)
    )
    # An epsilon is added after the division.
    has_epsilon = isinstance(node, ast.BinOp) and _is_epsilon(node.right, node.left, context)
    # Dividing a divisor or a correct prior only compensates for a fault elsewhere.
    is_final = _is_right_operand(context, node, ast.Div) or context.matches_quantity(
        node, "prior", "log prior"
    )
    if is_result and not has_epsilon and not is_final:
        # A running total is better divided once, after its loop.
        extra_cost = (MINOR_STEP if is_total else MAJOR_STEP) + (
            3 * MAJOR_STEP if is_accumulated else 0
        )
        for divisor, count in find_count_expressions(node, context).items():
            is_mentioned = divisor.removeprefix("len(").removesuffix(")") in context.get_text(node)
            cost = PLAUSIBLE if is_mentioned or context.is_class_size(count) else UNLIKELY
            yield build_patch(cost + extra_cost, NodeReplacement(node, t"{node} / {divisor}"))


@repair_operator(
    on_wrong_value(ast.BinOp, ast.Call),
    title="distance not scaled by the variance",
    before="var = 1\nd = squared_gap(x)",
    after="var = 1\nd = squared_gap(x) / var",
)
def divide_by_variance(node: ast.expr, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that divide `node` by each available variance, and by twice that variance.

    `node` must be a squared distance from the mean that is not an operand of a division.
    """
    is_divided = has_operator(context.parents[node], ast.Div)
    if not is_divided and context.matches_quantity(node, "squared residual"):
        for variance in _find_variance_expressions(node, context):
            yield build_patch(POSSIBLE, NodeReplacement(node, t"{node} / {variance}"))
            yield build_patch(POSSIBLE, NodeReplacement(node, t"{node} / (2 * {variance})"))


@repair_operator(
    on_wrong_value(ast.Name, ast.Attribute, ast.Subscript, where=is_data_reference),
    title="missing index",
    before="for i in r: a = p",
    after="for i in r: a = p[i]",
)
def add_subscript(node: ast.expr, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that subscript the container `node` with each index variable, and with 0."""
    if context.can_be_sequence(node) and get_identifier(node) != "pi":
        for index in context.list_index_variables(node):
            yield build_patch(UNLIKELY - MINOR_STEP, NodeReplacement(node, t"{node}[{index}]"))
        cost = PLAUSIBLE if get_called_name(context.parents[node]) == "len" else RARE
        yield build_patch(cost, NodeReplacement(node, t"{node}[0]"))


@repair_operator(
    on_wrong_value(*VALUE_NODE_TYPES, ast.ListComp, where=is_value_load),
    title="wrong container type",
    before="columns = zip(*rows)",
    after="columns = list(zip(*rows))",
)
def convert_container(node: ast.expr, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that convert the value of `node` to another type of container.

    A call such as `zip`, `keys`, `set` or `range` is passed to `list`. A container in a comparison
    is passed to `np.array`. A matrix that a loop iterates over is transposed with `zip(*matrix)`.
    """
    parent, name, value_type = (
        context.parents[node],
        get_called_name(node),
        context.get_value_type(node),
    )
    is_iterator = name in ("zip", "map", "filter")
    if is_iterator or name in ("keys", "values", "set", "range"):
        yield build_patch(
            LIKELY if isinstance(parent, ast.Assign) else LAST_RESORT,
            NodeReplacement(node, t"list({node})"),
            message=f"`{name}` returns an iterator, not a list." if is_iterator else "",
        )
    if value_type and value_type.ndim and isinstance(parent, ast.Compare):
        text = context.get_text(node)
        message = f"`{text}` is a list, so the comparison gives one Boolean instead of a mask."
        yield build_patch(PLAUSIBLE, NodeReplacement(node, t"np.array({node})"), message=message)
    if value_type and value_type.ndim == 2 and isinstance(parent, (ast.For, ast.comprehension)):
        yield build_patch(
            POSSIBLE, NodeReplacement(node, t"zip(*{node})"), title="rows and columns confused"
        )


@repair_operator(
    on_wrong_value(
        ast.Call, where=lambda call, _: ast.unparse(call.func) == "max" and len(call.args) == 1
    ),
    title="maximum used instead of its index",
    before="i = max(scores)",
    after="i = scores.index(max(scores))",
)
def replace_max_with_index(node: ast.Call, context: OperatorContext) -> Iterator[Patch]:
    """Yield a patch that replaces the built-in `max(scores)` with `scores.index(max(scores))`."""
    yield build_patch(POSSIBLE, NodeReplacement(node, t"{node.args[0]}.index({node})"))


@repair_operator(
    on_wrong_value(*VALUE_NODE_TYPES, where=is_value_load),
    title="missing normalizing constant",
    before="var = 1\nd = bell",
    after="var = 1\nd = bell / sqrt(2 * pi * var)",
    repairs=(NORMALISER_DROPPED,),
)
def add_normalizer(node: ast.expr, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that combine `node` with the normalizing constant of the Gaussian density.

    The kernel `exp(-z ** 2 / 2)` is divided by `sqrt(2 * pi * variance)`. A squared z-score gets
    the term `log(2 * pi * variance)`, and an exponent gets half of that term, with either sign.
    Each available variance expression is tried. Nothing is yielded if `node` is none of these
    quantities, or if the program already computes the constant.
    """
    parent_precedence, cost = get_precedence(context.parents[node]), POSSIBLE + TIE_BREAK
    if context.matches_quantity(node, "squared z") and parent_precedence != UNARY_PRECEDENCE:
        function, prefixes, cost = "log", [t"{node} + "], UNLIKELY
    elif context.matches_quantity(node, "gaussian kernel"):
        function, prefixes = "sqrt", [t"{node} / "]
    elif context.matches_quantity(node, "exponent") and parent_precedence not in (
        PRODUCT_PRECEDENCE,
        UNARY_PRECEDENCE,
    ):
        function, prefixes = "log", [t"{node} - 0.5 * ", t"{node} + 0.5 * "]
    else:
        return
    constants = ("normalizer", "log normalizer", "inverse normalizer")
    if not any(context.matches_quantity(other, *constants) for other in context.values):
        name, pi = context.qualify_name(function, node), context.qualify_name("pi", node)
        for variance, prefix in itertools.product(
            _find_variance_expressions(node, context), prefixes
        ):
            yield build_patch(
                cost, NodeReplacement(node, prefix + t"{name}(2 * {pi} * {variance})")
            )


def _find_variance_expressions(node: ast.expr, context: OperatorContext) -> list[str]:
    """Return the source of each expression that may give the current class's variance at `node`.

    The variances come first, and then the squares of the standard deviations.
    """
    squares = [
        f"{text} ** 2" for text in find_quantity_expressions(node, context, "standard deviation")
    ]
    return find_quantity_expressions(node, context, "variance") + squares


def _compute_wrap_cost(
    module: ParsedModule, node: ast.expr, is_likely: bool, result_quantity: str
) -> float:
    """Return the cost of passing `node` to a function whose result is `result_quantity`.

    The base cost is lower if `is_likely`. A variable that is named for the result, such as
    `log_prior`, is better corrected where it is assigned than where it is read. The cost is
    therefore reduced if `node` is assigned to such a variable, and increased if `node` is one.
    """
    statement = module.get_statement(node)
    is_assigned = (
        node is get_value_expression(statement)
        and infer_quantity_from_name(get_target_name(statement)) == result_quantity
    )
    is_read = infer_quantity_from_name(get_identifier(node)) == result_quantity
    base_cost = PLAUSIBLE if is_likely else VERY_UNLIKELY + MINOR_STEP
    return base_cost - (MAJOR_STEP if is_assigned else 0) + (2 * MAJOR_STEP if is_read else 0)


def _count_pi_uses(tree: ast.AST) -> int:
    """Return the number of names and attributes in `tree` that are called `pi`."""
    return sum(get_identifier(node) == "pi" for node in ast.walk(tree))


def _is_right_operand(module: ParsedModule, node: ast.expr, operator_type: type[ast.AST]) -> bool:
    """Return whether `node` is the right operand of a binary operator of `operator_type`."""
    parent = module.parents[node]
    return has_operator(parent, operator_type) and node is getattr(parent, "right", None)


def _is_epsilon(node: ast.expr, other_operand: ast.expr, context: OperatorContext) -> bool:
    """Return whether `node` is a constant that guards against a zero variance.

    That is true if its name contains "eps", if it is a positive literal of at most
    `MAX_VARIANCE_EPSILON`, or if it is any literal that is added to `other_operand` and
    `other_operand` is a variance.
    """
    value = get_literal_number(node)
    is_added = value is not None and has_operator(context.parents[node], ast.Add)
    return (
        "eps" in get_identifier(node).lower()
        or 0 < (value or 0) <= MAX_VARIANCE_EPSILON
        or (is_added and context.matches_quantity(other_operand, "variance"))
    )
