"""Rewrite expressions for a program whose tainted variables and functions hold logs.

Every rule is an identity of real arithmetic, except that an epsilon which only prevented
`log(0)` is dropped. The tests cannot replace this property: they compare labels, and an
incorrect normalization does not change a label.
"""

import ast
import re
from typing import Any

from nbkit.grading.oracle.tolerances import MAX_VARIANCE_EPSILON
from nbkit.grading.repair.density_taint import (
    MAPPING_FUNCTIONS,
    PRODUCT_FUNCTIONS,
    SELECTION_FUNCTIONS,
    DensityTaint,
    Symbol,
)
from nbkit.grading.source.edits import (
    ATOM_PRECEDENCE,
    PRODUCT_PRECEDENCE,
    SUM_PRECEDENCE,
    TextEdit,
    apply_edits,
    compute_text_precedence,
    find_parenthesized_span,
    get_precedence,
    replace_operator,
)
from nbkit.grading.source.math_patterns import FLOOR_FUNCTIONS, find_exponent
from nbkit.grading.source.parsed_module import (
    Node,
    get_called_name,
    get_identifier,
    get_literal_number,
    get_receiver,
    is_store,
    walk_nodes,
)
from nbkit.grading.source.queries import imports_numpy

LOG_SUM_EXP_NAME = "log_sum_exp"
# Functions that accept logs in place of densities, and such methods and attributes of a container.
_LOG_COMPATIBLE_FUNCTIONS = {*SELECTION_FUNCTIONS, "argmax", "argmin", "argsort", "index", "len"}
_LOG_COMPATIBLE_MEMBERS = {*_LOG_COMPATIBLE_FUNCTIONS, "keys", "shape", "append", "extend", "sort"}
_MAX_ALIAS_DEPTH = 4
# `operator.mul`, `np.multiply` or `lambda a, b: a * b`.
_MULTIPLICATION = re.compile(r"(\w+\.)?(mul|multiply)|lambda .*: \w+ \* \w+")


class UnsupportedConversionError(Exception):
    """The program uses a density in a way that has no known equivalent in log space."""


