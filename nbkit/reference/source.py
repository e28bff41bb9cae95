"""Build the source text of the reference solutions, their steps and the skeleton."""

import ast
import functools
import textwrap
from pathlib import Path

import solution

CLASSIFIER_NAME = "NaiveBayesClassifier"
IMPLEMENT_MARKER = "# implement this"
EXCLUDED_MARKER = "# not in this drill"
STEP_METHOD_NAMES = {
    1: "get_descriptives",
    2: "get_priors",
    3: "gaussian_density",
    4: "get_prediction",
}
# The starter code contains the return statement of these steps.
STEPS_WITH_STARTER_RETURN = (1, 2)

_REFERENCE_END_MARKER = "# The reference solution ends here."
_METHOD_BODY_INDENT = " " * 8


def read_solution_module() -> str:
    """Return all of solution.py, including the input validation and numerical safeguards."""
    return Path(solution.__file__).read_text(encoding="utf-8")


@functools.cache
def build_reference_source(numpy: bool = False) -> str:
    """Return the reference solution as a complete file without type annotations.

    `numpy` selects the NumPy variant instead of the `math` variant.
    """
    if numpy:
        source = Path(__file__).with_name("numpy_solution.py").read_text(encoding="utf-8")
        definitions = source[source.index(f"class {CLASSIFIER_NAME}") :]
        return "import numpy as np\n\n\n" + _strip_annotations(definitions)
    source = read_solution_module()
    definitions = source[source.index("def mean") : source.index(_REFERENCE_END_MARKER)]
    numpy_source = build_reference_source(numpy=True)
    entry_point = _remove_numpy_lines(numpy_source[numpy_source.index("def solution") :])
    return "import math\n\n\n" + _strip_annotations(definitions) + entry_point


def collect_functions(tree: ast.Module) -> dict[str, ast.FunctionDef]:
    """Return the top-level functions of `tree` and the methods of its classifier, by name."""
    classes = [
        node
        for node in tree.body
        if isinstance(node, ast.ClassDef) and node.name == CLASSIFIER_NAME
    ]
    nodes = [*tree.body, *(method for node in classes for method in node.body)]
    return {node.name: node for node in nodes if isinstance(node, ast.FunctionDef)}


def build_step_body(step: int, numpy: bool = False) -> str:
    """Return the unindented code that goes under the marker of `step` (1 to 4).

    The code starts with the helper functions and the `math` import that it needs. `numpy` selects
    the NumPy variant, which relies on the skeleton's import of NumPy.
    """
    source = build_reference_source(numpy)
    lines, functions = source.splitlines(), collect_functions(ast.parse(source))
    method = functions[STEP_METHOD_NAMES[step]]
    body = textwrap.dedent("\n".join(lines[_find_body_slice(step, method, lines)]))
    used_names = _collect_used_names(method, functions)
    helpers = [
        "\n".join(lines[node.lineno - 1 : node.end_lineno])
        for name, node in functions.items()
        if name in used_names
    ]
    imports = ["import math"] if "math" in used_names else []
    return "\n\n".join([*imports, *helpers, body]) + "\n"


def build_skeleton(arrays: bool = True, only_step: int | None = None) -> str:
    """Return the starter code, with a marker instead of the body of each step.

    Args:
        arrays: Whether the code imports NumPy and converts its arguments to arrays. Otherwise it
            imports `math` and passes lists to the steps.
        only_step: The one step to implement; the others are marked as excluded. None means all.
    """
    source = build_reference_source(numpy=True)
    lines, functions = source.splitlines(), collect_functions(ast.parse(source))
    # Editing from the last step to the first keeps the remaining line numbers valid.
    for step, name in reversed(STEP_METHOD_NAMES.items()):
        body = _find_body_slice(step, functions[name], lines)
        marker = IMPLEMENT_MARKER if only_step in (None, step) else EXCLUDED_MARKER
        lines[body.start - 1 : body.stop] = [_METHOD_BODY_INDENT + marker]
    skeleton = "\n".join(lines) + "\n"
    return skeleton if arrays else "import math\n" + _remove_numpy_lines(skeleton)


def _remove_numpy_lines(starter_code: str) -> str:
    """Return `starter_code` without the NumPy import and the conversions to arrays."""
    return "".join(line for line in starter_code.splitlines(keepends=True) if " np" not in line)


def _find_body_slice(step: int, method: ast.FunctionDef, lines: list[str]) -> slice:
    """Return the slice of `lines` that the learner writes in `method`, which implements `step`."""
    marker_index = [line.strip() for line in lines].index(IMPLEMENT_MARKER, method.lineno)
    end = method.body[-1].lineno - 1 if step in STEPS_WITH_STARTER_RETURN else method.end_lineno
    return slice(marker_index + 1, end)


def _strip_annotations(source: str) -> str:
    """Return `source` without the type annotations of its signatures, each of which is one line."""
    lines = source.splitlines()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef):
            parameters = ", ".join(parameter.arg for parameter in node.args.args)
            lines[node.lineno - 1] = " " * node.col_offset + f"def {node.name}({parameters}):"
    return "\n".join(lines) + "\n"


def _collect_used_names(
    function: ast.FunctionDef, functions: dict[str, ast.FunctionDef]
) -> set[str]:
    """Return the names that `function` uses, directly or through the `functions` that it calls."""
    names = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
    callees = [functions[name] for name in names & functions.keys()]
    return names.union(*(_collect_used_names(callee, functions) for callee in callees))
