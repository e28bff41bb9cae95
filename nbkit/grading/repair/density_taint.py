"""Taint analysis: find the expressions, variables and functions that carry a density.

An expression is tainted if its value is an `exp`, or a product, sum or container of tainted
values. A `log` ends the taint. So does a quotient of two tainted values, because a normalized
probability does not underflow for every class at once.
"""

import ast
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from nbkit.grading.execution.instrumentation import collect_floats
from nbkit.grading.source.math_patterns import find_exponent
from nbkit.grading.source.parsed_module import (
    Comprehension,
    Node,
    ParsedModule,
    get_called_name,
    get_identifier,
    get_literal_number,
    is_store,
)
from nbkit.grading.source.queries import collect_identifiers

PRODUCT_FUNCTIONS = ("prod", "product")
MAPPING_FUNCTIONS = ("map", "apply_along_axis")
# Functions, methods and attributes that only select or rearrange values: they commute with log.
SELECTION_FUNCTIONS = {
    *("max", "min", "amax", "amin", "maximum", "clip", "where", "sorted", "float", "item", "get"),
    *("list", "tuple", "dict", "values", "items", "enumerate", "zip", "copy", "tolist"),
    *("array", "asarray", "stack", "vstack", "hstack", "column_stack", "concatenate"),
    *("T", "transpose", "reshape", "ravel", "flatten", "squeeze"),
}
_PROPAGATING_FUNCTIONS = {*SELECTION_FUNCTIONS, *PRODUCT_FUNCTIONS, "sum", "reduce"}
_MAX_ITERATIONS = 20


class Symbol(NamedTuple):
    """A variable, function or attribute."""

    # The module, function, loop or comprehension that binds `name`; None for an attribute.
    scope: ast.AST | None
    name: str


def find_density_nodes(module: ParsedModule) -> set[ast.AST]:
    """Return the expressions and augmented assignments of `module` that carry a density."""
    sources = [node for node in module.find_all(ast.expr) if find_exponent(node)]
    taint = DensityTaint(module, sources, module.find_all(ast.stmt), {})
    return set(filter(taint.is_tainted, module.parents))


