"""Find the four steps and the starter code."""

import ast

from nbkit.grading.report import Step
from nbkit.grading.source.math_patterns import uses_exp
from nbkit.grading.source.parsed_module import ParsedModule
from nbkit.grading.source.placeholders import collect_names_called_for_value, is_unimplemented
from nbkit.grading.source.queries import (
    collect_identifiers,
    find_reachable_functions,
    returns_value,
)
from nbkit.reference.source import (
    EXCLUDED_MARKER,
    STEP_METHOD_NAMES,
    STEPS_WITH_STARTER_RETURN,
    collect_functions,
)

STARTER_FUNCTION_NAMES = ("fit", "predict", "solution")


def find_step_methods(tree: ast.Module) -> dict[Step, ast.FunctionDef]:
    """Return the method of each step that `tree` defines, by step number."""
    functions = collect_functions(tree)
    return {
        Step(step): functions[name] for step, name in STEP_METHOD_NAMES.items() if name in functions
    }


def has_excluded_marker(method: ast.FunctionDef, source: str) -> bool:
    """Return whether `method` has the comment that excludes it from a one-step drill."""
    # The comment may follow the method's last statement.
    lines = source.split("\n")[method.lineno : (method.end_lineno or 0) + 1]
    return EXCLUDED_MARKER in map(str.strip, lines)


def uses_numpy_in_steps(tree: ast.Module) -> bool:
    """Return whether the step methods mention `np`, `numpy` or `shape`, and never `math`."""
    names = set().union(*map(collect_identifiers, find_step_methods(tree).values()))
    return "math" not in names and bool(names & {"np", "numpy", "shape"})


def uses_exp_in_step_3(tree: ast.Module) -> bool:
    """Return whether step 3 or a function that it calls computes an exponential.

    If `tree` has no step 3, search all of it.
    """
    method = find_step_methods(tree).get(Step.DENSITY)
    return any(map(uses_exp, find_reachable_functions(tree, {method.name}) if method else [tree]))


def find_enclosing_step(module: ParsedModule, node: ast.AST) -> Step | None:
    """Return the step whose method is or contains `node`, or None outside the step methods."""
    names = {
        scope.name
        for scope in (node, *module.iter_ancestors(node))
        if isinstance(scope, ast.FunctionDef)
    }
    return next((Step(step) for step, name in STEP_METHOD_NAMES.items() if name in names), None)


def is_starter_code(module: ParsedModule, statement: ast.stmt) -> bool:
    """Return whether `statement` is at a location where the skeleton provides the code.

    These locations are the functions `fit`, `predict` and `solution`, and the final `return` of
    steps 1 and 2. The text of `statement` is not compared with the skeleton.
    """
    function = (
        statement if isinstance(statement, ast.FunctionDef) else module.find_function(statement)
    )
    if not function:
        return False
    is_final_return = statement is function.body[-1] and isinstance(statement, ast.Return)
    return function.name in STARTER_FUNCTION_NAMES or (
        is_final_return and find_enclosing_step(module, statement) in STEPS_WITH_STARTER_RETURN
    )


def find_functions_without_return(tree: ast.Module) -> dict[str, int]:
    """Return the implemented functions that return no value although one is needed.

    Each name maps to the line of the function's last statement. A value is needed if `tree` or the
    grader uses the result of a call of the function.
    """
    needed_names = collect_names_called_for_value(tree)
    return {
        node.name: node.body[-1].lineno
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef) and node.name in needed_names
        if not returns_value(node) and not is_unimplemented(node, tree)
    }
