"""Recognize functions whose code is still missing. The problem statement marks it with `...`."""

import ast
import re

from nbkit.grading.source.parsed_module import get_called_name, is_store
from nbkit.grading.source.queries import iter_local_nodes
from nbkit.reference.source import STEP_METHOD_NAMES

_STARTER_RETURNS = ("return (self.mean, self.variance)", "return self.prior")
_EMPTY_STATEMENT = re.compile(r"pass|return( None)?|raise NotImplementedError\b.*")


def is_unimplemented(function: ast.FunctionDef, tree: ast.Module) -> bool:
    """Return whether `function`, which is in the module `tree`, has not been written yet.

    That is the case if its body has only placeholders such as `pass` and starter code, if every
    `return` returns `...`, or if it reads a variable whose only assigned value is `...`.
    """
    nodes = list(iter_local_nodes(function.body))
    returned = [node.value for node in nodes if isinstance(node, ast.Return)]
    reads = (
        node for node in nodes if isinstance(node, ast.Name | ast.Attribute) and not is_store(node)
    )
    ellipsis_variables = _find_ellipsis_variables(function, tree)
    return (
        all(_is_placeholder_statement(statement, function) for statement in function.body)
        or (bool(returned) and all(map(_is_ellipsis, returned)))
        or bool(ellipsis_variables and ellipsis_variables.intersection(map(ast.unparse, reads)))
    )


def find_placeholder_functions(tree: ast.Module) -> list[ast.FunctionDef]:
    """Return the unimplemented functions of `tree` on which a caller may depend, in line order.

    A function is omitted if another of the same name is implemented, as for a Protocol or an
    abstract method, or if it may do nothing by design, as a logging hook may.

    A function may do nothing by design if it is called only as a statement, is not `fit`, and
    leaves no variable set to `...`. Functions whose names start with two underscores are omitted
    too.
    """
    nodes = list(ast.walk(tree))
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    implemented_names = {item.name for item in functions if not is_unimplemented(item, tree)}
    procedure_names = {get_called_name(node.value) for node in nodes if isinstance(node, ast.Expr)}
    optional_names = procedure_names - collect_names_called_for_value(tree) - {"fit"}
    placeholders = [
        function
        for function in functions
        if function.name not in implemented_names and not function.name.startswith("__")
        if function.name not in optional_names or _find_ellipsis_variables(function, tree)
    ]
    return sorted(placeholders, key=lambda function: function.lineno)


def collect_names_called_for_value(tree: ast.Module) -> set[str]:
    """Return the names of the functions that `tree` calls other than as a bare statement.

    The result always includes `solution`, `predict` and `gaussian_density`, whose results the
    grader uses.
    """
    nodes = list(ast.walk(tree))
    discarded = {node.value for node in nodes if isinstance(node, ast.Expr)}
    names = {get_called_name(node) for node in nodes if node not in discarded}
    return names | {"solution", "predict", "gaussian_density"}


def _is_placeholder_statement(statement: ast.stmt, function: ast.FunctionDef) -> bool:
    """Return whether `statement`, in the body of `function`, implements nothing.

    Such statements are a docstring or other constant, `pass`, a `return` of nothing or None,
    `raise NotImplementedError`, an assignment or `return` of `...` and, if `function` is a step
    method, the starter code's `return`.
    """
    is_step, text = function.name in STEP_METHOD_NAMES.values(), ast.unparse(statement)
    return (
        bool(_EMPTY_STATEMENT.fullmatch(text))
        or (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant))
        or _is_ellipsis(getattr(statement, "value", None))
        or (is_step and text in _STARTER_RETURNS)
    )


def _is_ellipsis(node: ast.AST | None) -> bool:
    """Return whether `node` is `...`, or a tuple or list that contains only `...`."""
    if isinstance(node, (ast.Tuple, ast.List)):
        return bool(node.elts) and all(map(_is_ellipsis, node.elts))
    return isinstance(node, ast.Constant) and node.value is Ellipsis


def _find_ellipsis_variables(function: ast.FunctionDef, tree: ast.Module) -> set[str]:
    """Return the names, like "x" or "self.x", that `function` sets to `...` and nothing else sets.

    An attribute is omitted if any code in the module `tree` assigns it another value.
    """
    if not (targets := _collect_ellipsis_targets(function)):
        return set()
    # Any function can set an attribute, but only this one can set its local variables.
    attributes = [node for node in ast.walk(tree) if isinstance(node, ast.Attribute)]
    stores = set(filter(is_store, [*ast.walk(function), *attributes])) - _collect_ellipsis_targets(
        tree
    )
    return set(map(ast.unparse, targets)) - set(map(ast.unparse, stores))


def _collect_ellipsis_targets(scope: ast.AST) -> set[ast.AST]:
    """Return the target nodes of the assignments of `...` in `scope`."""
    return {
        target
        for node in ast.walk(scope)
        if isinstance(node, (ast.Assign, ast.AnnAssign)) and _is_ellipsis(node.value)
        for target in filter(is_store, ast.walk(node))
    }
