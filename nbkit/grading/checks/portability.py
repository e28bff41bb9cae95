"""Find the syntax and the names that Python 3.10 or NumPy 1.26 lacks."""

import ast
import io
import itertools
import re
import sys
import tokenize
from collections.abc import Iterator

from nbkit.grading.checks.library_names import (
    PORTABLE_EQUIVALENTS,
    Reference,
    get_installed_names,
    get_platform_names,
    load_platform_names,
    resolve_all_paths,
    resolve_path,
)
from nbkit.grading.report import Violation
from nbkit.grading.source.parsed_module import ParsedModule

OLDEST_PYTHON = (3, 10)
PYTHON_LABEL, NUMPY_LABEL = "Python 3.10", "NumPy 1.26"

# Replacements that differ in some detail, so they are suggested but never applied.
_APPROXIMATE_EQUIVALENTS = {
    "math.cbrt": "x ** (1 / 3)",
    "math.fma": "x * y + z",
    "math.fmax": "max",
    "math.fmin": "min",
    "numpy.astype": "x.astype(dtype)",
    "numpy.cumulative_prod": "np.cumprod",
    "numpy.cumulative_sum": "np.cumsum",
    "numpy.linalg.diagonal": "np.diagonal",
    "numpy.linalg.matmul": "np.matmul",
    "numpy.linalg.outer": "np.outer",
    "numpy.linalg.vector_norm": "np.linalg.norm",
    "numpy.matvec": "matrix @ vector",
    "numpy.ndarray.mT": "x.swapaxes(-1, -2)",
    "numpy.typing": "import numpy.typing",
    "numpy.unique_counts": "np.unique(x, return_counts=True)",
    "numpy.unique_inverse": "np.unique(x, return_inverse=True)",
    "numpy.vecdot": "np.sum(x * y, axis=-1)",
    "typing.Self": '"ClassName"',
}
_VERSION_CONDITION = re.compile(r"\b(TYPE_CHECKING|version_info|hexversion|__version__)\b")
_MISSING_NAME_HANDLER = re.compile(r"\b((Attribute|Import|Name)Error|(Base)?Exception)\b")


def find_portability_violations(module: ParsedModule) -> list[Violation]:
    """Return a violation for each syntax or library name that Python 3.10 or NumPy 1.26 lacks.

    Uses in `module` with the same message are merged into one violation with all their lines.
    """
    uses = [
        (line, f"{PYTHON_LABEL}, which a platform may run, rejects this syntax. {reason}.")
        for line, reason in _iter_newer_syntax(module)
    ]
    uses += [
        (node.lineno, _describe_newer_name(path)) for node, path in find_newer_names(module).items()
    ]
    lines_by_message: dict[str, list[int]] = {}
    for line, message in sorted(set(uses)):
        lines_by_message.setdefault(message, []).append(line)
    return [Violation(message, tuple(lines)) for message, lines in lines_by_message.items()]


def find_newer_names(module: ParsedModule) -> dict[Reference, str]:
    """Return the nodes that use a library name that Python 3.10 or NumPy 1.26 lacks.

    Each node of `module` maps to the missing dotted name, such as "math.sumprod". A use is
    omitted if the attempt tests for the name, defines the name itself, catches the exception or
    checks the version.
    """
    paths = resolve_all_paths(module)
    imported_paths = [paths[alias] for alias in module.find_all(ast.alias)]
    newer_names = {
        node: missing_path
        for node, path in paths.items()
        if (missing_path := _find_missing_prefix(path, imported_paths))
        # An import fails before its variable is read, and `np.missing` before `np.missing.name`.
        if not (isinstance(node, ast.Name) and module.find_binding(node.id, node))
        if not (isinstance(node, ast.Attribute) and path != missing_path)
    }
    # The type of a value is unknown, but no other type in use has the newer array attributes.
    array_names = set(get_installed_names("numpy.ndarray")) - get_platform_names("numpy.ndarray")
    newer_names |= {
        node: f"numpy.ndarray.{node.attr}"
        for node in module.find_all(ast.Attribute)
        if node.attr in array_names and node not in paths and node.attr[0] != "_"
    }

    exempt_names = set(_iter_guarded_or_defined_names(module)) if newer_names else set()
    has_lazy_annotations = "__future__.annotations" in imported_paths
    return {
        node: path
        for node, path in newer_names.items()
        if exempt_names.isdisjoint([path, path.rpartition(".")[2]])
        and not _is_guarded(node, module, has_lazy_annotations)
    }


def _find_missing_prefix(path: str, imported_paths: list[str]) -> str | None:
    """Return the shortest prefix of the dotted name `path` that Python 3.10 or NumPy 1.26 lacks.

    A submodule counts as present if `imported_paths`, the attempt's imports, includes it. Return
    None if no prefix is missing, if the namespace is unknown, if the name is private, or if the
    installed version lacks the name too, which indicates a misspelling.
    """
    namespace, *names = path.split(".")
    for name in names:
        prefix = f"{namespace}.{name}"
        if namespace not in load_platform_names() or name.startswith(("_", "*")):
            return None
        # A submodule such as numpy.typing becomes an attribute only when it is imported.
        is_imported = any(f"{imported}.".startswith(f"{prefix}.") for imported in imported_paths)
        is_submodule = is_imported and prefix in load_platform_names()
        if name not in get_platform_names(namespace) and not is_submodule:
            # A name that no version has is a misspelling, which the run reports.
            is_loaded = path.partition(".")[0] in sys.modules
            return None if is_loaded and name not in get_installed_names(namespace) else prefix
        namespace = prefix
    return None


