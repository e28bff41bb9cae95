"""`nbkit plot`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from nbkit.paths import PROJECT_ROOT

pytest.importorskip("matplotlib")

import numpy as np
from matplotlib.image import imread

# The first two colors of matplotlib's tab20 palette that classes use.
CLASS_COLORS = [(31, 119, 180), (255, 127, 14)]


@pytest.mark.slow
@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")
@pytest.mark.parametrize(
    ("name", "class_count"),
    [
        ("all_features_constant", 2),
        ("equal_variances_far_query", 2),
        ("single_row", 1),
        ("tiny_scale", 2),
    ],
)
def test_plot_edge_case_draws_every_class(run_cli, name, class_count):
    assert run_cli("plot", "--case", name).stdout == f"Wrote {name}.png\n"
    pixels = np.round(255 * imread(f"{name}.png")[..., :3])
    # The legend, at the bottom, has the colors even if the panels are empty.
    panels = pixels[: len(pixels) * 4 // 5]
    for color in CLASS_COLORS[:class_count]:
        assert (panels == color).all(axis=-1).any()


@pytest.mark.parametrize(
    ("name", "signature"),
    [
        ("a.PNG", b"\x89PNG"),
        ("new/a.svg", b"<?xml"),
        ("a.pdf", b"%PDF"),
    ],
)
@pytest.mark.slow
def test_plot_selects_format_by_suffix(run_cli, name, signature):
    assert run_cli("plot", "-1,2", "-.5,1e-1", "-o", name).exit_code == 0
    assert Path(name).read_bytes().startswith(signature)


def test_plot_default_name_preserves_existing_file(run_cli):
    Path("density.png").write_text("original")
    assert run_cli("plot").stdout == "Wrote density-2.png\n"
    assert imread("density-2.png").shape[:2] == (500, 800)
    assert Path("density.png").read_text() == "original"


@pytest.mark.slow
def test_plot_does_not_interpret_markup_in_labels(run_cli):
    case = {"x_train": [[0], [1], [5], [7]], "y_train": ["$\\x$"] * 2 + ["_b"] * 2, "x_test": []}
    Path("c.json").write_text(json.dumps(case))
    assert run_cli("plot", "--case", "c.json", "-o", "c.svg").exit_code == 0
    svg = Path("c.svg").read_text(encoding="utf-8")
    assert "class $\\x$" in svg
    assert "class _b" in svg


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["0,0"], "must be greater than 0"),
        (["-1,-2"], "must be greater than 0"),
        (["nan,1"], "finite"),
        (["1e20,1"], "at least 1e-12 times the mean"),
        (["1"], "not MEAN,STD"),
        (["0,1"] * 21, "the limit is 20"),
        (["-o", "new/a.txt"], "must end in one of .png"),
        (["0,1", "--case", "far_query"], "not both"),
        (["--case", "underflow_many_features"], "400 features are too many"),
        (["--case", "squares_overflow"], "squares_overflow"),
    ],
)
def test_plot_rejects_invalid_arguments(run_cli_expecting_error, arguments, message):
    assert message in run_cli_expecting_error("plot", *arguments)
    assert os.listdir() == []


def test_plot_suggests_homework_for_table(run_cli_expecting_error):
    Path("table.csv").write_text("a,b,kind\n1,2,x\n3,4,y\n")
    assert "nbkit homework" in run_cli_expecting_error("plot", "--case", "table.csv")


@pytest.mark.slow
@pytest.mark.parametrize("arguments", [["plot"], ["homework", "missing.csv", "--plot", "out"]])
def test_plot_without_matplotlib_names_extra(arguments):
    program = "import sys; sys.modules['matplotlib'] = None; import nbkit.__main__"
    result = subprocess.run(
        [sys.executable, "-c", program, *arguments], cwd=PROJECT_ROOT, capture_output=True
    )
    assert result.returncode == 2
    assert result.stderr.count(b"\n") == 1
    assert b'-e ".[plot]"' in result.stderr


@pytest.mark.slow
def test_plot_ignores_jupyter_backend_and_matplotlibrc(run_cli):
    assert run_cli("plot", "-o", "expected.png").exit_code == 0
    Path("matplotlibrc").write_text("text.usetex: True\nfont.size: 30\n")
    backend = "module://matplotlib_inline.backend_inline"
    environment = {**os.environ, "PYTHONPATH": str(PROJECT_ROOT), "MPLBACKEND": backend}
    subprocess.run([sys.executable, "-m", "nbkit", "plot"], env=environment, check=True)
    assert Path("density.png").read_bytes() == Path("expected.png").read_bytes()
