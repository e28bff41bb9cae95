"""The information that repair operators receive: the module and the values of one run."""

import ast
import functools
import itertools
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from nbkit.grading.execution.instrumentation import collect_floats
from nbkit.grading.execution.results import ExceptionInfo
from nbkit.grading.repair.evaluation import Objective
from nbkit.grading.source.edits import (
    BINARY_OPERATORS,
    NodeReplacement,
    TextEdit,
    delete_statement,
    insert_statement,
    replace_node_text,
)
from nbkit.grading.source.math_patterns import infer_quantity_from_name
from nbkit.grading.source.parsed_module import (
    LIBRARY_NAMES,
    Node,
    ParsedModule,
    get_body,
    get_called_name,
    get_identifier,
    is_self_attribute,
    is_store,
    iter_direct_expressions,
)
from nbkit.reference.source import EXCLUDED_MARKER

Change = TextEdit | NodeReplacement

VALUE_NODE_TYPES = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.BinOp, ast.UnaryOp)
EXTREMUM_FUNCTIONS = ("min", "max", "minimum", "maximum")
# The first few values of a node are enough to identify its quantity.
MATCHED_VALUE_COUNT = 3
_LABELS_NAME_PATTERN = re.compile(r"y(_?train)?|(train_?)?(labels|targets?|y)", re.IGNORECASE)


class ExceptionContext(ParsedModule):
    """A module with an exception that it raised.

    Attributes:
        exception: The exception.
        statement: The statement that raised it.
        line: The line number of the exception, or 0 if it is unknown.
        name: The identifier that the exception's message quotes, or "".
        scope: The function that contains `statement`, or else the module's tree.
    """

    def __init__(self, module: ParsedModule, exception: ExceptionInfo, statement: ast.stmt) -> None:
        super().__init__(module.source, module.tree)
        self.exception, self.statement = exception, statement
        self.line, self.name = exception.line or 0, exception.quoted_name
        self.scope = module.find_function(statement) or module.tree

    def find_in_statement[NodeType: ast.AST](self, node_type: type[NodeType]) -> list[NodeType]:
        """Return the failing statement's expressions of `node_type`, from left to right.

        Expressions inside nested statements and f-strings are excluded.
        """
        nodes = sorted(iter_direct_expressions(self.statement), key=self.get_start)
        return [node for node in nodes if isinstance(node, node_type)]


class ValueType(NamedTuple):
    """The type of a recorded value. Lists, arrays and dicts are not distinguished."""

    # 0 for a scalar, 1 for a vector, 2 for a matrix.
    ndim: int
    # "float", "int" or "other".
    element_type: str


INT_SCALAR = ValueType(0, "int")
INT_VECTOR = ValueType(1, "int")


