"""Check the platform's restrictions on imports, versions and starter code."""

import ast
import functools

from nbkit.grading.checks.portability import find_portability_violations
from nbkit.grading.execution.results import ExceptionInfo
from nbkit.grading.execution.runner import ProgramRunner
from nbkit.grading.report import Violation
from nbkit.grading.source.parsed_module import ParsedModule, get_body
from nbkit.grading.source.queries import iter_imports
from nbkit.reference.source import (
    IMPLEMENT_MARKER,
    STEP_METHOD_NAMES,
    STEPS_WITH_STARTER_RETURN,
    build_skeleton,
    collect_functions,
    read_solution_module,
)

# `__future__` and `typing` are allowed because they compute nothing.
ALLOWED_IMPORTS = ("math", "numpy", "__future__", "typing")
MAX_LISTED_IMPORTS = 5


def find_violations(source: str, in_drill: bool) -> tuple[Violation, ...]:
    """Return the platform rules that `source`, which must parse, violates.

    The rules cover forbidden imports, syntax and names that Python 3.10 or NumPy 1.26 lacks and,
    only if `in_drill` is true, changes to the starter code. No message contains a line number.
    """
    module = ParsedModule(source)
    return (
        *_find_forbidden_imports(module),
        *find_portability_violations(module),
        *(_find_starter_code_changes(module.tree) if in_drill else []),
    )


def find_load_exception(runner: ProgramRunner) -> ExceptionInfo | None:
    """Return the first exception that loading the module raised, or None.

    If a forbidden import is not installed, its violation already explains the import error and
    the undefined names that follow, so those are ignored.
    """
    exceptions = runner.load_exceptions
    if any(item.is_import_error for item in exceptions) and _find_forbidden_imports(
        ParsedModule(runner.compiled.source)
    ):
        exceptions = [e for e in exceptions if not e.is_import_error and e.type_name != "NameError"]
    return exceptions[0] if exceptions else None


def collect_future_import_notes(tree: ast.Module) -> list[str]:
    """Return a list of one warning if `tree` imports from `__future__`, and otherwise [].

    Such an import is allowed, but fails if a platform puts its own code before the attempt.
    """
    note = "A __future__ import must come first, and a platform may put code before yours."
    return [note] if any(name == "__future__" for _, name in iter_imports(tree)) else []


def _find_forbidden_imports(module: ParsedModule) -> list[Violation]:
    """Return a list of one violation for all imports not in `ALLOWED_IMPORTS`, or [] if none.

    Imports under `if __name__ == "__main__"` are ignored.
    """
    imports = sorted(
        (node.lineno, name)
        for node, name in iter_imports(module.tree)
        if name not in ALLOWED_IMPORTS and node not in module.example_nodes
    )
    names = list(dict.fromkeys(name for _, name in imports))
    rest = f" and {len(names) - MAX_LISTED_IMPORTS} more" if names[MAX_LISTED_IMPORTS:] else ""
    message = (
        f"Only math and NumPy may be imported, not {', '.join(names[:MAX_LISTED_IMPORTS])}{rest}."
    )
    return [Violation(message, tuple(dict.fromkeys(line for line, _ in imports)))] if names else []


def _find_starter_code_changes(tree: ast.Module) -> list[Violation]:
    """Return a list of one violation for all changed or deleted starter functions, or []."""
    functions = collect_functions(tree)
    changed_names = [
        name
        for name, variants in _build_starter_code_variants().items()
        if name not in functions or _extract_starter_code(functions[name]) not in variants
    ]
    message = (
        f"The starter code was changed in {', '.join(changed_names)}. "
        f"Write only under the '{IMPLEMENT_MARKER}' markers."
    )
    lines = sorted(functions[name].lineno for name in changed_names if name in functions)
    return [Violation(message, tuple(lines))] if changed_names else []


@functools.cache
def _build_starter_code_variants() -> dict[str, list[list[str]]]:
    """Return, by function name, the accepted results of `_extract_starter_code`.

    There is one for each of the NumPy skeleton, the `math` skeleton and solution.py.
    """
    sources = [build_skeleton(), build_skeleton(arrays=False), read_solution_module()]
    variants = [collect_functions(ast.parse(source)) for source in sources]
    return {
        name: [_extract_starter_code(functions[name]) for functions in variants]
        for name in variants[0]
    }


def _extract_starter_code(function: ast.FunctionDef) -> list[str]:
    """Return the parts of `function` that the learner must not change, as comparable strings.

    These are the parameter names, followed by an `ast.dump` of each statement that the skeleton
    provides: the final statement of steps 1 and 2, none of steps 3 and 4, and the whole body of any
    other function, without its docstring.
    """
    steps = [step for step, name in STEP_METHOD_NAMES.items() if name == function.name]
    body = get_body(function)
    if steps:
        body = body[-1:] if steps[0] in STEPS_WITH_STARTER_RETURN else []
    return [parameter.arg for parameter in function.args.args] + list(map(ast.dump, body))
