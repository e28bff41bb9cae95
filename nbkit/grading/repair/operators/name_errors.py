"""Operators for names that are misspelled, not imported, not initialized or missing `self.`."""

import ast
import builtins
import collections
import difflib
import importlib
import itertools
import re
import textwrap
import typing
from collections.abc import Iterable, Iterator

from nbkit.grading.repair.operators.context import (
    ExceptionContext,
    discard_statement,
    find_variable_nodes,
    is_callee,
)
from nbkit.grading.repair.operators.registry import on_exception, repair_operator
from nbkit.grading.repair.operators.syntax_errors import NOTEBOOK_TITLE
from nbkit.grading.repair.patches import Patch, build_error_patch
from nbkit.grading.source.edits import (
    NodeReplacement,
    TextEdit,
    add_import,
    insert_statement,
    remove_argument,
    rename_function,
    rename_identifier,
    replace_node_text,
)
from nbkit.grading.source.math_patterns import infer_quantity_from_name
from nbkit.grading.source.parsed_module import (
    LIBRARY_NAMES,
    ParsedModule,
    get_identifier,
    is_method,
    is_self_attribute,
    is_store,
)
from nbkit.grading.source.queries import collect_identifiers

Variable = ast.Name | ast.Attribute

# The ratio that difflib computes when one letter in four is different.
MIN_SIMILARITY = 0.75
# Shorter words, such as `x` and `y`, differ by one letter without being misspelled.
MIN_MISSPELLED_LENGTH = 3

UNDEFINED_NAME_ERRORS = ("NameError", "UnboundLocalError", "AttributeError")
_LIBRARY_IMPORTS = {"math": "import math", "np": "import numpy as np", "numpy": "import numpy"}
_MATH_NAMES = ("e", "exp", "fsum", "inf", "log", "pi", "prod", "sqrt")
_EPSILON_NAME = re.compile(r"eps(ilon)?|(var_)?smoothing", re.IGNORECASE)
# Of two spellings, the one that contains more of these words is probably correct.
_DOMAIN_WORDS = re.compile(
    "mean|variance|prior|class|label|likelihood|posterior|score|density|count|total|feature|"
    "value|result|answer|predict|sample|column|group|length|best|epsilon|sigma|train|test|index|self"
)
# Names from textbooks, other languages and other libraries, with their Python or NumPy names.
_SYNONYMS = {
    "ln": "log",
    "variance": "var",
    "avg": "mean",
    "stdev": "std",
    "counts": "return_counts",
    "dim": "axis",
    "push": "append",
    "add": "append",
    "true": "True",
    "false": "False",
    "null": "None",
}
_KEYWORDS = ("axis", "dtype", "keepdims", "key", "return_counts", "return_inverse", "reverse")
_NON_SHADOWING_NAMES = {"sum": "total", "max": "largest", "min": "smallest", "len": "length"}


@repair_operator(
    on_exception("NameError"), title=NOTEBOOK_TITLE, before="a = 1\ndisplay(a)\n", after="a = 1\n"
)
def remove_notebook_calls(context: ExceptionContext) -> Iterator[Patch]:
    """Yield a patch that removes every statement that calls the undefined notebook function.

    That function must be `display` or `get_ipython`, and the failing statement must be one of the
    calls. Code that a call runs is kept; see `_remove_notebook_call`.
    """
    name = context.name
    statements = [
        statement
        for statement in context.find_all(ast.Expr)
        if context.get_text(statement).startswith(f"{name}(")
    ]
    if name in ("display", "get_ipython") and context.statement in statements:
        edits = [_remove_notebook_call(context, statement, statements) for statement in statements]
        message = f"`{name}` exists only in a notebook. Remove the calls to it."
        yield build_error_patch(context.line, message, edits)