class OperatorContext(ParsedModule):
    """A module with the values of one run, which limit operators to likely patches.

    Attributes:
        values: The values of each expression in one run. An expression that was not evaluated,
            as after an exception, has no entry, and only its name indicates its quantity.
        case: The input of that run, or None if there was no run.
        oracle: The valid intermediate values for `case`.
        first_label: The smallest label of `case`, which is 0 or 1; 0 if there is no `case`.
        exception: The exception in the failing run, if any.
        first_anomalous_node: The first node that computed an invalid value, if any.
    """

    def __init__(
        self,
        module: ParsedModule,
        values: dict[Node, list[Any]] | None = None,
        objective: Objective | None = None,
        exception: ExceptionInfo | None = None,
        first_anomalous_node: Node | None = None,
    ) -> None:
        """Store the facts. `objective` supplies `case` and `oracle`."""
        super().__init__(module.source, module.tree)
        self.values = values or {}
        self.exception, self.first_anomalous_node = exception, first_anomalous_node
        self.case = objective.case if objective else None
        self.oracle = objective.oracle if objective else None
        self.first_label: int = min(self.case.y_train) if self.case else 0

    def get_value_type(self, node: ast.AST) -> ValueType | None:
        """Return the type of the first value of `node`, or None if it was not evaluated."""
        return _infer_value_type(self.values[node][0]) if node in self.values else None

    def can_have_element_type(self, node: ast.AST, element_type: str) -> bool:
        """Return whether the first value of `node` has `element_type`, or `node` was not evaluated.

        `element_type` is "float", "int" or "other". For a container, it applies to the elements.
        """
        value_type = self.get_value_type(node)
        return value_type is None or value_type.element_type == element_type

    def can_be_sequence(self, node: ast.AST) -> bool:
        """Return whether `node` evaluated to a list, an array or a dict, or was not evaluated."""
        value_type = self.get_value_type(node)
        return value_type is None or value_type.ndim > 0

    def get_variable_value(self, name: str, location: ast.AST) -> Any:
        """Return one recorded value of the variable `name`, or None if there is none.

        A local variable of the function that contains `location` takes precedence over a global
        variable. `name` may have the form `self.name`.
        """
        global_value = self._variable_values.get((None, name))
        return self._variable_values.get((self.find_function(location), name), global_value)

    def get_variable_type(self, name: str, location: ast.AST) -> ValueType | None:
        """Return the type of `get_variable_value(name, location)`, or None if it is unknown."""
        value = self.get_variable_value(name, location)
        return None if value is None else _infer_value_type(value)

    def matches_quantity(self, node: Node, *quantities: str) -> bool:
        """Return whether `node` holds one of `quantities`, such as "variance".

        The first `MATCHED_VALUE_COUNT` recorded values of `node` are compared with the oracle's
        values. If there is no oracle or `node` was not evaluated, the quantity is inferred from the
        name of the variable, attribute or called function.
        """
        if self.oracle and node in self.values:
            floats = collect_floats(self.values[node][:MATCHED_VALUE_COUNT])
            return self.oracle.matches_quantity(floats, *quantities)
        names = map(get_identifier, (getattr(node, "func", node), getattr(node, "value", node)))
        return any(infer_quantity_from_name(name) in quantities for name in names)

    def is_quantity_value(self, name: str, value: Any, quantity: str) -> bool:
        """Return whether the floats in `value` match the oracle's values for `quantity`.

        If there is no oracle or `value` contains no floats, as for a variable that is never read,
        return whether `name`, the variable or key that stores `value`, suggests `quantity`.
        """
        if self.oracle and (floats := collect_floats(value)):
            return self.oracle.matches_quantity(floats, quantity)
        return infer_quantity_from_name(name) == quantity

    def find_label_variables(self, location: ast.AST) -> list[str]:
        """Return the names of the variables visible at `location` that hold the training labels.

        Their recorded value must equal `case.y_train`. A variable without a recorded value
        qualifies if it has a usual name for the labels, such as `y` or `train_labels`.
        """
        values = {
            name: self.get_variable_value(name, location)
            for name in self.list_visible_names(location)
        }
        return [
            name
            for name, value in values.items()
            if (self.case and value == self.case.y_train)
            or (value is None and _LABELS_NAME_PATTERN.fullmatch(name))
        ]

    def find_label_parameter(self, function: ast.FunctionDef) -> str | None:
        """Return the name of the first parameter of `function` that holds the labels, or None."""
        names = self.find_label_variables(function.body[0])
        return next((item.arg for item in function.args.args if item.arg in names), None)

    def is_class_size(self, count: int | None) -> bool:
        """Return whether `count` is the number of training rows of some class.

        Return False if `count` is None or 0, or if there is no oracle.
        """
        return bool(self.oracle and count and self.oracle.matches_quantity([count], "count"))

    def list_visible_names(self, location: ast.AST) -> list[str]:
        """Return the distinct names of the variables in scope at `location`, innermost first.

        If `self` is in scope, the attributes that the module assigns follow, in the form
        `self.name`. `self` itself and `_` are excluded.
        """
        names = self.list_loop_variables(location) + self.list_bound_names(
            location, ast.arg | ast.Name
        )
        if "self" in names:
            names += [f"self.{node.attr}" for node in self.self_attributes if is_store(node)]
            # A one-step drill supplies these, so no statement assigns them.
            if EXCLUDED_MARKER in self.source:
                names += ["self.classes", "self.mean", "self.variance", "self.prior"]
        return [name for name in dict.fromkeys(names) if name not in ("self", "_")]

    def list_unused_parameters(self, location: ast.AST) -> list[str]:
        """Return the unread parameters of the function around `location`, other than `self`.

        The trace has no value for them, because it records only what is read.
        """
        return [
            name
            for name in self.get_parameter_names(location)
            if name in self.unused_names - {"self"}
        ]

    def list_loop_variables(self, location: ast.AST) -> list[str]:
        """Return the variable names of the `for` loops and comprehensions around `location`.

        The variables of the innermost loop come first.
        """
        loops = [
            loop
            for ancestor in self.iter_ancestors(location)
            for loop in getattr(ancestor, "generators", [ancestor])
            if isinstance(loop, ast.For | ast.comprehension)
        ]
        return [name.id for loop in loops for name in find_name_nodes(loop.target)]

    def list_index_variables(self, location: ast.AST) -> list[str]:
        """Return the names of the loop variables and parameters at `location` that may be indices.

        A variable other than `self` qualifies if its recorded value is an integer or is unknown.
        """
        names = self.list_loop_variables(location) + self.get_parameter_names(location)
        return [
            name
            for name in names
            if name != "self" and self.get_variable_type(name, location) in (None, INT_SCALAR)
        ]

    def qualify_name(self, name: str, location: ast.AST) -> str:
        """Return `name` with the prefix of the math or NumPy module, as in "np.log".

        The prefix is that of the use of `log`, `exp`, `sqrt` or `pi` on the line nearest to
        `location`, or else that of the first import. Return `name` unchanged if the module has
        neither `import math` nor `import numpy`.
        """
        uses = [
            node.value
            for node in self.find_all(ast.Attribute)
            if node.attr in ("log", "exp", "sqrt", "pi")
            and get_identifier(node.value) in self.library_aliases
        ]
        uses.sort(key=lambda use: abs(use.lineno - getattr(location, "lineno", 0)))
        libraries = [*map(get_identifier, uses), *self.library_aliases]
        return f"{libraries[0]}.{name}" if libraries else name

    @functools.cached_property
    def _variable_values(self) -> dict[tuple[ast.FunctionDef | None, str], Any]:
        """One representative value for each pair of a function and a variable name.

        The function is None for global variables and attributes. The value is the first one that
        was recorded, or the last one if the first is empty, zero or a list of integers.
        """
        variable_values: dict[tuple[ast.FunctionDef | None, str], Any] = {}
        for node, values in self.values.items():
            for variable in filter(
                is_variable, [node, *getattr(self.parents[node], "targets", [])]
            ):
                function = self.find_function(node) if isinstance(variable, ast.Name) else None
                key = function, ast.unparse(variable)
                # Counts are correct only at the end, and accumulators start empty or at 0.
                if _infer_value_type(values[-1]) == INT_VECTOR:
                    variable_values[key] = values[-1]
                elif _is_empty_or_zero(variable_values.get(key)):
                    variable_values[key] = values[-1 if _is_empty_or_zero(values[0]) else 0]
        return variable_values


