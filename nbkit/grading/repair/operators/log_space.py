"""Repair operators that move a calculation with densities to log space.

After the conversion, a variable that holds a log says so in its name, and a public function
still returns its original value. If either is impossible, no patch is generated.
"""

import ast
import contextlib
import re
from collections.abc import Iterator

from nbkit.grading.mistakes import LOG_AFTER_EXP, PRODUCT_UNDERFLOWS
from nbkit.grading.repair.density_taint import DensityTaint, Symbol
from nbkit.grading.repair.log_expressions import (
    LOG_SUM_EXP_NAME,
    LogExpressionFormatter,
    UnsupportedConversionError,
    list_child_expressions,
)
from nbkit.grading.repair.operators.context import (
    Change,
    OperatorContext,
    discard_statement,
    replace_imported_names,
)
from nbkit.grading.repair.operators.registry import on_wrong_value, repair_operator
from nbkit.grading.repair.patches import Patch, build_patch
from nbkit.grading.report import Step
from nbkit.grading.source.edits import (
    NodeReplacement,
    TextEdit,
    apply_edits,
    delete_statement,
    rename_function,
    replace_node_text,
    replace_operator,
    resolve_changes,
)
from nbkit.grading.source.math_patterns import find_exponent
from nbkit.grading.source.parsed_module import (
    ParsedModule,
    get_called_name,
    get_identifier,
    get_literal_number,
    is_store,
    mask_source,
)
from nbkit.reference.source import STEP_METHOD_NAMES

_CONVERSION_COST = 2.4
_LOG_PRIOR_COST = 1.5
# Variable names that are as accurate for a log as for a density.
_NEUTRAL_NAME = re.compile(
    r"(best|max)?_?(scores?|val(ue)?s?)?|res(ults?)?|out(put)?|te?mp|lst|highest|exponent",
    re.IGNORECASE,
)
_LOG_NAME = re.compile(r"(?<![a-z])log|Log")
# The part of a name that precedes "log", as in `predict_log_proba` and `_log_pdf`.
_NAME_PREFIX = re.compile(r"_*((calc|calculate|compute|get|predict|best|max)(_|(?=[A-Z])))?")
_LOG_SUM_EXP_TEMPLATE = '''

def {name}(values):
    """Return the log of the sum of the exponentials of `values`, without underflow."""
    largest = max(values)
    return largest + {prefix}log(sum({prefix}exp(value - largest) for value in values))
'''


@repair_operator(
    on_wrong_value(ast.Call, ast.BinOp),
    title="densities computed outside log space",
    before="d = exp(-z) / w\ns = p * prod(d)",
    after="log_d = -z - log(w)\nlog_s = log(p) + sum(log_d)",
    repairs=(PRODUCT_UNDERFLOWS, LOG_AFTER_EXP),
    exact=True,
)
def convert_to_log_space(node: ast.expr, context: OperatorContext) -> Iterator[Patch]:
    """Yield a patch that removes the `exp` at `node` and converts all dependent values to logs.

    Nothing is yielded if `node` is not an exponential or if the conversion would be unsafe.
    """
    if find_exponent(node) is not None:
        # A rewritten expression is a syntax error if it is in an unforeseen position.
        with contextlib.suppress(UnsupportedConversionError, SyntaxError):
            yield LogSpaceRewriter(context, node).build_patch()


@repair_operator(
    on_wrong_value(ast.BinOp),
    title="probability combined with a log",
    before="prior = 1\ns = prior * total",
    after="prior = 1\ns = log(prior) + total",
)
def add_log_prior(node: ast.BinOp, context: OperatorContext) -> Iterator[Patch]:
    """Yield a patch for each factor of `node` that is a prior: `p * x` becomes `log(p) + x`."""
    for prior in (node.left, node.right):
        if isinstance(node.op, ast.Mult) and context.matches_quantity(prior, "prior"):
            log_prior = NodeReplacement(prior, t"{context.qualify_name('log', node)}({prior})")
            yield build_patch(
                _LOG_PRIOR_COST, log_prior, replace_operator(context, node.left, node.right, "+")
            )


