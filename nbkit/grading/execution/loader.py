"""Compile an attempt and execute it as a module."""

import __future__

import ast
import functools
import sys
import types
import warnings
from pathlib import Path
from typing import Any, NamedTuple

from nbkit.grading.execution.adapters import ATTEMPT_MODULE_NAME, Function
from nbkit.grading.execution.results import ExceptionInfo, capture_exception
from nbkit.grading.report import ATTEMPT_FILENAME
from nbkit.grading.source.parsed_module import ParsedModule

# Besides SyntaxError: ValueError for a NUL byte, and the last two for extreme nesting.
COMPILE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)


class CompiledModule(NamedTuple):
    """An attempt's source and its code objects."""

    source: str
    # The source is a patched attempt, not the learner's file.
    is_patched: bool
    tree: ast.Module
    # One code object per top-level statement, so that an exception does not skip the later ones.
    statements: list[types.CodeType]
    # Additional global names that instrumented statements refer to.
    injected_globals: dict[str, Function] = {}  # noqa: RUF012


def compile_source(source: str, is_patched: bool = False) -> CompiledModule:
    """Compile each top-level statement of `source` separately, or raise one of `COMPILE_ERRORS`.

    Annotations are evaluated at definition, as before Python 3.14, unless `source` imports
    `annotations` from `__future__`. `is_patched` says that `source` is not the learner's own file.
    """
    tree = ast.parse(source, ATTEMPT_FILENAME)
    code = compile(tree, ATTEMPT_FILENAME, "exec", dont_inherit=True)
    flags = code.co_flags & __future__.annotations.compiler_flag
    # Since 3.14, Python evaluates annotations lazily. The platforms' versions do so at once.
    body = tree.body if flags else _parse_with_eager_annotations(source).body
    statements = [
        compile(ast.Module([statement], []), ATTEMPT_FILENAME, "exec", flags, dont_inherit=True)
        for statement in body
    ]
    return CompiledModule(source, is_patched, tree, statements)


@functools.lru_cache
def find_syntax_error(source: str) -> ExceptionInfo | None:
    """Return the error that compiling `source` raises, with its column in the message, or None."""
    try:
        with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
            compile(source, ATTEMPT_FILENAME, "exec", dont_inherit=True)
    except COMPILE_ERRORS as error:
        # The column distinguishes a second error of the same kind on the same line.
        exception = capture_exception(error)
        return exception._replace(message=f"{exception.message} at {getattr(error, 'offset', 0)}")
    return None


def _parse_with_eager_annotations(source: str) -> ast.Module:
    """Return the tree of `source`, with statements that evaluate annotations as Python 3.13 does.

    Each annotation of a function, or of a variable outside functions, is inserted as an expression
    statement before its definition.
    """
    module = ParsedModule(source)
    for node in module.parents:
        annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
        is_local_variable = isinstance(node, ast.AnnAssign) and module.find_function(node)
        if annotation and not is_local_variable:
            statement = module.get_statement(node)
            block = module.get_block(statement)
            block.insert(
                block.index(statement), ast.copy_location(ast.Expr(annotation), annotation)
            )
    return module.tree


def execute_module(
    compiled: CompiledModule, path: Path, print_function: Function
) -> tuple[dict[str, Any], list[ExceptionInfo]]:
    """Execute `compiled` in a new module and return its namespace and the exceptions raised.

    An exception in one top-level statement does not stop the later ones. The module is registered
    in `sys.modules`, its `__file__` is `path`, and its `print` is `print_function`.
    """
    # The dataclasses module looks up a class's module in sys.modules.
    module = sys.modules[ATTEMPT_MODULE_NAME] = types.ModuleType(ATTEMPT_MODULE_NAME)
    vars(module).update(compiled.injected_globals, __file__=str(path), print=print_function)
    errors = []
    for statement in compiled.statements:
        try:
            exec(statement, vars(module))
        except BaseException as error:  # This includes SystemExit.
            errors.append(capture_exception(error))
    return vars(module), errors
