"""The repair operators. Importing this package registers all of them."""

import inspect

from nbkit.grading.repair.operators import (
    expressions,
    labels,
    log_space,
    name_errors,
    numerics,
    parentheses,
    per_class,
    portability,
    replacements,
    statements,
    syntax_errors,
    type_errors,
)
from nbkit.grading.repair.operators.registry import OPERATORS

# Of two patches with the same cost, the one from the earlier module is tried first.
_MODULES = (
    syntax_errors,
    portability,
    name_errors,
    type_errors,
    parentheses,
    labels,
    replacements,
    expressions,
    per_class,
    log_space,
    numerics,
    statements,
)
OPERATORS.sort(key=lambda operator: _MODULES.index(inspect.getmodule(operator.generate)))

__all__ = ["OPERATORS"]
