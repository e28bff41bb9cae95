"""Static queries about imports, names, control flow and file access."""

import ast
import re
from collections.abc import Iterator

from nbkit.grading.source.parsed_module import (
    Loop,
    Node,
    ParsedModule,
    get_base_name,
    get_identifier,
    is_store,
    walk_nodes,
)

_FILE_FUNCTION_PATTERN = re.compile(
    r"^(os|shutil|subprocess)\.|"
    r"\b(open|Path|FileHandler|memmap|(read|write)\w*|(to|from)file|to_csv|dump|unlink|rename|"
    r"(load|save|genfrom)(txt|z|fig)?)$"
)


def iter_imports(tree: ast.AST) -> Iterator[tuple[Node, str]]:
    """Yield the node and the top-level package name of each import in `tree`.

    Calls of `__import__` count as imports, and a relative import keeps its leading dots.
    """
    for node in ast.walk(tree):
        match node:
            case ast.Import(aliases):
                yield from ((node, alias.name.split(".")[0]) for alias in aliases)
            case ast.ImportFrom(module, _, level):
                yield node, "." * level + (module or "").split(".")[0]
            case ast.Call(ast.Name("__import__"), [name, *_]):
                yield node, ast.unparse(name).strip("'").split(".")[0]


def imports_numpy(tree: ast.Module) -> bool:
    """Return whether `tree` imports NumPy anywhere."""
    return any(name == "numpy" for _, name in iter_imports(tree))


def collect_identifiers(tree: ast.AST) -> set[str]:
    """Return every variable and attribute name in `tree`, and the empty string."""
    return set(map(get_identifier, ast.walk(tree)))


def find_reachable_functions(tree: ast.Module, names: set[str]) -> list[ast.FunctionDef]:
    """Return the definitions of the functions in `names`, and of all functions that they use.

    A function uses another if it mentions that function's name, directly or through further
    functions of `tree`.
    """
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    reachable = [function for function in functions if function.name in names]
    for caller in reachable:
        reachable += [
            item
            for item in functions
            if item not in reachable and item.name in collect_identifiers(caller)
        ]
    return reachable


def iter_local_nodes(block: list[ast.stmt]) -> Iterator[ast.AST]:
    """Yield the statements of `block` and their descendants, except those in a nested function."""
    return walk_nodes(block, lambda node: isinstance(node, ast.FunctionDef))


def has_early_loop_exit(tree: ast.AST) -> bool:
    """Return whether a loop in `tree` contains a `return` or a `break`."""
    return any(
        isinstance(node, (ast.Return, ast.Break))
        for loop in ast.walk(tree)
        if isinstance(loop, Loop)
        for node in iter_local_nodes(loop.body)
    )


def returns_value(function: ast.FunctionDef) -> bool:
    """Return whether `function` has a `return` or `yield` with a value."""
    return any(
        isinstance(node, (ast.Return, ast.Yield, ast.YieldFrom)) and node.value
        for node in iter_local_nodes(function.body)
    )


def find_file_access_lines(module: ParsedModule) -> set[int]:
    """Return the line numbers of the statements that appear to access files or run processes.

    A call counts if its function or one of its keywords has a name that suggests this. The lines
    run from the start of the statement to the end of that call.
    """
    return {
        line
        for call in module.find_all(ast.Call)
        if _FILE_FUNCTION_PATTERN.search(ast.unparse(call.func))
        or any(keyword.arg in ("file", "filename") for keyword in call.keywords)
        for line in range(module.get_statement(call).lineno, (call.end_lineno or 0) + 1)
    }


def find_infinite_loops(tree: ast.Module) -> list[ast.While]:
    """Return the `while` loops in `tree` that cannot end once they are entered.

    Such a loop has no `break`, `return` or `raise`, and modifies no variable of its condition.
    """
    return [node for node in ast.walk(tree) if isinstance(node, ast.While) and _is_infinite(node)]


def _is_infinite(loop: ast.While) -> bool:
    """Return whether `loop` has no `break`, `return` or `raise` and cannot change its condition."""
    nodes = [node for statement in loop.body for node in ast.walk(statement)]
    has_exit = any(isinstance(node, (ast.Break, ast.Return, ast.Raise)) for node in nodes)
    modified_names = {get_base_name(node) for node in nodes if is_store(node)}
    # A method call such as rows.pop() may modify its receiver.
    callees = [node.func for node in nodes if isinstance(node, ast.Call)]
    modified_names |= {get_base_name(getattr(callee, "value", callee)) for callee in callees}
    condition_names = collect_identifiers(loop.test) - {"", "len", "self"}
    return not has_exit and modified_names.isdisjoint(condition_names)
