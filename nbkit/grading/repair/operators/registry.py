"""Register repair operators."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from nbkit.grading.mistakes import Mistake
from nbkit.grading.repair.operators.context import ExceptionContext
from nbkit.grading.repair.patches import Patch, RepairOperator, Trigger

PatchGenerator = Callable[..., Iterable[Patch]]

OPERATORS: list[RepairOperator] = []


def on_exception(*type_names: str, message: str = "") -> Trigger:
    """Return the trigger for an exception with one of `type_names` and a matching `message`.

    `message` is a regular expression that must occur in the exception's message.
    """
    return Trigger(
        (ExceptionContext,),
        lambda context: (
            context.exception.type_name in type_names
            and re.search(message, context.exception.message)
        ),
    )


def on_wrong_value(*node_types: type, where: Callable[[Any, Any], bool] | None = None) -> Trigger:
    """Return the trigger for a wrong value, which applies to the nodes of `node_types`.

    The operator is called once for each such node in the statements that fault localization
    selects, unless `where(node, context)` is false.
    """
    return Trigger(node_types, where)


def repair_operator(
    trigger: Trigger,
    *,
    title: str,
    before: str,
    after: str,
    repairs: tuple[Mistake, ...] = (),
    for_edge_cases: bool = False,
    exact: bool = False,
) -> Callable[[PatchGenerator], RepairOperator]:
    """Return a decorator that turns a patch generator into a `RepairOperator` in `OPERATORS`.

    `before` and `after` are an example of the source without and with a patch, which the tests
    verify. The other parameters are the fields of `RepairOperator`; the Boolean fields have the
    prefix `is_` there.
    """

    def register_operator(generate: PatchGenerator) -> RepairOperator:
        """Append an operator with the name of `generate` to `OPERATORS`, and return it."""
        operator = RepairOperator(
            generate.__name__,
            title,
            trigger,
            generate,
            (before, after),
            repairs,
            for_edge_cases,
            exact,
        )
        OPERATORS.append(operator)
        return operator

    return register_operator
