"""Operators for library names and calls that some supported version lacks."""

import ast
import importlib
import re
import warnings
from collections.abc import Iterator

from nbkit.grading.checks.library_names import (
    PORTABLE_EQUIVALENTS,
    Reference,
    get_installed_names,
    get_platform_names,
    resolve_all_paths,
    resolve_name,
    resolve_path,
)
from nbkit.grading.checks.portability import find_newer_names
from nbkit.grading.repair.operators.context import (
    Change,
    ExceptionContext,
    list_singles_and_all,
    replace_imported_names,
)
from nbkit.grading.repair.operators.name_errors import find_similar_names
from nbkit.grading.repair.operators.registry import on_exception, repair_operator
from nbkit.grading.repair.patches import Patch, build_error_patch
from nbkit.grading.source.edits import (
    NodeReplacement,
    TextEdit,
    add_import,
    resolve_changes,
)
from nbkit.grading.source.parsed_module import ParsedModule

OLDER_NUMPY_TITLE = "code for an older version of NumPy"
# Stands for the quoted name of the class around the use.
_ENCLOSING_CLASS_TEMPLATE = "<class>"
_SCALAR_FUNCTION = re.compile(r"builtins\.(float|int)|math\.(?!dist|fsum|prod|sumprod)\w+")
# The two forms in which NumPy's error message names a replacement.
_NUMPY_REPLACEMENT = re.compile(r"Use `(-?np\.\w+)` instead|alias for the builtin `(\w+)`")


def generate_portability_edits(module: ParsedModule) -> list[TextEdit]:
    """Return sorted edits that replace the library names that are too new for the coding platform.

    Only names with an exact equivalent are replaced: those in `PORTABLE_EQUIVALENTS`, and
    `typing.Self`, which becomes the quoted class name. Their imports are updated too.
    """
    templates = PORTABLE_EQUIVALENTS | {"typing.Self": _ENCLOSING_CLASS_TEMPLATE}
    paths = templates.keys() & find_newer_names(module).values()
    return resolve_changes(
        module, _replace_paths(module, {path: templates[path] for path in paths})
    )


@repair_operator(
    on_exception("AttributeError", "ImportError", "NameError"),
    title=OLDER_NUMPY_TITLE,
    before="import numpy as np\na = -np.Inf",
    after="import numpy as np\na = -np.inf",
)
def replace_removed_name(context: ExceptionContext) -> Iterator[Patch]:
    """Yield a patch that replaces every use and import of the missing name, if NumPy removed it.

    Nothing is yielded if no replacement is known or if some use cannot be rewritten.
    """
    for node, namespace, name in _find_missing_names(context)[:1]:
        if template := _find_numpy_replacement(namespace, name):
            message = (
                f"`np.{name}` exists only in older versions of NumPy. "
                f"`{template.format('np')}` works in every version."
            )
            if changes := _replace_paths(context, {f"{namespace}.{name}": template}):
                yield build_error_patch(node.lineno, message, changes)


@repair_operator(
    on_exception("AttributeError", "ImportError"),
    title="name that the library does not have",
    before="import math\na = math.ln(2)",
    after="import math\na = math.log(2)",
)
def replace_unknown_library_name(context: ExceptionContext) -> Iterator[Patch]:
    """Yield patches that replace every use of a nonexistent library name with a similar name.

    The built-in of the same name comes first, and then each similar name that the library has both
    here and on the coding platform. Nothing is yielded if the missing name exists on the platform
    or is one that NumPy removed.
    """
    for node, namespace, name in _find_missing_names(context)[:1]:
        if name in get_platform_names(namespace) or _find_numpy_replacement(namespace, name):
            continue
        portable_names = get_platform_names(namespace).intersection(get_installed_names(namespace))
        templates = [name] if name in get_platform_names("builtins") else []
        templates += [f"{{}}.{other}" for other in find_similar_names(name, sorted(portable_names))]
        prefix = namespace.replace("numpy", "np")
        for template in templates:
            message = f"`{prefix}.{name}` does not exist. Use `{template.format(prefix)}`."
            if changes := _replace_paths(context, {f"{namespace}.{name}": template}):
                yield build_error_patch(node.lineno, message, changes)


