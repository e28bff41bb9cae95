"""Resolve an attempt's names to the libraries, and look them up in the oldest supported versions.

A path is a dotted name such as `numpy.linalg.norm` or `builtins.max`. Its namespace is the part
before the last dot.
"""

import ast
import functools
import json
import sys
from pathlib import Path

from nbkit.grading.source.parsed_module import ParsedModule

Reference = ast.Name | ast.Attribute | ast.alias

# Written by scripts/generate_platform_names.py.
PLATFORM_NAMES_PATH = Path(__file__).with_name("platform_names.json")

# For a path that some supported version lacks, an equivalent that all of them have. `{}` stands
# for the namespace as the attempt writes it, and `...` for the arguments of the call.
PORTABLE_EQUIVALENTS = {
    "math.exp2": "{}.pow(2, ...)",
    "math.sumprod": "sum(a * b for a, b in zip(..., strict=True))",
    "numpy.NAN": "{}.nan",
    "numpy.acos": "{}.arccos",
    "numpy.acosh": "{}.arccosh",
    "numpy.asfarray": "{}.asarray(..., dtype=float)",
    "numpy.asin": "{}.arcsin",
    "numpy.asinh": "{}.arcsinh",
    "numpy.atan": "{}.arctan",
    "numpy.atan2": "{}.arctan2",
    "numpy.atanh": "{}.arctanh",
    "numpy.bitwise_invert": "{}.invert",
    "numpy.bitwise_left_shift": "{}.left_shift",
    "numpy.bitwise_right_shift": "{}.right_shift",
    "numpy.bool": "{}.bool_",
    "numpy.concat": "{}.concatenate",
    "numpy.cumproduct": "{}.cumprod",
    "numpy.in1d": "{}.isin",
    "numpy.long": "{}.int_",
    "numpy.math": "math",
    "numpy.matrix_transpose": "{}.swapaxes(..., -1, -2)",
    "numpy.permute_dims": "{}.transpose",
    "numpy.pow": "{}.power",
    "numpy.product": "{}.prod",
    "numpy.row_stack": "{}.vstack",
    "numpy.sometrue": "{}.any",
    "numpy.unique_values": "{}.unique",
}


def resolve_all_paths(module: ParsedModule) -> dict[Reference, str]:
    """Return the path of each import and each read of a library or built-in name in `module`."""
    nodes = [node for node in module.parents if isinstance(node, Reference)]
    return {node: path for node in nodes if (path := resolve_path(module, node))}


def resolve_path(module: ParsedModule, node: ast.AST) -> str | None:
    """Return the dotted library path that `node` refers to, such as "numpy.log" for `np.log`.

    `node` is an import alias of `module`, or reads a variable or attribute. Return None for any
    other node, for an undefined name and for an object that `module` defines.
    """
    match node:
        case ast.alias(name):
            package = getattr(module.parents[node], "module", None)
            return f"{package}.{name}" if package else name
        case ast.Attribute(value, name, ast.Load()) if namespace := resolve_path(module, value):
            return f"{namespace}.{name}"
        case ast.Name(name, ast.Load()):
            return resolve_name(module, name, node)
    return None


def resolve_name(module: ParsedModule, name: str, location: ast.AST) -> str | None:
    """Return the dotted library path that `name` would refer to at the node `location`.

    Explicit bindings take precedence over star imports, and those over built-ins, whose paths are
    like "builtins.max". Return None if `module` defines `name` itself or `name` is undefined.
    """
    if binding := module.find_binding(name, location):
        # `import numpy.typing` binds the name of the package.
        is_package = isinstance(binding, ast.alias) and "." in binding.name and not binding.asname
        return name if is_package else resolve_path(module, binding)
    star_imports = [item for item in module.find_all(ast.ImportFrom) if item.names[0].name == "*"]
    namespaces = [*(item.module or "" for item in reversed(star_imports)), "builtins"]
    paths = (
        f"{namespace}.{name}"
        for get_names in (get_platform_names, get_installed_names)
        for namespace in namespaces
        if name in get_names(namespace)
    )
    return next(paths, None)


@functools.cache
def load_platform_names() -> dict[str, str]:
    """Return the space-separated names of each namespace in Python 3.10 and NumPy 1.26."""
    return dict(json.loads(PLATFORM_NAMES_PATH.read_bytes()))


@functools.cache
def get_platform_names(namespace: str) -> frozenset[str]:
    """Return the public names of `namespace`, such as "numpy", in Python 3.10 with NumPy 1.26.

    The set is empty if `namespace` is not in platform_names.json.
    """
    return frozenset(load_platform_names().get(namespace, "").split())


def get_installed_names(namespace: str) -> list[str]:
    """Return `dir` of the dotted `namespace` in this interpreter, or [] if it is not imported."""
    package, *attributes = namespace.split(".")
    value = sys.modules.get(package)
    for attribute in attributes:
        value = getattr(value, attribute, None)
    return [] if value is None else dir(value)