class DensityTaint:
    """The flow of the `exp` expressions in `sources` through `statements`.

    `values` maps nodes to their values in one run, and may be empty. It distinguishes a density
    from the label that is stored with it or selected by it.
    """

    def __init__(
        self,
        module: ParsedModule,
        sources: Collection[ast.expr],
        statements: Collection[ast.stmt],
        values: dict[Node, list[Any]],
    ) -> None:
        """Resolve the symbols of `module`, and propagate the taint until it no longer changes."""
        self.module, self.sources, self.values = module, sources, values
        self.symbols: dict[ast.AST, Symbol] = {
            node: self._resolve_symbol(node)
            for node in module.parents
            if isinstance(node, (ast.Name, ast.Attribute, ast.FunctionDef))
        }
        # Each value that a variable or container stores, or that a function returns.
        self.bindings = [
            binding
            for node in module.parents
            if (pair := self._find_target_and_value(node))
            if module.get_statement(node) in statements
            for binding in self._iter_bindings(*pair)
        ]
        # Each iteration replaces the set, because a quotient loses its taint once its divisor
        # has one. The limit ends an oscillation.
        self.tainted_symbols: set[Symbol] = set()
        for _ in range(_MAX_ITERATIONS):
            symbols = {symbol for symbol, value in self.bindings if self.is_tainted(value)}
            if symbols == self.tainted_symbols:
                break
            self.tainted_symbols = symbols

    def is_tainted(self, node: ast.AST) -> bool:
        """Return whether `node` is a density, contains densities, or is a function returning them.

        Products, sums, selections and containers of tainted values are tainted, and so is a
        quotient with exactly one tainted operand. A returned tuple, a dict with string keys, a
        sequence that mixes densities with other floats, and a selected label are not.
        """
        if node in self.sources or self.symbols.get(node) in self.tainted_symbols:
            return True
        operands: list[ast.expr] = []
        match node:
            case ast.Tuple() if isinstance(self.module.parents[node], ast.Return):
                return False
            case ast.Tuple(items) | ast.List(items) | ast.Call(ast.Name("zip"), items):
                # A pair such as (score, label) is tainted. A record with other floats is not.
                others = [item for item in items if not self.is_tainted(item)]
                operands = items if all(map(self._is_label, others)) else []
            case ast.Dict(keys, items):
                is_record = any(isinstance(getattr(key, "value", None), str) for key in keys)
                operands = [] if is_record else items
            case ast.Call(function, [mapped, *_]) if get_identifier(function) in MAPPING_FUNCTIONS:
                operands = [mapped]
            case ast.Call(function, arguments):
                propagates = get_identifier(function) in _PROPAGATING_FUNCTIONS
                operands = [function, *arguments] if propagates else [function]
            case ast.Attribute(value, name) if name in _PROPAGATING_FUNCTIONS:
                operands = [value]
            case (
                ast.Subscript(value)
                | ast.AugAssign(value)
                | ast.Lambda(_, value)
                | ast.ListComp(value)
                | ast.GeneratorExp(value)
                | ast.DictComp(_, ast.expr() as value)
            ):
                operands = [value]
            case ast.BinOp(left, ast.Div(), right):
                return self.is_tainted(left) != self.is_tainted(right)
            case ast.BinOp(left, ast.Mult() | ast.Add(), right) | ast.IfExp(_, left, right):
                operands = [left, right]
        # `max(scores, key=scores.get)` and `pair[1]` can select a label.
        selects = isinstance(node, ast.Subscript) or get_called_name(node) in ("max", "min")
        return any(map(self.is_tainted, operands)) and not (selects and self._is_label(node))

    def is_normalization(self, node: ast.AST) -> bool:
        """Return whether `node` divides by a tainted value, such as the evidence."""
        match node:
            case ast.BinOp(_, ast.Div(), divisor) | ast.AugAssign(_, ast.Div(), divisor):
                return self.is_tainted(divisor)
        return False

    def has_log_form(self, node: ast.AST) -> bool:
        """Return whether `node` is tainted or divides by a tainted value.

        In both cases, the log of `node` follows from the logs of the tainted values.
        """
        return self.is_tainted(node) or self.is_normalization(node)

    def find_references(self, symbol: Symbol) -> list[ast.AST]:
        """Return the nodes that read, write or define `symbol`."""
        return [node for node, candidate in self.symbols.items() if candidate == symbol]

    def _is_label(self, node: ast.AST) -> bool:
        """Return whether `node` is an integer literal, or its recorded values contain no fraction.

        Return False for a float literal and for a node that was not evaluated.
        """
        if (number := get_literal_number(node)) is not None:
            return isinstance(number, int)
        values = self.values.get(node, []) if isinstance(node, Node) else []
        return bool(values) and all(number.is_integer() for number in collect_floats(values))

    def _find_target_and_value(self, node: ast.AST) -> tuple[ast.AST, ast.expr] | None:
        """Return the target and the value of `node`, or None if it stores nothing.

        Assignments, loops and calls of `append` and `extend` store a value. The target of a
        `return` is its function.
        """
        match node:
            case (
                ast.Assign([target, *_], value)
                | ast.AnnAssign(target, _, ast.expr() as value)
                | ast.AugAssign(target, _, value)
                | ast.For(target, value)
                | ast.comprehension(target, value)
                | ast.Call(ast.Attribute(target, "append" | "extend"), [value])
            ):
                return target, value
            case ast.Return(ast.expr() as value) if function := self.module.find_function(node):
                return function, value
        return None

    def _iter_bindings(self, target: ast.AST, value: ast.expr) -> Iterator[tuple[Symbol, ast.expr]]:
        """Yield the symbol of each variable in `target` that can hold a density, with its value.

        A tuple target is matched with the parts of a tuple, `zip` or `enumerate`; otherwise each of
        its items gets all of `value`. A subscript binds its container, unless the key is a string.
        """
        match target, value:
            case ast.Tuple(targets), ast.Tuple(items) | ast.Call(ast.Name("zip"), items):
                for pair in zip(targets, items):
                    yield from self._iter_bindings(*pair)
            case ast.Tuple([_, item]), ast.Call(ast.Name("enumerate"), [items, *_]):
                yield from self._iter_bindings(item, items)
            case ast.Tuple(targets), _:
                for item in filter(self._can_hold_density, targets):
                    yield from self._iter_bindings(item, value)
            case ast.Subscript(_, ast.Constant(str())), _:
                pass  # The other fields of a record are not densities.
            case ast.Subscript(container), _:
                yield from self._iter_bindings(container, value)
            case _ if symbol := self.symbols.get(target):
                is_loop_variable = isinstance(symbol.scope, ast.For | Comprehension)
                if not is_loop_variable or self._can_hold_density(target):
                    yield symbol, value

    def _can_hold_density(self, target: ast.AST) -> bool:
        """Return whether the variable `target` is read, and did not hold only labels in the run.

        Return True if `target` is not a variable, such as a nested tuple.
        """
        if target not in self.symbols:
            return True
        loads = [node for node in self.find_references(self.symbols[target]) if not is_store(node)]
        recorded_loads = [node for node in loads if node in self.values]
        return not all(map(self._is_label, recorded_loads)) if recorded_loads else bool(loads)

    def _resolve_symbol(self, node: ast.Name | ast.Attribute | ast.FunctionDef) -> Symbol:
        """Return the symbol that `node` refers to or defines.

        Attributes and methods have the scope None. Any other name belongs to the innermost scope
        that binds it, or else to the module. A `for` loop counts as a scope, because two loops
        often reuse a variable name.
        """
        module, name = self.module, getattr(node, "name", None) or get_identifier(node)
        if isinstance(node, ast.Attribute) or isinstance(module.parents[node], ast.ClassDef):
            return Symbol(None, name)
        for scope in module.iter_ancestors(node):
            is_loop_variable = isinstance(scope, ast.For) and name in collect_identifiers(
                scope.target
            )
            if is_loop_variable or (
                name in module.bindings[scope] and not isinstance(scope, ast.ClassDef)
            ):
                return Symbol(scope, name)
        return Symbol(module.tree, name)