def is_variable(node: ast.AST) -> bool:
    """Return whether `node` is a plain variable or has the form `self.name`."""
    return isinstance(node, ast.Name) or is_self_attribute(node)


def is_callee(node: ast.AST, module: ParsedModule) -> bool:
    """Return whether `node` is the function of a call in `module`."""
    return getattr(module.parents[node], "func", None) is node


def is_data_reference(node: ast.expr, module: ParsedModule) -> bool:
    """Return whether `node` is neither a called function of `module`, a library nor `self`."""
    return getattr(node, "id", "") not in (*LIBRARY_NAMES, "self") and not is_callee(node, module)


def is_value_load(node: ast.expr, module: ParsedModule) -> bool:
    """Return whether the expression `node` is read as data.

    Return False for the target of an assignment or `del`, for the function of a call, and for the
    names `self`, `math`, `np` and `numpy`.
    """
    is_load = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    return is_load and is_data_reference(node, module)


def is_stored_value(node: ast.expr, module: ParsedModule) -> bool:
    """Return whether the parent of `node` stores or returns a value.

    The parent must be a plain assignment, a `return`, a list or dict comprehension, or a call of
    `append`.
    """
    parent = module.parents[node]
    is_stored = isinstance(parent, (ast.Assign, ast.Return, ast.ListComp, ast.DictComp))
    return is_stored or get_called_name(parent) == "append"


def get_operator_symbol(node: ast.BinOp | ast.AugAssign) -> str:
    """Return the operator of `node`, such as "+", or "" if it is not arithmetic."""
    return BINARY_OPERATORS.get(type(node.op), ("",))[0]


def has_operator(node: ast.AST, operator_type: type[ast.AST]) -> bool:
    """Return whether `node` is an operation whose operator has `operator_type`."""
    return isinstance(getattr(node, "op", None), operator_type)


def find_keyword(call: ast.Call, name: str) -> ast.keyword | None:
    """Return the keyword argument `name` of `call`, or None if it is not passed."""
    return next((keyword for keyword in call.keywords if keyword.arg == name), None)


def format_sum(left: str, right: str) -> str:
    """Return the source text "`left` + `right`", or a subtraction if `right` starts with "-"."""
    return f"{left} - {right[1:].lstrip()}" if right.startswith("-") else f"{left} + {right}"


def list_singles_and_all[Item](items: list[Item]) -> list[list[Item]]:
    """Return each of `items` in a list of its own and then, if there are several, all of them."""
    return [[item] for item in items] + ([items] if len(items) > 1 else [])


def prepend_lines(module: ParsedModule, function: ast.FunctionDef, lines: list[str]) -> TextEdit:
    """Return an edit that inserts `lines` at the start of `function`, after any docstring."""
    statement = get_body(function)[0]
    return insert_statement(module, statement, f"\n{module.get_indent(statement)}".join(lines))


