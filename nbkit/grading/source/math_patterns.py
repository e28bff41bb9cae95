"""Recognize exponentials, squares, numeric literals and quantity names."""

import ast
import re

from nbkit.grading.source.parsed_module import (
    Loop,
    get_called_name,
    get_identifier,
    get_literal_number,
)

# The functions that can apply a lower bound to a value.
FLOOR_FUNCTIONS = ("max", "maximum", "clip")
# Larger literals are ignored, because arithmetic on them could overflow.
_MAX_LITERAL = 1e300
# The conventional variable names for each quantity of the oracle. The first match wins.
_NAME_PATTERNS = {
    "log prior": r"log_?priors?$",
    "prior": r"priors?$",
    "variance": r"^v$|(^|_)(vars?|variances?|sigma_?(2|sq\w*))($|_)",
    "standard deviation": r"(^|_)(stds?|stdev|sd|sigmas?|deviations?)$",
    "mean": r"^m$|(^|_)(means?|mu|avg)($|_)",
    "squared residual": r"squared_gap$",
    "gaussian kernel": r"^bell$",
    "likelihood": r"^likelihoods?$",
}
# The functions that step 4 may call that cannot sum or multiply a list.
_NON_REDUCING_FUNCTIONS = {
    *("gaussian_density", "log", "exp", "max", "min", "argmax", "argmin", "index", "append"),
    *("range", "len", "enumerate", "zip", "int", "float", "item", "array", "list", "print"),
}


def uses_exp(tree: ast.AST) -> bool:
    """Return whether `tree` computes a power of e, or refers to `exp` or `pdf`."""
    return any(
        find_exponent(node) or get_identifier(node) in ("exp", "pdf") for node in ast.walk(tree)
    )


def find_exponent(node: ast.AST) -> ast.expr | None:
    """Return `u` if `node` is `exp(u)`, `e ** u` or `pow(e, u)`, and otherwise None.

    The base `e` is a variable or attribute named `e`, or a literal from 2.7 to 2.8.
    """
    match node:
        case ast.Call(function, [exponent]) if get_identifier(function) == "exp":
            return exponent
        case ast.BinOp(base, _, exponent) | ast.Call(_, [base, exponent]) if _is_power(node):
            is_e = get_identifier(base) == "e" or 2.7 <= (get_literal_number(base) or 0) < 2.8
            return exponent if is_e else None
    return None


def _is_power(node: ast.AST) -> bool:
    """Return whether `node` uses the `**` operator or calls a power function."""
    return isinstance(getattr(node, "op", None), ast.Pow) or get_called_name(node) in (
        "pow",
        "power",
    )


def find_squared_operand(node: ast.AST) -> ast.expr | None:
    """Return `x` if `node` is `x ** 2`, `x * x`, `pow(x, 2)` or `square(x)`, and otherwise None."""
    match node:
        case ast.BinOp(base, _, ast.Constant(2)) | ast.Call(_, [base, ast.Constant(2)]) if (
            _is_power(node)
        ):
            return base
        case ast.BinOp(base, ast.Mult(), other) if ast.dump(base) == ast.dump(other):
            return base
        case ast.Call(function, [base]) if get_identifier(function) == "square":
            return base
    return None


def is_square_subtraction(node: ast.AST) -> bool:
    """Return whether `node` is `a - b` or `a -= b`, where `b` contains a square."""
    match node:
        case ast.BinOp(_, ast.Sub(), subtrahend) | ast.AugAssign(_, ast.Sub(), subtrahend):
            return any(map(find_squared_operand, ast.walk(subtrahend)))
    return False


def collect_numeric_literals(tree: ast.AST) -> list[float]:
    """Return the values of the numeric literals in `tree`.

    The expressions `10 ** -n`, with a literal `n`, and `22 / 7` also count as literals. Values with
    a magnitude of 1e300 or more are omitted.
    """
    numbers = [number for node in ast.walk(tree) if (number := _evaluate_literal(node)) is not None]
    return [number for number in numbers if abs(number) < _MAX_LITERAL]


def _evaluate_literal(node: ast.AST) -> float | None:
    """Return the value of a numeric literal, of `10 ** -n` or of `22 / 7`, or else None."""
    match node:
        case ast.BinOp(ast.Constant(10), ast.Pow(), ast.UnaryOp(ast.USub(), ast.Constant(int(n)))):
            return float(f"1e-{n}")
        case ast.BinOp(ast.Constant(22), ast.Div(), ast.Constant(7)):
            return 22 / 7
    return get_literal_number(node)


def infer_quantity_from_name(name: str) -> str | None:
    """Return the quantity that the variable name `name` suggests, or None if it suggests none.

    For example, `self.vars` gives "variance" and `mu` gives "mean". The result is a key of
    `IntermediateOracle.quantities`.
    """
    normalized = name.removeprefix("self.").lower().strip("_")
    return next(
        (key for key, pattern in _NAME_PATTERNS.items() if re.search(pattern, normalized)), None
    )


def can_combine_features(method: ast.AST) -> bool:
    """Return whether the step 4 `method` has code that could combine per-feature densities.

    That is the case if `method` has more than one loop statement, or calls any function that is not
    known to be unable to sum or multiply a list.
    """
    called_names = {
        get_called_name(node) for node in ast.walk(method) if isinstance(node, ast.Call)
    }
    loop_count = sum(isinstance(node, Loop) for node in ast.walk(method))
    return bool(called_names - _NON_REDUCING_FUNCTIONS) or loop_count > 1
