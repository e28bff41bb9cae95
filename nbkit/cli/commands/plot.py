"""The `nbkit plot` command."""

from pathlib import Path

from nbkit.cases.loader import load_case
from nbkit.cli.rendering.text import escape_control_characters
from nbkit.errors import InputError
from nbkit.files import find_unused_paths
from nbkit.plots.densities import build_case_figure, build_density_figure, parse_curve
from nbkit.plots.figure import save_figure


def run(curves: list[str], case: str | None, output: str | None, encoding: str | None) -> int:
    """Draw the MEAN,STD pairs in `curves`, or the model fitted to `case`, in the file `output`.

    If `output` is None, a new PNG file is created, so that no existing file is replaced. Print the
    path of the file and return 0. Raise `InputError` if both `curves` and `case` are given.
    """
    if curves and case is not None:
        raise InputError("give either MEAN,STD pairs or --case, not both")
    if case is None:
        figure, stem = build_density_figure(list(map(parse_curve, curves))), "density"
    else:
        loaded_case = load_case(case, encoding)
        figure, stem = build_case_figure(loaded_case), loaded_case.name.replace(" ", "_")
    path = find_unused_paths([Path(f"{stem}.png")])[0] if output is None else Path(output)
    save_figure(figure, path)
    print(f"Wrote {escape_control_characters(path)}")
    return 0