@repair_operator(
    on_exception("NameError", "UnboundLocalError"),
    title="missing import",
    before="a = math.pi",
    after="import math\n\na = math.pi",
)
def add_missing_import(context: ExceptionContext) -> Iterator[Patch]:
    """Yield patches that make an undefined library name available.

    The name may be a library, a name from `typing`, or one of `_MATH_NAMES` that the module never
    assigns. The first patches rewrite every use to go through a library that is already imported,
    as in `math.log` or `np` for `numpy`. The last patch adds an import.
    """
    name, nodes = context.name, find_variable_nodes(context.tree, context.name)
    replacements = ["np"] if name == "numpy" and "np" in context.library_aliases else []
    statement = _LIBRARY_IMPORTS.get(name)
    if name in typing.__all__ and name not in collections.__all__:
        statement = f"from typing import {name}"
    elif name in _MATH_NAMES and not any(map(is_store, nodes)):
        replacements = [f"{library}.{name}" for library in context.library_aliases]
        statement = f"from math import {name}"
    for text in replacements:
        yield _build_rename_patch(
            context, context.line, f"`{name}` is not imported. Write `{text}`.", nodes, text
        )
    if statement:
        message = f"`{name}` is not imported here. Add `{statement}`."
        yield build_error_patch(context.line, message, [add_import(context, statement)])


@repair_operator(
    on_exception("NameError", "UnboundLocalError"),
    title="missing self",
    before="class A:\n    def f(self): self.k = 1; return k\nA().f()",
    after="class A:\n    def f(self): self.k = 1; return self.k\nA().f()",
)
def add_self_prefix(context: ExceptionContext) -> Iterator[Patch]:
    """Yield a patch that prefixes `self.` to every use of the undefined name in its function.

    `self` must be in scope, and an attribute or a method must have that name. The patch requires
    validation if the function also assigns the name.
    """
    name, nodes = context.name, find_variable_nodes(context.scope, context.name)
    members = _list_member_names(context, is_called=False) + _list_member_names(
        context, is_called=True
    )
    if name in members and context.find_binding("self", context.statement):
        message = f"`{name}` is not defined here. Write `self.{name}`."
        yield _build_rename_patch(
            context, context.line, message, nodes, f"self.{name}", any(map(is_store, nodes))
        )


@repair_operator(
    on_exception("AttributeError", "TypeError"),
    title="misspelled constructor",
    before="class A:\n    def _init_(self): self.k = 1\nA().k",
    after="class A:\n    def __init__(self): self.k = 1\nA().k",
)
def rename_constructor(context: ExceptionContext) -> Iterator[Patch]:
    """Yield a patch for each unused method like `_init_` that renames it to `__init__`."""
    for method in filter(is_method, context.find_all(ast.FunctionDef)):
        if is_misspelling(method.name, "__init__") and method.name not in collect_identifiers(
            context.tree
        ):
            message = (
                f"Python never calls `{method.name}`. The constructor must be named `__init__`."
            )
            yield build_error_patch(
                method.lineno, message, [rename_function(context, method, "__init__")]
            )


@repair_operator(
    on_exception("AttributeError"),
    title="attribute not set",
    before="class A:\n    def f(self):\n        k = 1\n        return self.k\nA().f()",
    after="class A:\n    def f(self):\n        self.k = 1\n        return self.k\nA().f()",
)
def fix_unset_attribute(context: ExceptionContext) -> Iterator[Patch]:
    """Yield patches for an attribute that is never assigned but has a variable of the same name.

    If the name is a parameter of the failing method, the patch removes `self.` in that method. If a
    method assigns it as a local variable, the patch adds `self.` throughout that method.
    """
    name, attributes = context.name, _find_undefined_uses(context)
    if not attributes or any(map(is_store, attributes)):
        return
    if name in context.get_parameter_names(context.statement):
        message = f"`{name}` is a parameter, not an attribute. Write it without `self.`."
        uses = [node for node in attributes if context.find_function(node) is context.scope]
        yield build_error_patch(
            context.line, message, [NodeReplacement(node, name) for node in uses]
        )
    for method in filter(is_method, context.find_all(ast.FunctionDef)):
        if (nodes := find_variable_nodes(method, name)) and is_store(nodes[0]):
            message = f"This line sets the local variable `{name}`, but `self.{name}` is never set."
            yield _build_rename_patch(context, nodes[0].lineno, message, nodes, f"self.{name}")