class LogSpaceRewriter:
    """Builds the patch that converts the values derived from the `exp` at `source` to logs."""

    def __init__(self, context: OperatorContext, source: ast.expr) -> None:
        """Find the statements, variables and functions to convert, and choose their new names.

        Raise `UnsupportedConversionError` if one of them cannot be renamed.
        """
        self.module = context
        # No test validates a change to code that did not run, so that code keeps its densities.
        executed = set(map(context.find_function, context.values)) - {None}
        steps = [
            item
            for item in context.find_all(ast.FunctionDef)
            if item.name in STEP_METHOD_NAMES.values()
        ]
        # `statements` is an ordered set of the statements to convert.
        self.statements = {
            statement: None
            for statement in context.find_all(ast.stmt)
            if not executed or context.find_function(statement) in (*executed, *steps)
        } | {context.get_statement(source): None}
        # Code for two classes often repeats the formula, and the copies must change together.
        self.sources = [
            node
            for node in context.find_all(type(source))
            if find_exponent(node) and context.get_statement(node) in self.statements
            if list(map(type, ast.walk(node))) == list(map(type, ast.walk(source)))
        ]
        self.taint = DensityTaint(context, self.sources, self.statements, context.values)
        self.functions = list(filter(self.taint.is_tainted, context.find_all(ast.FunctionDef)))
        self.uses_skeleton = len(steps) == len(STEP_METHOD_NAMES)
        self.log_names = {
            symbol: self._choose_log_name(symbol) for symbol in self.taint.tainted_symbols
        }
        self._merge_aliases()
        self.wrapped_functions = list(filter(self._requires_wrapper, self.functions))
        prefix = re.match(r"(\w+\.)?(exp|e|power)\b", context.get_text(source))
        library_prefix = (prefix[1] or "") if prefix else context.qualify_name("", source)
        self.formatter = LogExpressionFormatter(self.taint, self.log_names, library_prefix)

    def build_patch(self) -> Patch:
        """Return the patch, or raise `UnsupportedConversionError` if it would not be safe.

        The patch rewrites the statements, renames or wraps the functions, defines log-sum-exp if it
        is needed, and deletes the imports and constants that become unused.
        """
        changes = [
            change for statement in self.statements for change in self._convert_statement(statement)
        ]
        changes += [
            *map(self._convert_function, self.functions),
            *self._convert_unexecuted_callers(),
        ]
        if any(f"{LOG_SUM_EXP_NAME}(" in str(change.text) for change in changes):
            changes.append(self._define_log_sum_exp())
        changes += _remove_unused_definitions(self.module, changes)
        note = " ".join(
            f"`{function.name}` now returns logs."
            for function in self.functions
            if self.log_names[self.taint.symbols[function]] == function.name
        )
        return build_patch(
            _CONVERSION_COST,
            *changes,
            note=note,
            lines=sorted({source.lineno for source in self.sources}),
        )

    def _choose_log_name(self, symbol: Symbol) -> str:
        """Return the name that `symbol` gets when it holds or returns a log.

        The result contains "log", in the naming style of the old name, and is not in use. The old
        name is kept if it already contains "log", is a neutral variable name such as `score`, or is
        the skeleton's density method. Raise `UnsupportedConversionError` if `symbol` is a parameter
        or a function that is defined twice.
        """
        (scope, name), references = symbol, self.taint.find_references(symbol)
        definition_count = sum(isinstance(node, ast.FunctionDef) for node in references)
        parameters = ast.walk(scope.args) if isinstance(scope, ast.FunctionDef | ast.Lambda) else ()
        if definition_count > 1 or name in (getattr(node, "arg", None) for node in parameters):
            raise UnsupportedConversionError(f"{name} is a parameter or is defined twice")
        is_neutral = _NEUTRAL_NAME.fullmatch(name) and not definition_count
        is_step = name == STEP_METHOD_NAMES[Step.DENSITY] and self.uses_skeleton
        if is_neutral or is_step or _LOG_NAME.search(name):
            return name
        prefix = next(_NAME_PREFIX.finditer(name))[0]
        stem = name.removeprefix(prefix)
        if re.search("[a-z][A-Z]", name):
            log_name = f"{prefix}{'Log' if prefix.strip('_') else 'log'}{stem[0].upper()}{stem[1:]}"
        else:
            log_name = f"{prefix}log_{stem}"
        function = scope not in (None, self.module.tree) and self.module.find_function(
            references[0]
        )
        visible_text = mask_source(
            self.module.get_text(function) if function else self.module.source
        )
        while log_name in re.findall(r"\w+", visible_text):
            log_name += "_value"
        return log_name

    def _merge_aliases(self) -> None:
        """Update `log_names` to rename `p` to `log_p` in `p = exp(log_p)` and `log_p = log(p)`.

        Both variables must have the same scope, and no other code may read the one on the right
        side. The statement then becomes `log_p = log_p`, which `_convert_statement` deletes.
        """
        taint = self.taint
        for target, call in taint.bindings:
            is_log = get_called_name(call) == "log" and _LOG_NAME.search(target.name)
            densities = [
                node for node in ast.walk(call) if taint.symbols.get(node) in self.log_names
            ]
            exponent = find_exponent(call) if call in self.sources else None
            match self.module.parents[call], densities if is_log else [exponent]:
                case ast.Assign([ast.Name()]), [ast.Name() as node]:
                    operand = taint.symbols[node]
                    loads = [each for each in taint.find_references(operand) if not is_store(each)]
                    if loads == [node] and operand.scope is target.scope and operand != target:
                        density, log = (operand, target) if is_log else (target, operand)
                        self.log_names[density] = log.name

    def _requires_wrapper(self, function: ast.FunctionDef) -> bool:
        """Return whether a function with the old name and result of `function` must remain.

        That is the case if `function` is renamed, and is public, is a special method, or is
        referred to by code that is not converted.
        """
        symbol = self.taint.symbols[function]
        is_private = function.name.startswith("_") or self.module.find_function(function)
        has_other_caller = function.name.endswith("__") or any(
            node is not function and self.module.get_statement(node) not in self.statements
            for node in self.taint.find_references(symbol)
        )
        return self.log_names[symbol] != function.name and (has_other_caller or not is_private)

    def _convert_statement(self, statement: ast.stmt) -> list[Change]:
        """Return the changes that convert `statement`, without its nested statements, to log space.

        For a tainted target, `*=` and `/=` become `+=` and `-=`, and `+=` becomes a log-sum-exp. A
        statement that no longer has an effect is deleted. Raise `UnsupportedConversionError` if the
        statement has no equivalent in log space.
        """
        module, formatter, is_tainted = self.module, self.formatter, self.taint.is_tainted
        if not isinstance(statement, ast.Return) and not any(
            is_tainted(node)
            for root in list_child_expressions(statement)
            for node in ast.walk(root)
        ):
            return []
        changes: list[Change] = []
        match statement:
            case ast.Assign(targets) if len(set(map(is_tainted, targets))) > 1:
                raise UnsupportedConversionError(
                    f"only one target on line {statement.lineno} is a log"
                )
            case ast.AugAssign(target, ast.Mult() | ast.Div() as operator, value) if is_tainted(
                target
            ):
                changes.append(
                    replace_operator(
                        module, target, value, "+=" if isinstance(operator, ast.Mult) else "-="
                    )
                )
            case ast.AugAssign(target, operator) if is_tainted(target) and not isinstance(
                operator, ast.Add
            ):
                raise UnsupportedConversionError(f"{ast.unparse(statement)} has no log form")
            case ast.AugAssign(target, _, value) if is_tainted(target) and not isinstance(
                value, ast.List
            ):
                total, log_sum = (
                    formatter.format_log(target),
                    formatter.format_log_of_sum(target, value),
                )
                # Both are equal if the statement only added an epsilon.
                if total == log_sum:
                    return [discard_statement(module, statement)]
                return [replace_node_text(module, statement, f"{total} = {log_sum}")]
        texts = {
            node: formatter.format_in_context(node) for node in list_child_expressions(statement)
        }
        # An assignment of a variable to itself results from `_merge_aliases`.
        if isinstance(statement, ast.Assign) and len(set(texts.values())) == 1:
            return [discard_statement(module, statement)]
        return changes + [
            NodeReplacement(node, text)
            for node, text in texts.items()
            if text != module.get_text(node)
        ]

    def _convert_function(self, function: ast.FunctionDef) -> TextEdit:
        """Return the edit that renames `function`, or splits it into a wrapper and a log version.

        It is split if it is in `wrapped_functions`. The wrapper keeps the name, the signature, the
        docstring and the comments above the function, and returns the `exp` of the log version.
        Raise `UnsupportedConversionError` if a function to split is on one line, is variadic, or
        has an unknown decorator.
        """
        module, log_name = self.module, self.log_names[self.taint.symbols[function]]
        renaming = rename_function(module, function, log_name)
        if function not in self.wrapped_functions:
            return renaming
        decorators = list(map(get_identifier, function.decorator_list))
        signature, first_statement = function.args, function.body[0]
        header_end = module.masked_source.rindex(
            ":", renaming.end, module.get_start(first_statement)
        )
        is_one_line = module.get_line_number(header_end) == first_statement.lineno
        has_unknown_decorator = set(decorators) - {"staticmethod", "classmethod"}
        if is_one_line or has_unknown_decorator or signature.vararg or signature.kwarg:
            raise UnsupportedConversionError(f"{function.name} cannot be wrapped")
        arguments = [parameter.arg for parameter in signature.posonlyargs + signature.args]
        arguments += [f"{parameter.arg}={parameter.arg}" for parameter in signature.kwonlyargs]
        callee = log_name
        if isinstance(owner := module.parents[function], ast.ClassDef):
            callee = (
                f"{owner.name if 'staticmethod' in decorators else arguments.pop(0)}.{log_name}"
            )
        result = self.formatter.format_elementwise(
            "exp", f"{callee}({', '.join(arguments)})", function
        )
        indent, body_indent = module.get_indent(function), module.get_indent(first_statement)
        lines = [
            f"{body_indent}return {result}",
            *([""] if indent else ["", ""]),
            *(f"{indent}@{decorator}" for decorator in decorators),
            f"{indent}def {log_name}{module.source[renaming.end : header_end]}:",
        ]
        if ast.get_docstring(function):
            header_end = module.get_end(first_statement)
            lines.append(f'{body_indent}"""Return the log of `{function.name}`."""')
        offset = module.source.index("\n", header_end)
        return TextEdit(offset, offset, "".join(f"\n{line}" for line in lines))

    def _convert_unexecuted_callers(self) -> Iterator[Change]:
        """Yield the changes that preserve the values in code that did not run.

        A call of a converted function is passed to `exp`, unless the function has a wrapper. If the
        call is the argument of `log`, that `log` is removed instead. Raise
        `UnsupportedConversionError` for any other reference to a converted variable or unwrapped
        function.
        """
        wrapped_symbols = [self.taint.symbols[function] for function in self.wrapped_functions]
        for node, symbol in self.taint.symbols.items():
            is_reference = symbol in self.log_names and not isinstance(node, ast.FunctionDef)
            if is_reference and self.module.get_statement(node) not in self.statements:
                match list(self.module.iter_ancestors(node)):
                    case [ast.Call(function), ast.Call(log, [_]) as call, *_] if (
                        function is node and get_identifier(log) == "log"
                    ):
                        yield NodeReplacement(call, self.formatter.format_value(call))
                    case [ast.Call(function) as call, *_] if (
                        function is node and symbol not in wrapped_symbols
                    ):
                        yield NodeReplacement(call, self.formatter.format_value(call))
                    case _ if symbol not in wrapped_symbols:
                        raise UnsupportedConversionError(
                            f"code that did not run reads {symbol.name}"
                        )

    def _define_log_sum_exp(self) -> TextEdit:
        """Return the edit that defines log-sum-exp after the imports, for code without NumPy.

        Raise `UnsupportedConversionError` if there is no top-level import or the name is in use.
        """
        imports = [
            node for node in self.module.tree.body if isinstance(node, (ast.Import, ast.ImportFrom))
        ]
        if not imports or LOG_SUM_EXP_NAME in self.module.masked_source:
            raise UnsupportedConversionError(f"{LOG_SUM_EXP_NAME} cannot be defined")
        offset = delete_statement(self.module, imports[-1]).end
        text = _LOG_SUM_EXP_TEMPLATE.format(
            name=LOG_SUM_EXP_NAME, prefix=self.formatter.library_prefix
        )
        return TextEdit(offset, offset, text)


