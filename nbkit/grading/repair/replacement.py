"""Replace whole steps of a skeleton attempt with the reference version, as a last resort."""

import itertools
import re
import textwrap
from collections.abc import Iterator

from nbkit.grading.checks.constraints import find_violations
from nbkit.grading.checks.suite_results import group_failures_by_step
from nbkit.grading.execution.loader import find_syntax_error
from nbkit.grading.inputs.probes import build_small_probe
from nbkit.grading.repair.patches import StepReplacement
from nbkit.grading.repair.program_cache import ProgramCache
from nbkit.grading.report import SKELETON_STEPS, Step
from nbkit.grading.source.edits import TextEdit, apply_edits
from nbkit.grading.source.skeleton import STARTER_FUNCTION_NAMES
from nbkit.reference.source import (
    CLASSIFIER_NAME,
    IMPLEMENT_MARKER,
    STEP_METHOD_NAMES,
    build_skeleton,
    build_step_body,
)

_DOCSTRING_AND_MARKER = rf'(\s*"""(?s:.*?)""".*\n)?+(\s*{IMPLEMENT_MARKER}.*\n)?+'
# Where a function ends in code that does not parse, and whose indentation may be wrong.
_DEFINITION_START = r"(def |class |@|if __name__)"


def find_step_replacement(programs: ProgramCache, source: str) -> StepReplacement | None:
    """Return the passing variant of `source` that replaces the fewest steps.

    Return None if `source` passes already, is not in the skeleton, or has no passing variant.
    """
    has_steps = all(_match_function(source, name) for name in STEP_METHOD_NAMES.values())
    if f"class {CLASSIFIER_NAME}" not in source or not has_steps or _is_passing(programs, source):
        return None
    return next(
        (
            item
            for item in _generate_replacements(programs, source)
            if _is_passing(programs, item.source)
        ),
        None,
    )


def _generate_replacements(programs: ProgramCache, source: str) -> Iterator[StepReplacement]:
    """Yield variants of `source` with ever more steps replaced, first with its own starter code."""
    drill_step = programs.request.drill_step
    steps = [Step(drill_step)] if drill_step else list(SKELETON_STEPS)
    imports_numpy = "import numpy" in source
    uses_math = any("math." in _get_body(source, STEP_METHOD_NAMES[step]) for step in steps)
    variants = [not uses_math, uses_math] if imports_numpy else [False]
    for base in dict.fromkeys([source, _restore_starter_code(source, imports_numpy)]):
        for size in range(len(steps) + 1):
            for numpy, subset in itertools.product(variants, itertools.combinations(steps, size)):
                bodies = {
                    STEP_METHOD_NAMES[step]: _build_reference_body(step, numpy, base)
                    for step in subset
                }
                yield StepReplacement(replace_bodies(base, bodies), subset)


def _restore_starter_code(source: str, arrays: bool) -> str:
    """Return `source` with the skeleton's starter functions and without forbidden imports."""
    bodies = {name: _get_body(build_skeleton(arrays), name) for name in STARTER_FUNCTION_NAMES}
    return re.sub(
        r"(?m)^(import|from) (?!(math|numpy|typing|__future__)\b).*\n",
        "",
        replace_bodies(source, bodies),
    )


def _build_reference_body(step: Step, numpy: bool, source: str) -> str:
    """Return the unindented reference code of `step` for `source`, with its starter return."""
    existing_import = "import math\n\n" if re.search(r"(?m)^import math$", source) else ""
    body = build_step_body(step, numpy).removeprefix(existing_import)
    return body + _get_body(build_skeleton(), STEP_METHOD_NAMES[step])


def _get_body(source: str, name: str) -> str:
    """Return the unindented code of the function `name` in `source`, or "" if there is none."""
    function = _match_function(source, name)
    return textwrap.dedent(function["body"]) if function else ""


def replace_bodies(source: str, bodies: dict[str, str]) -> str:
    """Return `source` with new code in the functions that `bodies` names, where they exist.

    `bodies` maps a function name to unindented code. The docstring and the drill's marker are kept.
    """
    for name, body in bodies.items():
        if function := _match_function(source, name):
            indent = function["indent"] + ("\t" if "\t" in function["indent"] else "    ")
            source = apply_edits(
                source, [TextEdit(*function.span("body"), textwrap.indent(body, indent))]
            )
    return source


def _match_function(source: str, name: str) -> re.Match[str] | None:
    """Match the function `name` in `source`, or return None if it has no such function.

    The group "indent" is the indentation of `def`, and "body" is the code after the docstring and
    the marker. The search is textual, because `source` may have a syntax error.
    """
    header = re.search(rf"(?m)^([ \t]*)def {name}\(", source)
    terminator = _DEFINITION_START if find_syntax_error(source) else r"[^\s#)\]]"
    return header and re.compile(
        rf"(?m)(?P<indent>[ \t]*)def {name}\([^)]*\).*\n{_DOCSTRING_AND_MARKER}(?P<body>(?s:.*?))"
        # Blank lines before the next definition stay where they are.
        rf"(^\s*?)??(^[ \t]{{0,{len(header[1])}}}{terminator}|\Z)"
    ).match(source, header.start())


def _is_passing(programs: ProgramCache, source: str) -> bool:
    """Return whether `source` loads, has no violation or empty step, and passes the suite."""
    program = programs.find_program(source)
    return program is not None and not (
        program.conventions.unimplemented_steps
        or program.runner.load_exceptions
        or find_violations(source, programs.request.in_drill)
        # One small case rejects most variants, at a fraction of the cost of the suite.
        or group_failures_by_step(program.conventions, [program.check_case(build_small_probe())])[0]
        or program.suite_failures
    )