@repair_operator(
    on_exception(*UNDEFINED_NAME_ERRORS),
    title="variable not initialized",
    before="for x in [1]:\n    rows.append(x)",
    after="rows = []\nfor x in [1]:\n    rows.append(x)",
)
def initialize_variable(context: ExceptionContext) -> Iterator[Patch]:
    """Yield patches that initialize the undefined variable before each enclosing loop.

    The failing statement determines the value: `[]` for `append` or `extend`, `{}` for a subscript
    assignment, 1 for `*=`, 0 for another augmented assignment, and negative infinity for
    `if score > best`. The outermost loop comes first. The patches require validation if the name
    may be a misspelling of a defined name.
    """
    nodes = _find_undefined_uses(context)
    match context.statement:
        case ast.Expr(ast.Call(ast.Attribute(target, "append" | "extend"))):
            initial_value = "[]"
        case ast.Assign([ast.Subscript(target)]):
            initial_value = "{}"
        case ast.AugAssign(target, operator):
            initial_value = "1" if isinstance(operator, ast.Mult) else "0"
        case ast.If(ast.Compare(_, [ast.Gt() | ast.GtE()], [target])) if any(map(is_store, nodes)):
            initial_value = 'float("-inf")'
        case _:
            return
    if target in nodes:
        name = context.get_text(target)
        message = (
            f"`{name}` is used before it has a value. "
            f"Write `{name} = {initial_value}` before the loop."
        )
        may_be_misspelled = any(
            is_misspelling(context.name, other) for other in _list_candidate_names(context, target)
        )
        for loop in reversed(context.find_enclosing_loops(context.statement)):
            edits = [insert_statement(context, loop, f"{name} = {initial_value}")]
            yield build_error_patch(context.statement.lineno, message, edits, may_be_misspelled)


@repair_operator(
    on_exception("TypeError"),
    title="missing self parameter",
    before="class A:\n    def f(x): return x\nA().f(1)",
    after="class A:\n    def f(self, x): return x\nA().f(1)",
)
def add_self_parameter(context: ExceptionContext) -> Iterator[Patch]:
    """Yield a patch that adds `self` to a method that received one argument too many.

    The method must be named in the exception message, lack `self`, and have no decorator.
    """
    for method in context.find_all(ast.FunctionDef):
        # The message has the qualified name, so a dot precedes the name of a method.
        has_extra_argument = re.search(
            rf"\w\.{method.name}\(\) (takes|got m)", context.exception.message
        )
        if has_extra_argument and not (is_method(method) or method.decorator_list):
            offset = context.source.index("(", context.get_start(method)) + 1
            edit = TextEdit(offset, offset, "self, " if method.args.args else "self")
            message = f"`{method.name}` is a method, so its first parameter must be `self`."
            yield build_error_patch(method.lineno, message, [edit])


@repair_operator(
    on_exception("TypeError"),
    title="self passed twice",
    before="class A:\n    def f(self, x): return x and self.f(self, 0)\nA().f(1)",
    after="class A:\n    def f(self, x): return x and self.f(0)\nA().f(1)",
)
def remove_self_argument(context: ExceptionContext) -> Iterator[Patch]:
    """Yield patches that each turn a `self.f(self, x)` in the statement into `self.f(x)`."""
    message = "Python passes `self` to a method automatically. Remove it from the arguments."
    for call in context.find_in_statement(ast.Call):
        if is_self_attribute(call.func) and call.args and get_identifier(call.args[0]) == "self":
            yield build_error_patch(call.lineno, message, [remove_argument(context, call.args[0])])


@repair_operator(
    on_exception("KeyError"),
    title="wrong dictionary key",
    before="a = {'mu': 1}['mean']",
    after="a = {'mu': 1}['mu']",
)
def replace_dict_key(context: ExceptionContext) -> Iterator[Patch]:
    """Yield patches that replace the missing string key in the statement with an existing key.

    The candidates are the string keys of the module's dict literals, as ordered and filtered by
    `_rank_names`. A patch requires validation unless its key is the only similar one. Nothing is
    yielded if some dict literal has the missing key.
    """
    name = context.name
    keys = [
        key.value
        for literal in context.find_all(ast.Dict)
        for key in literal.keys
        if isinstance(key, ast.Constant) and isinstance(key.value, str)
    ]
    nodes = [node for node in context.find_in_statement(ast.Constant) if node.value == name]
    for key in _rank_names(name, keys) if nodes and name not in keys else []:
        changes = [NodeReplacement(n, context.get_text(n).replace(name, key)) for n in nodes]
        message = f"The dictionary has no key `{name}`. Use `{key}`."
        is_guess = find_similar_names(name, keys) != [key]
        yield build_error_patch(nodes[0].lineno, message, changes, is_guess)


