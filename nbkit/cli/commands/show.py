"""`nbkit show`: print the reference solution, one of its steps, or all of solution.py."""

from nbkit.errors import InputError
from nbkit.reference.source import build_reference_source, build_step_body, read_solution_module


def run(step: int | None, numpy: bool, full: bool) -> int:
    """Print the requested source code and return the exit code.

    Args:
        step: The step whose body to print. None means the whole reference solution.
        numpy: Whether to print the NumPy version instead of the `math` version.
        full: Whether to print all of solution.py.
    """
    if full and (numpy or step is not None):
        raise InputError("--full prints all of solution.py and cannot be used with STEP or --numpy")
    if full:
        source = read_solution_module()
    elif step is None:
        source = build_reference_source(numpy)
    else:
        source = build_step_body(step, numpy)
    print(source, end="")
    return 0