def discard_statement(
    module: ParsedModule, statement: ast.stmt, other_discarded: Iterable[ast.stmt] = ()
) -> TextEdit:
    """Return an edit that deletes `statement`, or replaces it with `pass` if deleting is unsafe.

    Deleting is unsafe if other code shares a line with `statement`, or if `statement` is the first
    of a block that would be empty without it and the `other_discarded` statements.
    """
    block = module.get_block(statement)
    line_prefix = module.source[module.get_offset(statement.lineno) : module.get_start(statement)]
    line_suffix = module.masked_source[module.get_end(statement) :].partition("\n")[0]
    empties_block = statement is block[0] and set(block) <= {statement, *other_discarded}
    if empties_block or (line_prefix + line_suffix).strip():
        return replace_node_text(module, statement, "pass")
    return delete_statement(module, statement)


def replace_imported_names(
    module: ParsedModule, statement: ast.Import | ast.ImportFrom, names: Iterable[str]
) -> TextEdit:
    """Return an edit that makes `statement` import the distinct `names`, such as "numpy as np".

    If `names` is empty, the edit is that of `discard_statement`.
    """
    if text := ", ".join(dict.fromkeys(names)):
        start, end = module.get_start(statement.names[0]), module.get_end(statement.names[-1])
        return TextEdit(start, end, text)
    return discard_statement(module, statement)


def find_name_nodes(tree: ast.AST) -> list[ast.Name]:
    """Return the `ast.Name` nodes in `tree`, whether read or assigned, in breadth-first order."""
    return [node for node in ast.walk(tree) if isinstance(node, ast.Name)]


def find_variable_nodes(tree: ast.AST, name: str) -> list[ast.Name]:
    """Return the reads and assignments of the variable `name` in `tree`, in source order."""
    nodes = [node for node in find_name_nodes(tree) if node.id == name]
    return sorted(nodes, key=lambda node: (node.lineno, node.col_offset))


def find_count_expressions(location: ast.AST, context: OperatorContext) -> dict[str, int | None]:
    """Return the source of each count that can be written at `location`, mapped to its value.

    The counts are the integer variables other than loop variables (`n`), the length of each
    variable that may be a container (`len(rows)`), the width of each float matrix (`len(rows[0])`),
    and the elements of each integer vector (`counts[c]`). The value is None if it is unknown. For
    an element, it is the maximum of the vector.
    """
    loop_variables = context.list_loop_variables(location)
    counts: dict[str, int | None] = {}
    for name in context.list_visible_names(location):
        value = context.get_variable_value(name, location)
        value_type = context.get_variable_type(name, location)
        if value_type == INT_SCALAR and name not in loop_variables:
            counts[name] = value
        elif value_type is None or value_type.ndim:
            counts[f"len({name})"] = len(value) if isinstance(value, list) else None
        if value_type == ValueType(2, "float"):
            counts[f"len({name}[0])"] = None
        elif value_type == INT_VECTOR:
            # The type is that of the first item, so a record such as [n, means] gets here too.
            largest = max(n for n in value if isinstance(n, int)) if type(value) is list else None
            indices = context.list_index_variables(location)
            counts |= {f"{name}[{index}]": largest for index in indices}
    return counts


def find_quantity_expressions(node: ast.expr, context: OperatorContext, quantity: str) -> list[str]:
    """Return the source of each expression that may give the current class's `quantity`.

    The distinct expressions are ordered as follows: the operands in the statement of `node` that
    match `quantity`; then each matching variable visible at `node`, alone and with up to two index
    variables as subscripts, and the matching entries of each visible dict with string keys.
    """
    expressions = [
        context.get_text(operand)
        for operand in iter_direct_expressions(context.get_statement(node))
        if isinstance(operand, (ast.Name, ast.Subscript, ast.Attribute))
        and not isinstance(context.parents[operand], ast.Subscript)
        and is_value_load(operand, context)
        and context.matches_quantity(operand, quantity)
    ]
    for name in context.list_visible_names(node):
        value = context.get_variable_value(name, node)
        if context.is_quantity_value(name, value, quantity):
            expressions += [
                name + "".join(f"[{index}]" for index in selection)
                for depth in range(min(_infer_value_type(value).ndim, 2) + 1)
                for selection in itertools.permutations(context.list_index_variables(node), depth)
            ]
        if isinstance(value, dict):
            expressions += [
                f'{name}["{key}"]'
                for key, item in value.items()
                if isinstance(key, str) and context.is_quantity_value(key, item, quantity)
            ]
    return list(dict.fromkeys(expressions))


def _is_empty_or_zero(value: Any) -> bool:
    """Return whether `value` is falsy, or a nested list of falsy values."""
    return all(map(_is_empty_or_zero, value)) if isinstance(value, list) else not value


def _infer_value_type(value: Any) -> ValueType:
    """Return the nesting depth and the element type of `value`, judged by its first element."""
    ndim = 0
    while isinstance(value, (list, dict)):
        value = next(iter(value.values() if isinstance(value, dict) else value), None)
        ndim += 1
    return ValueType(ndim, {float: "float", int: "int", bool: "int"}.get(type(value), "other"))