@repair_operator(
    on_exception("TypeError"),
    title="wrong keyword argument",
    before="a = sorted([], reversed=True)",
    after="a = sorted([], reverse=True)",
)
def replace_keyword(context: ExceptionContext) -> Iterator[Patch]:
    """Yield patches that replace the unexpected keyword with each similar name in `_KEYWORDS`.

    A patch requires validation if the called function is a plain name.
    """
    name = context.name
    for call in context.find_in_statement(ast.Call):
        starts = [context.get_start(keyword) for keyword in call.keywords if keyword.arg == name]
        for start, other in itertools.product(starts, find_similar_names(name, _KEYWORDS)):
            message = f"`{context.get_text(call.func)}` has no parameter `{name}`. Use `{other}`."
            edit = TextEdit(start, start + len(name), other)
            # A built-in function accepts few of these keywords.
            yield build_error_patch(call.lineno, message, [edit], isinstance(call.func, ast.Name))


@repair_operator(
    on_exception(*UNDEFINED_NAME_ERRORS),
    title="epsilon not defined",
    before="a = 2 + eps",
    after="a = 2 + 1e-9",
)
def replace_undefined_epsilon(context: ExceptionContext) -> Iterator[Patch]:
    """Yield a patch that replaces the uses of an undefined name such as `eps` with 1e-9.

    Nothing is yielded if another epsilon, or another spelling of the name, is defined.
    """
    if _EPSILON_NAME.fullmatch(context.name) and (nodes := _find_undefined_uses(context)):
        names = _list_candidate_names(context, nodes[0])
        if not any(
            _EPSILON_NAME.fullmatch(name) or is_misspelling(context.name, name) for name in names
        ):
            message = f"`{context.get_text(nodes[0])}` is not defined. Use a number like 1e-9."
            yield build_error_patch(
                context.line, message, [NodeReplacement(node, "1e-9") for node in nodes]
            )


@repair_operator(
    on_exception(*UNDEFINED_NAME_ERRORS),
    title="undefined name",
    before="total = 1\na = totl",
    after="total = 1\na = total",
)
def replace_undefined_name(context: ExceptionContext) -> Iterator[Patch]:
    """Yield patches that replace the uses of the undefined name with each plausible defined name.

    If the two names differ only in spelling, a further patch renames the definition instead, and
    the patch that keeps the more likely spelling comes first. If the undefined name is `self` or is
    also assigned, only other spellings are tried. A patch requires validation unless its name is
    the only other spelling and is not just the plural or singular of a variable.
    """
    name, nodes = context.name, _find_undefined_uses(context)
    prefix = "self." if context.exception.type_name == "AttributeError" else ""
    candidates = _rank_names(name, _list_candidate_names(context, nodes[0])) if nodes else []
    spellings = [other for other in candidates if is_misspelling(name, other)]
    # `self` and names that are also assigned can be misspelled, but have no synonyms.
    for other in spellings if name == "self" or any(map(is_store, nodes)) else candidates:
        # A local variable such as `mean` is often an element of `means`.
        is_plural = not prefix and name.rstrip("s") == other.rstrip("s")
        is_guess = is_plural or spellings != [other]
        message = f"`{prefix}{name}` is not defined. Use `{prefix}{other}`."
        patches = [_build_rename_patch(context, context.line, message, nodes, other, is_guess)]
        if other in spellings and (edits := _rename_definition(context, nodes[0], other)):
            message = f"This line has `{other}`, but the name is spelled `{name}` where it is used."
            is_more_likely = _score_spelling(name, len(nodes)) > _score_spelling(other, len(edits))
            patch = build_error_patch(
                context.get_line_number(edits[0].start), message, edits, is_guess
            )
            patches.insert(0 if is_more_likely else 1, patch)
        yield from patches


