"""Operators for variances: the divisor, the square root, the epsilon and loss of precision."""

import ast
from collections.abc import Iterator

from nbkit.grading.mistakes import (
    DEVIATION_FOR_VARIANCE,
    INTEGER_ARRAY,
    N_MINUS_1,
    ONE_PASS_VARIANCE,
    ROUNDED_ZERO_VARIANCE,
    ZERO_VARIANCE,
)
from nbkit.grading.repair.operators.context import (
    OperatorContext,
    find_keyword,
    has_operator,
    is_value_load,
    prepend_lines,
)
from nbkit.grading.repair.operators.costs import (
    LAST_RESORT,
    LIKELY,
    MINOR_STEP,
    PLAUSIBLE,
    RARE,
    TIE_BREAK,
    TIER_STEP,
    VERY_LIKELY,
)
from nbkit.grading.repair.operators.registry import on_wrong_value, repair_operator
from nbkit.grading.repair.patches import Patch, build_patch
from nbkit.grading.source.edits import (
    NodeReplacement,
    TextEdit,
    append_argument,
    remove_argument,
    rename_identifier,
)
from nbkit.grading.source.math_patterns import (
    find_squared_operand,
    infer_quantity_from_name,
    is_square_subtraction,
)
from nbkit.grading.source.parsed_module import get_called_name, get_literal_number, get_target_name
from nbkit.grading.source.queries import collect_identifiers