@repair_operator(
    on_exception(
        "TypeError", "ValueError", message="0-dimensional|array element with a sequence.$"
    ),
    title=OLDER_NUMPY_TITLE,
    before="import numpy as np\na = float(np.ones(1))",
    after="import numpy as np\na = float(np.squeeze(np.ones(1)))",
)
def squeeze_one_element_array(context: ExceptionContext) -> Iterator[Patch]:
    """Yield patches that apply `np.squeeze` to an array that the statement converts to a scalar.

    There is one patch for each possible operand and, if there are several, one for all of them.
    Nothing is yielded if the module does not import NumPy.

    Unlike `item`, `squeeze` leaves the same exception if the array has several elements. A patch
    therefore removes the exception only if the patch's message is true.
    """
    operands = [
        node
        for node in _list_scalar_operands(context)
        if not isinstance(node, ast.Constant | ast.List | ast.ListComp | ast.Starred)
        and context.get_text(node) not in context.exception.list_variables
    ]
    message = (
        "Only older versions of NumPy convert an array with one element to a number. "
        "With `np.squeeze` it works in every version."
    )
    for group in list_singles_and_all(operands) if context.numpy_alias else []:
        changes = [
            TextEdit(offset, offset, text)
            for node in group
            for offset, text in [
                (context.get_start(node), f"{context.numpy_alias}.squeeze("),
                (context.get_end(node), ")"),
            ]
        ]
        yield build_error_patch(group[0].lineno, message, changes)


@repair_operator(
    on_exception("TypeError", message=r"np\.sum\(generator\)"),
    title=OLDER_NUMPY_TITLE,
    before="import numpy as np\na = np.sum(x for x in [1])",
    after="import numpy as np\na = sum(x for x in [1])",
)
def sum_generator_with_builtin(context: ExceptionContext) -> Iterator[Patch]:
    """Yield a patch that replaces every `np.sum(generator)` with the built-in `sum`.

    The exception must be NumPy's rejection of that call. Calls with further arguments, and calls
    where `sum` is shadowed, are unchanged.
    """
    changes = [
        NodeReplacement(call.func, "sum")
        for call in context.find_all(ast.Call)
        if resolve_path(context, call.func) == "numpy.sum"
        and [type(argument) for argument in [*call.args, *call.keywords]] == [ast.GeneratorExp]
        and resolve_name(context, "sum", call) == "builtins.sum"
    ]
    message = (
        "Only older versions of NumPy accept a generator in `np.sum`. "
        "The built-in `sum` works in every version."
    )
    if changes:
        yield build_error_patch(context.line, message, changes)


def _list_scalar_operands(context: ExceptionContext) -> list[ast.expr]:
    """Return the expressions whose conversion to a scalar may have raised the exception.

    Depending on the exception message, these are the value that is assigned to an array element,
    or the arguments of `float`, `int` and the scalar `math` functions.
    """
    if "array element" in context.exception.message:
        return (
            [context.statement.value]
            if isinstance(context.statement, ast.Assign | ast.AugAssign)
            else []
        )
    return [
        argument
        for call in context.find_in_statement(ast.Call)
        if _SCALAR_FUNCTION.fullmatch(resolve_path(context, call.func) or "")
        for argument in call.args
    ]


def _find_missing_names(context: ExceptionContext) -> list[tuple[Reference, str, str]]:
    """Return the node, namespace and name of each missing library member in the failing statement.

    These are the references to `math`, NumPy or `typing` that the exception message names and that
    the installed library lacks.
    """
    references = [
        (node, *path.rpartition(".")) for node, path in resolve_all_paths(context).items()
    ]
    return [
        (node, namespace, name)
        for node, namespace, _, name in references
        if context.get_statement(node) is context.statement
        if namespace.partition(".")[0] in ("math", "numpy", "typing")
        if re.search(rf"['.]{re.escape(name)}['`]", context.exception.message)
        if name not in get_installed_names(namespace)
    ]