@repair_operator(
    on_exception("AttributeError"),
    title="attribute does not exist",
    before="a = []\na.push(1)",
    after="a = []\na.append(1)",
)
def replace_missing_attribute(context: ExceptionContext) -> Iterator[Patch]:
    """Yield patches that replace a missing attribute of an array or built-in with a similar one.

    A patch requires validation unless the old name is a misspelling or a known synonym of the new.
    """
    name = context.name
    owner = context.exception.owner_name
    namespace = importlib.import_module("numpy") if owner == "ndarray" else builtins
    nodes = [
        node
        for node in context.find_in_statement(ast.Attribute)
        if node.attr == name and get_identifier(node.value) not in ("self", *LIBRARY_NAMES)
    ]
    for other in find_similar_names(name, dir(getattr(namespace, owner, None))) if nodes else []:
        message = f"The type `{owner}` has no attribute `{name}`. Use `{other}`."
        is_evident = is_misspelling(name, other) or other == _SYNONYMS.get(name)
        yield _build_rename_patch(context, context.line, message, nodes, other, not is_evident)


@repair_operator(
    on_exception("TypeError", "UnboundLocalError"),
    title="variable shadows a function",
    before="sum = 1\na = sum([sum])",
    after="total = 1\na = sum([total])",
)
def rename_shadowing_variable(context: ExceptionContext) -> Iterator[Patch]:
    """Yield a patch for each variable that hides a function that the failing statement calls.

    The patch renames the variable throughout its scope, and leaves the calls unchanged.
    """
    functions = {*dir(builtins), *context.bindings[context.tree]}
    for name in [getattr(call.func, "id", "") for call in context.find_in_statement(ast.Call)]:
        nodes = [
            node
            for node in find_variable_nodes(context.scope, name)
            if not is_callee(node, context)
        ]
        if name in functions and (stores := list(filter(is_store, nodes))):
            new_name = context.choose_unused_name(
                _NON_SHADOWING_NAMES.get(name, name), f"{name}_value"
            )
            message = f"The variable `{name}` hides the function `{name}`. Rename the variable."
            yield _build_rename_patch(context, stores[0].lineno, message, nodes, new_name)


def find_similar_names(name: str, known_names: Iterable[str]) -> list[str]:
    """Return the `known_names` that resemble `name` in spelling or meaning, the closest first.

    The order is: a known synonym, misspellings, names of the same quantity, and close matches from
    `difflib`. `name` itself and duplicates are excluded.
    """
    others = [other for other in known_names if other != name]
    quantity = infer_quantity_from_name(name)
    matches = [
        *(other for other in others if other == _SYNONYMS.get(name)),
        *(other for other in others if is_misspelling(name, other)),
        *(other for other in others if quantity and infer_quantity_from_name(other) == quantity),
        *difflib.get_close_matches(name, others, cutoff=MIN_SIMILARITY),
    ]
    return list(dict.fromkeys(matches))


def is_misspelling(name: str, other: str) -> bool:
    """Return whether two different names differ only in case, underscores or a typing error.

    Words that both contain are ignored, so that `log_prior` does not resemble `log_prob`.
    """
    words, other_words = (re.findall(r"[^\W\d_]+|\d+", text.lower()) for text in (name, other))
    left = "".join(word for word in words if word not in other_words)
    right = "".join(word for word in other_words if word not in words)
    is_comparable = (
        min(len(left), len(right)) >= MIN_MISSPELLED_LENGTH
        and abs(len(left) - len(right)) <= 1
        and left[0] == right[0]
    )
    is_typo = is_comparable and (
        sorted(left) == sorted(right)
        or difflib.SequenceMatcher(None, left, right).ratio() >= MIN_SIMILARITY
    )
    return name != other and ("".join(words) == "".join(other_words) or is_typo)


def _rank_names(name: str, known_names: list[str]) -> list[str]:
    """Return the `known_names` that may stand for `name`, the most likely first.

    The results of `find_similar_names` come first. All other names follow, except `name` itself and
    those that suggest a different quantity than `name` does.
    """
    quantity = infer_quantity_from_name(name)
    compatible_names = [
        other
        for other in known_names
        if other != name and (not quantity or infer_quantity_from_name(other) in (None, quantity))
    ]
    compatible_names.sort(key=lambda other: (name not in other, name[:1] != other[:1]))
    return list(dict.fromkeys(find_similar_names(name, known_names) + compatible_names))


def _score_spelling(name: str, occurrence_count: int) -> tuple[int, int, int]:
    """Return a sort key that is larger if `name` is more likely to be the correct spelling.

    The key is the number of `_DOMAIN_WORDS` in `name`, then `occurrence_count`, then the length.
    """
    return len(_DOMAIN_WORDS.findall(name.lower())), occurrence_count, len(name)