class LogExpressionFormatter:
    """Formats expressions, given the `log_names` that replace the tainted symbols of `taint`.

    `library_prefix` qualifies `log` and `exp` for scalars: "math.", "np." or "".
    """

    def __init__(
        self, taint: DensityTaint, log_names: dict[Symbol, str], library_prefix: str
    ) -> None:
        """Store the arguments, and index the values that the program assigns and returns."""
        self.taint, self.module, self.numpy = taint, taint.module, taint.module.numpy_alias
        self.log_names, self.library_prefix = log_names, library_prefix
        self._stored_logs = {value for symbol, value in taint.bindings if symbol in log_names}
        # The last value that is assigned to each variable as a whole, or returned by each function.
        self._definitions = {
            symbol: value for symbol, value in taint.bindings if _is_whole_value(taint, value)
        }

    def format_in_context(self, node: ast.expr) -> str:
        """Return source for the log of `node` if its parent expects a log, else for its value."""
        is_log = node in self._stored_logs or self._is_used_as_log(node)
        return self.format_log(node) if is_log else self.format_value(node)

    def format_value(self, node: ast.expr) -> str:
        """Return source that computes the original value of `node` in the converted program.

        A tainted `node` becomes the `exp` of its log, and the `log` of a tainted value becomes the
        converted value itself. In any other expression, only the children are rewritten.
        """
        if self.taint.has_log_form(node):
            return self.format_elementwise("exp", self.format_log(node), node)
        match node:
            case ast.Call(function, [argument]) | ast.Call(
                ast.Name("map"), [function, argument]
            ) if get_identifier(function) == "log" and self.taint.has_log_form(argument):
                text = self.format_log(argument)
                return self._format_as_array(text, argument) if function is node.func else text
            case ast.ListComp(item, [loop]) | ast.GeneratorExp(item, [loop]) if (
                self.taint.is_tainted(loop.target)
                and self.format_value(item) == self.format_log(loop.target)
                and not loop.ifs
            ):
                # `[log(d) for d in densities]` would only copy the logs. The parentheses of a
                # generator expression can be those of the enclosing call.
                if isinstance(node, ast.GeneratorExp):
                    return f"({self.format_log(loop.iter)})"
                if self._is_list(loop.iter):
                    return self.format_log(loop.iter)
        return self._format_children(node)

    def format_log(self, node: ast.expr) -> str:
        """Return source that computes the elementwise log of the original value of `node`.

        An `exp` becomes its exponent, a tainted variable its new name, a product a sum, and a sum a
        log-sum-exp. Containers are converted item by item. Raise `UnsupportedConversionError` if no
        rule applies.
        """
        if exponent := find_exponent(node):
            return self._format_as_array(self.format_value(exponent), exponent)
        if (symbol := self.taint.symbols.get(node)) and symbol in self.log_names:
            return self._format_children(node).removesuffix(symbol.name) + self.log_names[symbol]
        match node:
            case ast.List() if self.taint.is_tainted(node):
                pass  # Its untainted items are labels.
            case ast.List(items) | ast.Dict(_, items):
                return self._format_with_logs(node, *items)
            case (
                ast.ListComp(item)
                | ast.GeneratorExp(item)
                | ast.DictComp(_, ast.expr() as item)
                | ast.Lambda(_, item)
                | ast.BinOp(ast.List() as item, ast.Mult())
                | ast.Call(ast.Name("defaultdict"), [ast.Lambda() as item])
            ):
                return self._format_with_logs(node, item)
            case ast.IfExp(_, first, second):
                return self._format_with_logs(node, first, second)
            case _ if not self.taint.has_log_form(node):
                return self._format_untainted_log(node)
            case ast.BinOp(left, ast.Add(), right):
                return self.format_log_of_sum(left, right)
            case ast.BinOp():
                return self._format_log_of_product(node)
            case ast.Call():
                return self._format_log_of_call(node)
        return self._format_children(node)

    def format_log_of_sum(self, left: ast.expr, right: ast.expr) -> str:
        """Return source for the log of `left + right`, which is a log-sum-exp of their logs.

        If `right` is an epsilon, return only the log of `left`. Raise `UnsupportedConversionError`
        if the sum cannot be the evidence.
        """
        if self._is_epsilon(right):
            return self.format_log(left)
        self._validate_evidence(left, right)
        terms = f"{self.format_log(left)}, {self.format_log(right)}"
        return (
            f"{self.numpy}.logaddexp({terms})" if self.numpy else f"{LOG_SUM_EXP_NAME}([{terms}])"
        )

    def format_elementwise(self, function_name: str, text: str, node: ast.AST) -> str:
        """Return source that applies `function_name`, "log" or "exp", to each number of `text`.

        The expression `text` has the shape of the recorded value of `node`. Without a recorded
        value, it is assumed to be a scalar for "log", or if the program was not run; otherwise
        `UnsupportedConversionError` is raised.
        """
        sample = self._find_recorded_value(node)
        is_scalar_call = sample is None and (function_name == "log" or not self.taint.values)
        return self._format_mapping(
            function_name, text, 1.0 if is_scalar_call else sample, self._is_list(node)
        )

    def _is_used_as_log(self, node: ast.expr) -> bool:
        """Return whether the parent of `node` must receive the log of `node` instead of its value.

        That holds for each operand of a comparison that has a tainted operand. Otherwise `node`
        must be tainted, and its parent must store, unpack, index, iterate over, call or select from
        it, or be tainted too.
        """
        taint = self.taint
        parent = next(
            item for item in self.module.iter_ancestors(node) if not isinstance(item, ast.keyword)
        )
        match parent:
            case ast.Compare(left, _, comparators):
                return any(map(taint.is_tainted, [left, *comparators]))
            case ast.Call(function, arguments) if node is not function:
                is_mapped = get_identifier(function) in MAPPING_FUNCTIONS and node in arguments[:1]
                accepts_log = is_mapped or get_identifier(function) in _LOG_COMPATIBLE_FUNCTIONS
            case ast.Attribute(_, name):
                accepts_log = name in _LOG_COMPATIBLE_MEMBERS
            case (
                ast.Call()
                | ast.Subscript()
                | ast.For()
                | ast.comprehension()
                | ast.Assign([ast.Tuple(), *_])
            ):
                accepts_log = True
            case _:
                accepts_log = is_store(node) or (
                    isinstance(parent, ast.expr) and taint.is_tainted(parent)
                )
        return accepts_log and taint.is_tainted(node)

    def _format_mapping(self, function_name: str, text: str, sample: Any, is_list: bool) -> str:
        """Return source that applies `function_name` to each number of the expression `text`.

        `sample` is a value of `text`. A scalar or an array gets a direct call, and a list or a dict
        gets a comprehension. A list `sample` counts as an array if the module imports NumPy and
        `is_list` is False. Raise `UnsupportedConversionError` if `sample` is None, is empty or has
        items of mixed types.
        """
        if isinstance(sample, (int, float)):
            return f"{self.library_prefix}{function_name}({text})"
        items = list(sample.values()) if isinstance(sample, dict) else sample
        # A pair such as (score, label) has mixed types, and its label must not change.
        if not isinstance(items, list) or len(set(map(type, items))) != 1:
            raise UnsupportedConversionError(f"the type of {text} is unknown or mixed")
        if isinstance(sample, list) and not is_list and imports_numpy(self.module.tree):
            return f"{f'{self.numpy}.' if self.numpy else ''}{function_name}({text})"
        variable = "row" if isinstance(items[0], (list, dict)) else "value"
        item = self._format_mapping(function_name, variable, items[0], is_list=False)
        if isinstance(sample, dict):
            return f"{{label: {item} for label, {variable} in {text}.items()}}"
        return f"[{item} for {variable} in {text}]"

    def _format_untainted_log(self, node: ast.expr) -> str:
        """Return source for the log of an untainted factor, threshold or initial value.

        The literal 1 becomes 0.0, and a literal of at most 0 becomes negative infinity; arrays of
        ones and zeros are converted likewise. None, empty containers and negative infinity are
        unchanged. Raise `UnsupportedConversionError` if `node` is already a call of `log`.
        """
        text, number = self.format_value(node), get_literal_number(node)
        if number is not None and (number <= 0 or number == 1):
            return "0.0" if number == 1 else 'float("-inf")'
        match get_called_name(node), node:
            case "ones" | "ones_like", _:
                return text.replace("ones", "zeros", 1)
            case "zeros", ast.Call(_, [shape]):
                return f"{self.numpy}.full({self.format_value(shape)}, -{self.numpy}.inf)"
            case "log", _:
                raise UnsupportedConversionError(f"{text} is already a log")
            case _, ast.BinOp(ast.Constant(1), ast.Div(), divisor):
                return f"-{self._format_operand(divisor, PRODUCT_PRECEDENCE)}"
        is_empty = get_called_name(node) == "empty" or text in ("None", "dict()", "list()")
        is_negative_infinity = "-" in text and "inf" in text and "finfo" not in text
        return (
            text if is_empty or is_negative_infinity else self.format_elementwise("log", text, node)
        )

    def _format_log_of_product(self, node: ast.BinOp) -> str:
        """Return the source of the sum or difference of logs for the product or quotient `node`."""
        left = self._format_operand(node.left, SUM_PRECEDENCE)
        if isinstance(node.op, ast.Div):
            term = f"-{self._format_operand(node.right, PRODUCT_PRECEDENCE)}".removeprefix("--")
        else:
            term = self._format_operand(node.right, SUM_PRECEDENCE)
        # Line breaks and comments around the operator are preserved.
        operator = replace_operator(
            self.module, node.left, node.right, "-" if term[0] == "-" else "+"
        )
        before = self.module.source[
            find_parenthesized_span(self.module, node.left)[1] : operator.start
        ]
        after = self.module.source[
            operator.end : find_parenthesized_span(self.module, node.right)[0]
        ]
        addition = f"{before or ' '}{operator.text}{after or ' '}{term.removeprefix('-')}"
        return term if left == "0.0" else left + addition

    def _format_log_of_call(self, call: ast.Call) -> str:
        """Return source for the log of the tainted `call`.

        A product becomes a sum, and a sum becomes a log-sum-exp. A bound or default value, as in
        `max`, `where` or `get`, becomes its log, except that a call that only applies an epsilon as
        a bound is dropped. Any other call keeps its function and has its arguments rewritten. Raise
        `UnsupportedConversionError` for a sum or `prod` with an initial value, and for a `reduce`
        that does not multiply.
        """
        name, receiver = get_called_name(call), get_receiver(call)
        arguments = [receiver, *call.args] if receiver and name != "reduce" else call.args
        is_builtin = isinstance(call.func, ast.Name)
        if self.taint.symbols.get(call.func) in self.log_names:
            return self._format_children(call)
        # The further arguments of NumPy's `max` are axes, not bounds.
        has_bounds = name in FLOOR_FUNCTIONS and (is_builtin or name != "max")
        if has_bounds or name in ("get", "where"):
            alternatives = call.args if has_bounds else call.args[1:]
            if name != "get" and any(map(self._is_epsilon, alternatives)):
                return self.format_log(next(filter(self.taint.is_tainted, arguments)))
            return self._format_with_logs(call, *alternatives)
        if name == "reduce" and _MULTIPLICATION.fullmatch(ast.unparse(arguments[0])):
            terms = [term for term in map(self.format_log, arguments[1:]) if term != "0.0"]
            return f"sum({', '.join(terms)})"
        if name not in (*PRODUCT_FUNCTIONS, "sum", "reduce"):
            return self._format_children(call)
        options = [*map(self.format_value, arguments[1:]), *map(ast.unparse, call.keywords)]
        has_initial_value = any(option.startswith(("start", "initial")) for option in options)
        if name == "reduce" or has_initial_value or (options and is_builtin):
            raise UnsupportedConversionError(f"{ast.unparse(call)} is not a plain sum or product")
        if name == "sum":
            return self._format_log_sum_exp(arguments[0], options, is_builtin)
        if receiver:
            return self._format_children(
                call, {call.func: f"{self._format_operand(receiver, ATOM_PRECEDENCE)}.sum"}
            )
        sum_function = (
            self.module.get_text(call.func).removeprefix("math.").removesuffix(name) + "sum"
        )
        return self._format_children(
            call, {call.func: sum_function, arguments[0]: self.format_log(arguments[0])}
        )

    def _format_log_sum_exp(self, terms: ast.expr, options: list[str], is_builtin: bool) -> str:
        """Return source for the log of the sum of the container `terms`.

        It calls `np.logaddexp.reduce`, or `LOG_SUM_EXP_NAME` in a module without NumPy. `options`
        are the source texts of the sum's other arguments, and `is_builtin` says whether the sum is
        the built-in function. Raise `UnsupportedConversionError` if the sum cannot be the evidence.
        """
        self._validate_evidence(terms)
        text = self.format_log(terms)
        if isinstance(terms, ast.GeneratorExp):
            text = f"[{text[1:-1]}]"
        elif get_called_name(terms) in ("values", "map"):
            text = f"list({text})"
        if not self.numpy:
            return f"{LOG_SUM_EXP_NAME}({text})"
        # The default axis of `reduce` is 0, whereas NumPy's `sum` defaults to every axis.
        sample = self._find_recorded_value(terms)
        is_flat = isinstance(sample, list) and all(isinstance(item, float) for item in sample)
        has_axis = any(option.startswith("axis") or "=" not in option for option in options)
        axis = [] if is_builtin or is_flat or has_axis else ["axis=None"]
        return f"{self.numpy}.logaddexp.reduce({', '.join([text, *options, *axis])})"

    def _validate_evidence(self, *terms: ast.expr) -> None:
        """Raise `UnsupportedConversionError` unless a sum of `terms` can be the evidence.

        The evidence is the denominator of Bayes' rule, so all `terms` must be tainted and the
        program must divide by a tainted value somewhere. Any other sum of densities is a separate
        fault.
        """
        normalizes = any(map(self.taint.is_normalization, self.module.parents))
        if not normalizes or not all(map(self.taint.is_tainted, terms)):
            raise UnsupportedConversionError(f"{ast.unparse(terms[0])} is added to another value")

    def _format_operand(self, node: ast.expr, precedence: int) -> str:
        """Return source for the log of `node`, parenthesized if it is below `precedence`."""
        text = self.format_log(node)
        return text if compute_text_precedence(text) >= precedence else f"({text})"

    def _format_as_array(self, text: str, argument: ast.expr) -> str:
        """Return `text`, passed to `np.array` if `argument` is a list and NumPy is imported.

        `text` replaces `log(argument)` or `exp(argument)`, which converted a list to an array.
        """
        return f"{self.numpy}.array({text})" if self.numpy and self._is_list(argument) else text

    def _format_with_logs(self, node: ast.expr, *children: ast.expr) -> str:
        """Return the text of `node` with each of `children` replaced by its log."""
        return self._format_children(node, {child: self.format_log(child) for child in children})

    def _format_children(self, node: ast.expr, overrides: dict[ast.expr, str] | None = None) -> str:
        """Return the source of `node` with each child expression rewritten by `format_in_context`.

        A child that is a key of `overrides` gets the text given there instead. Parentheses are
        added where the new text needs them.
        """
        module, edits = self.module, []
        for child in list_child_expressions(node):
            text = (overrides or {}).get(child) or self.format_in_context(child)
            start, end = module.get_start(child), module.get_end(child)
            is_operand = isinstance(node, (ast.BinOp, ast.UnaryOp, ast.Attribute)) or (
                isinstance(node, ast.Subscript) and child is node.value
            )
            # In an f-string, a second opening brace would be an escape sequence.
            is_escape = isinstance(node, ast.FormattedValue) and text.startswith("{")
            if text != module.get_text(child):
                if is_escape or (
                    is_operand and compute_text_precedence(text) < get_precedence(child)
                ):
                    (start, end), text = find_parenthesized_span(module, child), f"({text})"
                edits.append(
                    TextEdit(start - module.get_start(node), end - module.get_start(node), text)
                )
        return apply_edits(module.get_text(node), sorted(edits))

    def _is_epsilon(self, node: ast.expr) -> bool:
        """Return whether `node` is an untainted positive float of at most `MAX_VARIANCE_EPSILON`.

        The value is that of the literal, or else the recorded value.
        """
        number = get_literal_number(node)
        size = self._find_recorded_value(node) if number is None else number
        is_small = isinstance(size, float) and 0 < size <= MAX_VARIANCE_EPSILON
        return is_small and not self.taint.is_tainted(node)

    def _find_recorded_value(self, node: ast.AST) -> Any:
        """Return a recorded value that shows the shape of `node`, or None if there is none.

        The result is the last value of `node`, or else of another reference to the same variable or
        function, or else of its definition. Empty and zero values are skipped.
        """
        candidates: list[ast.AST] = [node]
        if symbol := self.taint.symbols.get(getattr(node, "func", node)):
            candidates += [*self.taint.find_references(symbol), self._definitions.get(symbol, node)]
        recorded = (
            self.taint.values.get(each) for each in candidates if isinstance(each, ast.expr)
        )
        return next((values[-1] for values in recorded if values and values[-1]), None)

    def _is_list(self, node: ast.AST) -> bool:
        """Return whether the source of `node`, or of its definition, creates a Python list.

        Up to `_MAX_ALIAS_DEPTH` assignments and function results are followed. The recorded values
        cannot answer this, because they store arrays as lists.
        """
        for _ in range(_MAX_ALIAS_DEPTH):
            if symbol := self.taint.symbols.get(getattr(node, "func", node)):
                node = self._definitions.get(symbol, node)
        is_conversion = get_called_name(node) in ("list", "tolist", "sorted")
        is_repetition = isinstance(getattr(node, "left", None), ast.List)
        return is_conversion or is_repetition or isinstance(node, (ast.List, ast.ListComp))


def list_child_expressions(node: ast.AST) -> list[ast.expr]:
    """Return the outermost expressions in `node`, excluding those of nested statements."""
    nodes = walk_nodes(ast.iter_child_nodes(node), lambda item: isinstance(item, Node))
    return [child for child in nodes if isinstance(child, ast.expr)][::-1]


def _is_whole_value(taint: DensityTaint, value: ast.expr) -> bool:
    """Return whether `value` is returned or assigned to a variable, and is not one element."""
    match taint.module.parents[value]:
        case ast.Assign([target, *_]) | ast.AnnAssign(target):
            return target in taint.symbols
    return isinstance(taint.module.parents[value], ast.Return)
