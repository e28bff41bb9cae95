"""Print the public names of CPython 3.10 and NumPy 1.26 as JSON.

Run it with that interpreter:

    python3.10 scripts/generate_platform_names.py > nbkit/grading/checks/platform_names.json

Each key is the dotted path of a module or a class, and its value is a space-separated list.
"""

import builtins
import importlib
import json
import pkgutil
import sys
import warnings
from collections.abc import Iterator

import numpy as np

EXPECTED_VERSIONS = ("3.10", "1.26")
STANDARD_MODULES = ("__future__", "builtins", "math", "typing")
# Build tools, test suites and an experimental package, none of which an attempt has a use for.
EXCLUDED_SUBMODULES = {"array_api", "conftest", "distutils", "f2py", "setup", "tests"}


def list_public_names(namespace: object) -> list[str]:
    """Return the sorted attribute names of `namespace` that do not start with an underscore."""
    # NumPy hides some attributes from `dir`, and lists others that it loads on first use.
    names = {*dir(namespace), *vars(namespace)}
    return sorted(name for name in names if not name.startswith("_") and hasattr(namespace, name))


def iter_modules(path: str) -> Iterator[tuple[str, object]]:
    """Import and yield the module `path` and then its public submodules, each with its path."""
    module = importlib.import_module(path)
    yield path, module
    # The submodules of numpy.core are implementation details.
    directories = [] if path == "numpy.core" else getattr(module, "__path__", [])
    for submodule in pkgutil.iter_modules(directories):
        if not submodule.name.startswith("_") and submodule.name not in EXCLUDED_SUBMODULES:
            yield from iter_modules(f"{path}.{submodule.name}")


def iter_namespaces() -> Iterator[tuple[str, object]]:
    """Yield the dotted path and the object of each module and class to record."""
    for path in (*STANDARD_MODULES, "numpy"):
        yield from iter_modules(path)
    # Some modules, such as numpy.emath, are attributes with no file of that name.
    for name in ("char", "emath", "rec", "ndarray"):
        yield f"numpy.{name}", getattr(np, name)
    yield "numpy.random.Generator", np.random.Generator
    for name in list_public_names(builtins):
        value = getattr(builtins, name)
        if isinstance(value, type) and not issubclass(value, BaseException):
            yield f"builtins.{name}", value


def main() -> None:
    """Print the names, or exit with an error if the interpreter has other versions."""
    versions = tuple(".".join(text.split(".")[:2]) for text in (sys.version, np.__version__))
    if versions != EXPECTED_VERSIONS:
        sys.exit(f"Expected Python and NumPy versions {EXPECTED_VERSIONS}, got {versions}.")
    warnings.simplefilter("ignore")
    # Importing a submodule adds it to its package, so each package is listed before that happens.
    names = {path: " ".join(list_public_names(value)) for path, value in iter_namespaces()}
    print(json.dumps(names, indent=1, sort_keys=True))


if __name__ == "__main__":
    main()
