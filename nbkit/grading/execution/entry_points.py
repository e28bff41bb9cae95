"""Find the skeleton's class, and the functions that may serve as an attempt's entry point."""

import ast
from typing import Any

from nbkit.grading.execution.adapters import can_call_with
from nbkit.grading.source.math_patterns import infer_quantity_from_name
from nbkit.grading.source.queries import collect_identifiers
from nbkit.reference.source import CLASSIFIER_NAME, STEP_METHOD_NAMES
from solution import NaiveBayesClassifier


def find_skeleton_class(namespace: dict[str, Any]) -> Any:
    """Return the skeleton's classifier class from the attempt's `namespace`, or None.

    Return None if the class is missing, or if any of its four step methods is missing or does not
    accept the skeleton's number of arguments.
    """
    classifier = namespace.get(CLASSIFIER_NAME)
    has_steps = all(
        can_call_with(
            getattr(classifier, name, None),
            getattr(NaiveBayesClassifier, name).__code__.co_argcount,
        )
        for name in STEP_METHOD_NAMES.values()
    )
    return classifier if has_steps else None


def list_entry_candidates(tree: ast.Module) -> list[str]:
    """Return the names of the top-level functions in `tree` that could be the entry point.

    A function is omitted as a helper if a function with parameters refers to it, or if one of its
    first three parameters is named like a quantity such as a mean or a variance.
    """
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    # A function without parameters, such as `main`, may call the entry point.
    helper_names = {name for f in functions if f.args.args for name in collect_identifiers(f)}
    return [
        function.name
        for function in functions
        if function in tree.body and function.name not in helper_names
        # gaussian(x, mean, var) is a helper even if nothing calls it yet.
        if not any(infer_quantity_from_name(arg.arg) for arg in function.args.args[:3])
    ]