def _collect_loaded_names(tree: ast.Module) -> set[str]:
    """Return the names of the variables and attributes that `tree` reads, and the empty string."""
    return {get_identifier(node) for node in ast.walk(tree) if not is_store(node)}


def _remove_unused_definitions(module: ParsedModule, changes: list[Change]) -> Iterator[TextEdit]:
    """Yield edits that delete the imports and constants whose last use `changes` removes.

    A constant is an assigned nonzero number literal. It is kept if it is alone in its block.
    """
    patched_tree = ast.parse(apply_edits(module.source, resolve_changes(module, changes)))
    unused_names = _collect_loaded_names(module.tree) - _collect_loaded_names(patched_tree)
    # A renamed variable is no longer read either, but it is also no longer assigned.
    dead_names = unused_names & set(map(get_identifier, filter(is_store, ast.walk(patched_tree))))
    for statement in module.find_all(ast.stmt):
        match statement:
            case ast.Assign([target], value) if get_identifier(target) in dead_names:
                if get_literal_number(value) and len(module.get_block(statement)) > 1:
                    yield discard_statement(module, statement)
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                used_aliases = [
                    alias for alias in aliases if (alias.asname or alias.name) not in unused_names
                ]
                if used_aliases != aliases:
                    yield replace_imported_names(module, statement, map(ast.unparse, used_aliases))
