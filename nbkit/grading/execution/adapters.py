"""Select an attempt's entry point and adapt it to the signature of `solution`.

`isolation/driver.py` loads this file in another interpreter, so it imports nothing from nbkit and
stays valid on Python 3.9.
"""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Callable
from typing import Any

ATTEMPT_MODULE_NAME = "attempt"
SOLUTION_ARGUMENT_COUNT = 3

Function = Callable[..., Any]


def resolve_entry_point(
    namespace: dict[str, Any], candidate_names: list[str], uses_arrays: bool
) -> tuple[Function | None, str | None]:
    """Return a function with the signature of `solution`, and a description of what it calls.

    The first of these that the attempt's `namespace` has is used: `solution` itself, whose
    description is None; a class with `fit` and `predict`; the only function in `candidate_names`
    that takes three arguments, which gets arrays if `uses_arrays` is true and lists otherwise.
    Return (None, None) if there is no entry point.
    """
    if callable(namespace.get("solution")):
        return namespace["solution"], None
    if estimator := find_estimator_class(namespace):
        return wrap_estimator(estimator), f"{estimator.__name__}'s fit and predict, on arrays"
    names = [
        name
        for name in candidate_names
        if can_call_with(namespace.get(name), SOLUTION_ARGUMENT_COUNT)
    ]
    if len(names) == 1:
        description = f"{names[0]}, on {'arrays' if uses_arrays else 'lists'}"
        return wrap_function(namespace[names[0]], uses_arrays), description
    return None, None


def find_estimator_class(namespace: dict[str, Any]) -> type | None:
    """Return the attempt's class with `fit` and `predict`, or None unless there is exactly one.

    Base classes do not count, and a class with "gauss" in its name takes precedence.
    """
    estimators = {
        value
        for value in namespace.values()
        if isinstance(value, type) and value.__module__ == ATTEMPT_MODULE_NAME
        if hasattr(value, "fit") and hasattr(value, "predict")
    }
    leaves = estimators - {base for estimator in estimators for base in estimator.__mro__[1:]}
    candidates = {leaf for leaf in leaves if "gauss" in leaf.__name__.lower()} or leaves
    return candidates.pop() if len(candidates) == 1 else None


def wrap_function(function: Function, uses_arrays: bool) -> Function:
    """Return a `solution` that calls `function`, with NumPy arrays if `uses_arrays` is true.

    If the parameter names of `function` show that it takes the test rows before the labels, the
    arguments are passed in that order.
    """
    second_name, third_name = [*inspect.signature(function).parameters, "", ""][1:3]
    # scikit-learn's train_test_split teaches the order X_train, X_test, y_train.
    takes_labels_last = "test" in second_name.lower() and "test" not in third_name.lower()

    def solution(*arguments: Any) -> Any:
        """Call `function` on (x_train, y_train, x_test), in the form and order that it takes."""
        x_train, y_train, x_test = _convert_to_arrays(*arguments) if uses_arrays else arguments
        if takes_labels_last:
            return function(x_train, x_test, y_train)
        return function(x_train, y_train, x_test)

    return solution


def wrap_estimator(model_class: Any) -> Function:
    """Return a `solution` that fits a new `model_class` on arrays and returns its predictions."""

    def solution(*arguments: Any) -> Any:
        """Fit a new model on (x_train, y_train) and return its predictions for x_test."""
        *training_data, x_test = _convert_to_arrays(*arguments)
        # The training data may go to the constructor, to `fit`, or to both.
        model = model_class() if can_call_with(model_class, 0) else model_class(*training_data)
        model.fit(*training_data if can_call_with(model.fit, len(training_data)) else ())
        return model.predict(x_test)

    return solution


def can_call_with(function: Any, argument_count: int) -> bool:
    """Return whether `function` is callable with `argument_count` positional arguments."""
    with contextlib.suppress(TypeError, ValueError):
        inspect.signature(function).bind(*range(argument_count))
        return True
    return False


def _convert_to_arrays(x_train: Any, y_train: Any, x_test: Any) -> tuple[Any, ...]:
    """Return the arguments as arrays. An empty `x_test` gets the shape (0, feature count)."""
    # Python 3.9 has no lazy imports, and an attempt without NumPy must not wait for it.
    import numpy as np

    rows = np.array(x_train, float)
    return rows, np.array(y_train), np.array(x_test, float).reshape(-1, rows.shape[1])