@repair_operator(
    on_wrong_value(
        ast.Call,
        ast.BinOp,
        ast.IfExp,
        ast.Name,
        # In `variance != 0`, an epsilon would only make the condition constant.
        where=lambda node, module: (
            is_value_load(node, module) and not isinstance(module.parents[node], ast.Compare)
        ),
    ),
    title="zero variance is not handled",
    before="v = rows.var(0)",
    after="v = rows.var(0) + 1e-9",
    repairs=(ZERO_VARIANCE, ROUNDED_ZERO_VARIANCE),
    for_edge_cases=True,
)
def add_epsilon(node: ast.expr, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that add 1e-9 to the variance `node`, unless `node` is in a comparison.

    A call of `std` becomes `np.sqrt(var(...) + 1e-9)`. A patch costs less where the variance is
    computed than where it is read. If the module repeats the expression, a further patch changes
    every occurrence.
    """
    text, name = context.get_text(node), get_called_name(node)
    if name == "std":
        variance = "var".join(text.rsplit("std", 1))
        yield build_patch(LIKELY, NodeReplacement(node, f"np.sqrt({variance} + 1e-9)"))
    elif name == "var" or context.matches_quantity(node, "variance"):
        # A variable, or the square of a standard deviation, only uses a value computed elsewhere.
        cost = (
            PLAUSIBLE if isinstance(node, ast.Name) or find_squared_operand(node) else VERY_LIKELY
        )
        if name in ("array", "asarray", "vstack"):
            cost += -TIE_BREAK if "var" in map(get_called_name, ast.walk(node)) else TIER_STEP
        # An epsilon would make the body of the learner's own guard unreachable.
        if any(map(_is_threshold_guard, context.get_block(context.get_statement(node)))):
            cost = LAST_RESORT
        # The variance may be computed twice: for the exponent and for the normalizing constant.
        duplicates = [
            NodeReplacement(other, t"{node} + 1e-9")
            for other in context.find_all(type(node))
            # The same text in another function may compute something else, such as a mean.
            if context.get_text(other) == text and not context.matches_quantity(other, "mean")
        ]
        if len(duplicates) > 1 and not isinstance(node, ast.Name):
            yield build_patch(cost - TIE_BREAK / 2, *duplicates)
        yield build_patch(cost, NodeReplacement(node, t"{node} + 1e-9"))


@repair_operator(
    on_wrong_value(ast.BoolOp, ast.Compare),
    title="exact comparison with zero",
    before="v = var or 1e-9",
    after="v = var + 1e-9",
    repairs=(ROUNDED_ZERO_VARIANCE,),
    for_edge_cases=True,
)
def replace_exact_zero_test(
    node: ast.BoolOp | ast.Compare, context: OperatorContext
) -> Iterator[Patch]:
    """Yield a patch that makes a test for exactly 0 tolerate a rounding error.

    `value or epsilon` becomes `value + epsilon`. `value == 0` and `value <= 0` become
    `value < 1e-9`, and any other comparison with 0 becomes `value > 1e-9`.
    """
    match node:
        case ast.BoolOp(ast.Or(), [value, epsilon]):
            yield build_patch(
                VERY_LIKELY - MINOR_STEP, NodeReplacement(node, t"{value} + {epsilon}")
            )
        case ast.Compare(value, [operator], [zero]) if get_literal_number(zero) == 0:
            symbol = "<" if isinstance(operator, (ast.Eq, ast.LtE)) else ">"
            is_likely = context.matches_quantity(value, "variance", "standard deviation")
            yield build_patch(
                VERY_LIKELY - MINOR_STEP if is_likely else RARE,
                NodeReplacement(node, t"{value} {symbol} 1e-9"),
            )


@repair_operator(
    on_wrong_value(ast.BinOp),
    title="variance loses precision",
    before="v = mean(x ** 2) - m ** 2",
    after="v = mean((x - m) ** 2)",
    repairs=(ONE_PASS_VARIANCE,),
    for_edge_cases=True,
)
def convert_to_two_pass_variance(node: ast.BinOp, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that turn `mean(x ** 2) - m ** 2` into `mean((x - m) ** 2)`.

    `node` must subtract a square. Each patch deletes that subtraction and changes one other square,
    which is in the same function and not on a later line.
    """
    if isinstance(node.op, ast.Sub) and (mean := find_squared_operand(node.right)):
        deletion = TextEdit(context.get_end(node.left), context.get_end(node), "")
        for square in ast.walk(context.find_function(node) or context.tree):
            value = None if square is node.right else find_squared_operand(square)
            if value and isinstance(square, ast.expr) and square.lineno <= node.lineno:
                yield build_patch(
                    VERY_LIKELY, NodeReplacement(square, t"({value} - {mean}) ** 2"), deletion
                )


@repair_operator(
    on_wrong_value(
        ast.FunctionDef, where=lambda node, _: node.name == "solution" and len(node.args.args) == 3
    ),
    title="variance loses precision",
    before="def solution(x, y, t):\n    f(x)",
    after="def solution(x, y, t):\n"
    "    # Shift the data toward 0, so that the sums of squares keep their precision.\n"
    "    offsets = x[0]\n"
    "    x = [[value - offset for value, offset in zip(row, offsets)] for row in x]\n"
    "    t = [[value - offset for value, offset in zip(row, offsets)] for row in t]\n    f(x)",
    repairs=(ONE_PASS_VARIANCE,),
    for_edge_cases=True,
    exact=True,
)
def shift_data_to_origin(node: ast.FunctionDef, context: OperatorContext) -> Iterator[Patch]:
    """Yield a patch that subtracts the first training row from all training and test rows.

    This is the shifted-data variance algorithm. It suits running sums of squares, which are
    computed before any mean is known. `node` must be `solution` with three parameters. The patch is
    reported at the first subtraction of a square that may compute a variance.
    """
    name = context.choose_unused_name("offsets")
    subtraction_lines = [
        subtraction.lineno
        for subtraction in filter(is_square_subtraction, context.find_all(ast.BinOp))
        if context.matches_quantity(subtraction, "variance") or subtraction not in context.values
    ]
    x_train, _, x_test = context.get_parameter_names(node.body[0])
    shifted_row = f"[value - offset for value, offset in zip(row, {name})]"
    lines = [
        "# Shift the data toward 0, so that the sums of squares keep their precision.",
        f"{name} = {x_train}[0]",
        *(f"{rows} = [{shifted_row} for row in {rows}]" for rows in (x_train, x_test)),
    ]
    yield build_patch(
        RARE,
        prepend_lines(context, node, lines),
        note="The patch keeps your running sums. Computing the mean first, and then the "
        "squared differences from it, is simpler.",
        lines=subtraction_lines[:1],
    )


@repair_operator(
    on_wrong_value(ast.Call),
    title="wrong array dtype",
    before="m = np.zeros_like(x)",
    after="m = np.zeros_like(x, dtype=float)",
    repairs=(INTEGER_ARRAY,),
    for_edge_cases=True,
)
def use_float_dtype(node: ast.Call, context: OperatorContext) -> Iterator[Patch]:
    """Yield a patch that makes the call `node` create a float array.

    An existing `dtype` argument is replaced with `float`. Otherwise `dtype=float` is added, but
    only to `array`, `asarray` and functions such as `zeros_like`.
    """
    is_like = get_called_name(node).endswith("_like")
    if dtype := find_keyword(node, "dtype"):
        yield build_patch(VERY_LIKELY, NodeReplacement(dtype.value, "float"))
    elif is_like or get_called_name(node) in ("array", "asarray"):
        yield build_patch(
            VERY_LIKELY if is_like else PLAUSIBLE, append_argument(context, node, "dtype=float")
        )


@repair_operator(
    on_wrong_value(
        ast.BinOp,
        where=lambda node, _: has_operator(node, ast.Sub) and get_literal_number(node.right) == 1,
    ),
    title="count is off by one",
    before="v = total / (n - 1)",
    after="v = total / n",
    repairs=(N_MINUS_1,),
)
def remove_bessel_correction(node: ast.BinOp, context: OperatorContext) -> Iterator[Patch]:
    """Yield a patch that replaces `n - 1`, or a `max` call around it, with `n`."""
    parent = context.parents[node]
    count = parent if isinstance(parent, ast.Call) and get_called_name(parent) == "max" else node
    yield build_patch(LIKELY - TIE_BREAK, NodeReplacement(count, t"{node.left}"))


@repair_operator(
    on_wrong_value(ast.Call),
    title="sample variance used instead of population variance",
    before="v = np.cov(rows.T)",
    after="v = np.cov(rows.T, bias=True)",
    repairs=(N_MINUS_1,),
)
def use_population_variance(node: ast.Call, context: OperatorContext) -> Iterator[Patch]:
    """Yield a patch that deletes the `ddof` argument of a call, or adds `bias=True` to `cov`.

    Either change makes NumPy divide by n instead of n - 1.
    """
    if ddof := find_keyword(node, "ddof"):
        yield build_patch(VERY_LIKELY, remove_argument(context, ddof), lines=[ddof.lineno])
    elif get_called_name(node) == "cov":
        yield build_patch(VERY_LIKELY, append_argument(context, node, "bias=True"))


@repair_operator(
    on_wrong_value(ast.BinOp, ast.Call),
    title="extra square root",
    before="v = (total / n) ** 0.5",
    after="v = total / n",
    repairs=(DEVIATION_FOR_VARIANCE,),
)
def remove_square_root(node: ast.BinOp | ast.Call, context: OperatorContext) -> Iterator[Patch]:
    """Yield a patch that renames `.std` to `.var`, or replaces `sqrt(v)` or `v ** 0.5` with `v`.

    Nothing is yielded if the statement assigns a variable that is named for a standard deviation,
    or if `v` contains pi.
    """
    is_intended = (
        infer_quantity_from_name(get_target_name(context.get_statement(node)))
        == "standard deviation"
    )
    match node:
        case ast.Call(ast.Attribute(_, "std") as function) if not is_intended:
            yield build_patch(
                VERY_LIKELY,
                rename_identifier(context, function, "var"),
                title="standard deviation used instead of variance",
            )
        case ast.BinOp(value, ast.Pow(), ast.Constant(0.5)) | ast.Call(
            ast.Name("sqrt") | ast.Attribute(_, "sqrt"), [value]
        ) if not is_intended and "pi" not in collect_identifiers(value):
            yield build_patch(LIKELY, NodeReplacement(node, t"{value}"))


def _is_threshold_guard(statement: ast.stmt) -> bool:
    """Return whether `statement` has the form `if x < threshold: x = literal`."""
    match statement:
        case ast.If(ast.Compare(value, [ast.Lt()]), [ast.Assign([target], ast.Constant())]):
            return ast.unparse(target) == ast.unparse(value)
    return False