def _iter_guarded_or_defined_names(module: ParsedModule) -> Iterator[str]:
    """Yield the names that the attempt tests for or defines, which are not reported as missing.

    A name passed to `hasattr` or `getattr` is yielded bare. An assigned attribute of a library is
    yielded as a dotted name such as "math.sumprod". Any other assigned attribute, variable or
    function is yielded as "numpy.ndarray.NAME", so that it is not mistaken for a new array
    attribute.
    """
    for node in module.parents:
        match node:
            case ast.Call(ast.Name("hasattr" | "getattr"), [_, ast.Constant(str(name)), *_]):
                yield name
            case ast.Attribute(owner, name, ast.Store()):
                yield f"{resolve_path(module, owner) or 'numpy.ndarray'}.{name}"
            case ast.FunctionDef(name) | ast.Name(name, ast.Store()):
                yield f"numpy.ndarray.{name}"


def _is_guarded(node: ast.AST, module: ParsedModule, has_lazy_annotations: bool) -> bool:
    """Return whether a missing library name at `node` cannot fail a run on an older version.

    That is the case in a `try` block that catches the resulting exception, under a condition on a
    version or on `TYPE_CHECKING`, and in an annotation that is never evaluated: that of a local
    variable, or any annotation if `has_lazy_annotations` is true.
    """
    for child, parent in itertools.pairwise([node, *module.iter_ancestors(node)]):
        match parent:
            case ast.Try(body, handlers) if child in body:
                types = [ast.unparse(item.type) if item.type else "Exception" for item in handlers]
                if _MISSING_NAME_HANDLER.search(" ".join(types)):
                    return True
            case ast.If(test) | ast.IfExp(test) if _VERSION_CONDITION.search(ast.unparse(test)):
                return True
            case _ if child in (
                getattr(parent, "annotation", None),
                getattr(parent, "returns", None),
            ):
                is_local = isinstance(parent, ast.AnnAssign) and module.find_function(parent)
                if has_lazy_annotations or is_local:
                    return True
    return False


def _describe_newer_name(path: str) -> str:
    """Return a message that Python 3.10 or NumPy 1.26 lacks the dotted name `path`.

    The message suggests a replacement if one is known.
    """
    version = NUMPY_LABEL if path.startswith("numpy.") else PYTHON_LABEL
    name = path.removeprefix("builtins.").replace("numpy.", "np.")
    message = f"`{name}` does not exist in {version}, which a platform may run."
    equivalents = _APPROXIMATE_EQUIVALENTS | PORTABLE_EQUIVALENTS
    replacement = equivalents.get(path, "").format(name.rpartition(".")[0])
    return f"{message} Use `{replacement}` instead." if replacement else message


def _iter_newer_syntax(module: ParsedModule) -> Iterator[tuple[int, str]]:
    """Yield the line number of each construct that Python 3.10 rejects, and the reason."""
    try:
        ast.parse(module.source, feature_version=OLDEST_PYTHON)
    except SyntaxError as error:
        yield error.lineno or 1, error.msg[0].upper() + error.msg[1:]
    # The parser accepts the remaining constructs whatever `feature_version` is.
    for node in module.parents:
        match node:
            case (
                ast.ListComp(ast.Starred())
                | ast.SetComp(ast.Starred())
                | ast.GeneratorExp(ast.Starred())
                | ast.DictComp(_, None)
            ):
                yield node.lineno, "Unpacking in a comprehension requires Python 3.15"
            case ast.arg(_, ast.Starred()):
                yield node.lineno, "Unpacking in an annotation requires Python 3.11"
            case ast.Subscript(_, ast.Tuple(items) as index) if ast.Starred in map(type, items):
                if not module.get_text(index).startswith("("):
                    yield (
                        index.lineno,
                        "Unpacking in a subscript without parentheses requires Python 3.11",
                    )
            case ast.Import() | ast.ImportFrom() if getattr(node, "is_lazy", False):
                yield node.lineno, "A lazy import requires Python 3.15"
    if module.find_all(ast.FormattedValue):
        yield from _iter_newer_fstring_syntax(module.source)


def _iter_newer_fstring_syntax(source: str) -> Iterator[tuple[int, str]]:
    """Yield the line number and the reason for each f-string field that needs Python 3.12."""
    open_quotes: list[str] = []
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.FSTRING_END:
            open_quotes.pop()
        # Literal text is not inside a field of its own f-string, only of the enclosing ones.
        for quote in open_quotes[:-1] if token.type == tokenize.FSTRING_MIDDLE else open_quotes:
            constructs = {
                "Reusing the enclosing quote": quote in token.string,
                "A backslash": "\\" in token.string,
                "A comment": token.type == tokenize.COMMENT,
                "A line break": len(quote) == 1 and "\n" in token.string,
            }
            for construct in filter(constructs.get, constructs):
                yield token.start[0], f"{construct} in an f-string field requires Python 3.12"
        if token.type == tokenize.FSTRING_START:
            open_quotes.append(token.string.lstrip("fFrR"))
