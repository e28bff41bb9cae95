"""Read pasted Python with `ast` and a whitelist. Nothing is executed."""

import ast
import contextlib
import math
import re
import warnings
from typing import Any

# Represents a list that is already parsed, which keeps a large table out of the syntax tree.
LIST_PLACEHOLDER = "_nbkit_list"

_CONSTANTS = {"true": True, "false": False, "inf": math.inf, "-inf": -math.inf, "nan": math.nan}
_CONSTRUCTOR = r"(as)?array|dataframe|series|float\d+|u?int\d+|str|bool|longdouble"


def evaluate_expression(source: str, parsed_list: list[Any] | None = None) -> Any:
    """Return the value of the Python expression `source`, with tuples and arrays as lists.

    The whitelist has literals, and the NumPy and pandas constructors and conversions that change
    no value. `LIST_PLACEHOLDER` evaluates to `parsed_list`.

    Raises:
        ValueError: `source` has a syntax error, or a node that is not on the whitelist.
    """
    statement = _parse_statement(f"({source})")
    return _evaluate_node(statement.value if isinstance(statement, ast.Expr) else None, parsed_list)


def find_used_names(source: str) -> set[str]:
    """Return the variable names and the constants in the statement or block header `source`.

    Return an empty set if `source` is not Python.
    """
    source = re.sub(r"^\s*(?:(?:>>>|\.\.\.|else:)\s*|el(?=if\b))?", "", source)
    statement = _parse_statement(f"if True:\n {source}") or _parse_statement(f"{source} pass")
    return {
        node.id if isinstance(node, ast.Name) else str(node.value)
        for node in ast.walk(statement or ast.Pass())
        if isinstance(node, ast.Name | ast.Constant)
    }


def _parse_statement(source: str) -> ast.stmt | None:
    """Return the syntax tree of the first statement in `source`, or None if it is not Python."""
    # The parser raises the last two errors for deeply nested code.
    with (
        warnings.catch_warnings(action="ignore"),
        contextlib.suppress(SyntaxError, ValueError, RecursionError, MemoryError),
    ):
        return next(iter(ast.parse(source).body), None)
    return None


def _evaluate_node(node: ast.expr | None, parsed_list: list[Any] | None) -> Any:
    """Return the value of `node`. Raise ValueError if it is None or not on the whitelist."""
    match node:
        case ast.Constant(value=int() | float() | str() | None) | ast.UnaryOp(
            ast.USub() | ast.UAdd(), ast.Constant(value=int() | float())
        ):
            return ast.literal_eval(node)
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [_evaluate_node(item, parsed_list) for item in items]
        case ast.Name(id=name) if name == LIST_PLACEHOLDER:
            return parsed_list
        case ast.Name() | ast.Attribute() | ast.UnaryOp() if _format_name(node) in _CONSTANTS:
            return _CONSTANTS[_format_name(node)]
        case ast.Attribute(array, "values") | ast.Call(
            ast.Attribute(array, "tolist" | "to_numpy"), [], []
        ):
            return _evaluate_node(array, parsed_list)
        case ast.Call(ast.Attribute(array, "astype"), [dtype], []):
            return _validate_casts(_evaluate_node(array, parsed_list), [dtype])
        case ast.Call(function, [array, *dtypes], keywords) if re.fullmatch(
            _CONSTRUCTOR, _format_name(function)
        ) and {keyword.arg for keyword in keywords} <= {"dtype", "columns", "name"}:
            dtypes += [keyword.value for keyword in keywords if keyword.arg == "dtype"]
            return _validate_casts(_evaluate_node(array, parsed_list), dtypes)
    raise ValueError(
        "it must be written out in full, with no operation, variable, '...' or missing comma"
    )


def _format_name(node: ast.expr) -> str:
    """Return `node` in lowercase and without its module or quotes, as `true` for `np.True_`."""
    return re.sub(r"^(np|numpy|pd)\.|'|_$", "", ast.unparse(node).lower())


def _validate_casts(value: Any, dtypes: list[ast.expr]) -> Any:
    """Return `value`. Raise ValueError if a cast to one of `dtypes` could change it."""
    for name in map(_format_name, dtypes):
        is_exact_integer_cast = re.fullmatch(r"u?int\d*", name) and _is_integral(value)
        if not is_exact_integer_cast and not re.fullmatch(r"float\d*|object|str|<u\d+", name):
            raise ValueError(f"it must be written out in full, with no cast to {name}")
    return value


def _is_integral(value: Any) -> bool:
    """Return whether no number in the nested lists `value` has a fractional part."""
    if isinstance(value, list):
        return all(map(_is_integral, value))
    return not isinstance(value, float) or value.is_integer()