def _find_numpy_replacement(namespace: str, name: str) -> str | None:
    """Return the replacement for a `name` that NumPy has removed, or None if none is known.

    The result is a template in which "{}" stands for the library, such as "{}.inf". It comes from
    NumPy's error message, or else from `PORTABLE_EQUIVALENTS`. Return None if `namespace` is not
    "numpy".
    """
    if namespace != "numpy":
        return None
    # An ImportError or a NameError lacks NumPy's explanation, so it is raised again here.
    try:
        with warnings.catch_warnings(action="ignore"):
            getattr(importlib.import_module("numpy"), name)
    except AttributeError as error:
        if match := _NUMPY_REPLACEMENT.search(str(error)):
            return (match[1] or match[2]).replace("np.", "{}.")
    return PORTABLE_EQUIVALENTS.get(f"numpy.{name}")


def _replace_paths(module: ParsedModule, templates: dict[str, str]) -> list[Change]:
    """Return the changes that replace all uses and imports of the library names in `templates`.

    `templates` maps a dotted name, such as "numpy.Inf", to a replacement in the format of
    `PORTABLE_EQUIVALENTS`. A name is left unchanged if any of its uses cannot be rewritten.
    `import math` is added if a replacement needs it.
    """
    changes: list[Change] = []
    # For each import of a replaced path: the name to import instead, or None to import nothing.
    new_imports: dict[ast.alias, str | None] = {}
    for path, template in templates.items():
        nodes = [node for node, node_path in resolve_all_paths(module).items() if node_path == path]
        uses = [
            _replace_use(module, n, path, template) for n in nodes if not isinstance(n, ast.alias)
        ]
        if all(uses):
            changes += [change for use in uses for change in use]
            member = re.search(r"\{\}\.(\w+)", template)
            new_imports |= {n: member and member[1] for n in nodes if isinstance(n, ast.alias)}
            if template == "math" and "math" not in module.bindings[module.tree]:
                changes.append(add_import(module, "import math"))
    for statement in module.find_all(ast.ImportFrom):
        if not new_imports.keys().isdisjoint(statement.names):
            names = [new_imports.get(alias, ast.unparse(alias)) for alias in statement.names]
            changes.append(replace_imported_names(module, statement, filter(None, names)))
    return changes


def _replace_use(
    module: ParsedModule, node: ast.Name | ast.Attribute, path: str, template: str
) -> list[Change]:
    """Return the changes that replace `node`, a use of `path`, with `template`; [] if it is unsafe.

    In `template`, "{}." stands for the library prefix of `node` and "..." for the arguments of its
    call. The replacement is unsafe if its first name is shadowed, if it needs arguments and `node`
    is not called with only positional ones, or if it needs a class name that cannot be quoted.
    """
    parent = module.parents[node]
    prefix = f"{module.get_text(node.value)}." if isinstance(node, ast.Attribute) else ""
    text = template.replace("{}.", prefix)
    if template == _ENCLOSING_CLASS_TEMPLATE:
        classes = [a.name for a in module.iter_ancestors(node) if isinstance(a, ast.ClassDef)]
        # A quoted annotation does not support `|`.
        can_quote = classes and not isinstance(parent, ast.BinOp)
        return [NodeReplacement(node, f'"{classes[0]}"')] if can_quote else []
    if not (prefix and "{}" in template) and _is_shadowed(module, node, path, template):
        return []
    opening, has_arguments, closing = text.partition("...")
    if not has_arguments:
        return [NodeReplacement(node, text)]
    if not isinstance(parent, ast.Call) or parent.func is not node or parent.keywords:
        return []
    start = module.masked_source.index("(", module.get_end(node)) + 1
    end = len(module.masked_source[: module.get_end(parent) - 1].rstrip().removesuffix(","))
    return [
        TextEdit(module.get_start(parent), start, opening),
        TextEdit(end, module.get_end(parent), closing),
    ]


def _is_shadowed(module: ParsedModule, node: ast.expr, old_path: str, template: str) -> bool:
    """Return whether the first name in `template`, unqualified, has another meaning at `node`.

    `template` replaces the library name `old_path`.
    """
    name = re.findall(r"\w+", template)[0]
    namespace = old_path.rpartition(".")[0] if "{}" in template else "builtins"
    if actual_path := resolve_name(module, name, node):
        return actual_path not in (f"{namespace}.{name}", name, old_path)
    return bool(module.find_binding(name, node))