def _rename_definition(context: ExceptionContext, use: Variable, old_name: str) -> list[TextEdit]:
    """Return edits that rename `old_name` throughout its scope to the undefined name at `use`.

    A local variable is renamed in its function, and any other name in the whole module. Return []
    for imported and built-in names.
    """
    if isinstance(use, ast.Attribute):
        pattern, function = rf"(?:(?<=self\.)|(?<=def )){old_name}\b", None
    elif (binding := context.find_binding(old_name, use)) and not isinstance(binding, ast.alias):
        pattern, function = rf"(?<![\w.]){old_name}\b", context.find_function(binding)
    else:
        return []
    span = (context.get_start(function), context.get_end(function)) if function else ()
    matches = re.compile(pattern).finditer(context.masked_source, *span)
    return [TextEdit(*match.span(), context.name) for match in matches]


def _build_rename_patch(
    module: ParsedModule,
    line: int,
    message: str,
    nodes: Iterable[Variable],
    name: str,
    requires_validation: bool = False,
) -> Patch:
    """Return a patch that renames `nodes` to `name`, reported at `line` with `message`."""
    return build_error_patch(
        line,
        message,
        (rename_identifier(module, node, name) for node in nodes),
        requires_validation,
    )


def _remove_notebook_call(
    module: ParsedModule, statement: ast.Expr, removed_statements: list[ast.Expr]
) -> TextEdit:
    """Return an edit that removes the notebook call `statement` but keeps the code that it runs.

    A `%time` call is replaced with the timed code. A `display` call with nested parentheses becomes
    `print`. Any other statement is deleted, or becomes `pass` if it shares its line or if deleting
    all `removed_statements` would empty its block.
    """
    match statement.value:
        # An exported notebook has this form for `%time` and `%%time`.
        case ast.Call(ast.Attribute(), [ast.Constant("time"), *_, ast.Constant(str(code))]):
            text = textwrap.indent(code, module.get_indent(statement)).strip()
            return replace_node_text(module, statement, text or "pass")
        # A call among the arguments may have side effects.
        case ast.Call(ast.Name() as callee) if module.get_text(statement).count("(") > 1:
            return replace_node_text(module, callee, "print")
    return discard_statement(module, statement, removed_statements)


def _find_undefined_uses(context: ExceptionContext) -> list[Variable]:
    """Return the nodes that refer to the name that the exception reports as missing.

    For a variable, these are its occurrences in the scope of the failing statement. For an
    attribute of a class that the module defines, they are all occurrences of `self.name`, or else
    the attributes of that name in the statement. For an attribute of another type, return [].
    """
    if context.exception.type_name != "AttributeError":
        return list(find_variable_nodes(context.scope, context.name))
    is_local_class = any(
        node.name == context.exception.owner_name for node in context.find_all(ast.ClassDef)
    )
    self_uses = [node for node in context.self_attributes if node.attr == context.name]
    statement_uses = [
        node for node in context.find_in_statement(ast.Attribute) if node.attr == context.name
    ]
    return sorted(self_uses or statement_uses, key=context.get_start) if is_local_class else []


def _list_candidate_names(context: ExceptionContext, node: ast.expr) -> list[str]:
    """Return the names that can replace `node`: functions if it is called, otherwise values.

    For an attribute, they are the module's methods or the attributes assigned on `self`. For a
    plain name, they are the module's functions or the visible variables, followed by the imported
    and built-in names that resemble `node`.
    """
    is_called = is_callee(node, context)
    if isinstance(node, ast.Attribute):
        return _list_member_names(context, is_called)
    definition_types = ast.FunctionDef | ast.ClassDef if is_called else ast.arg | ast.Name
    global_names = context.list_bound_names(node, ast.alias) + (
        dir(builtins) if is_called else ["True", "False", "None"]
    )
    return context.list_bound_names(node, definition_types) + find_similar_names(
        context.name, global_names
    )


def _list_member_names(module: ParsedModule, is_called: bool) -> list[str]:
    """Return the method names of `module` if `is_called`, or else its `self` attributes."""
    if is_called:
        return [name for node in module.find_all(ast.ClassDef) for name in module.bindings[node]]
    return [node.attr for node in module.self_attributes if is_store(node)]
