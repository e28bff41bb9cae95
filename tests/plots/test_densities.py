"""The density figures, and the snippets in docs/plots.md."""

import doctest
import math
import re
import statistics

import pytest

from nbkit.cases.loader import load_case
from nbkit.cases.model import Case
from nbkit.paths import PROJECT_ROOT

matplotlib = pytest.importorskip("matplotlib")

from nbkit.plots.densities import build_case_figure, build_density_figure  # noqa: E402

PAGE_PATH = PROJECT_ROOT / "docs" / "plots.md"


def assert_normal_pdf(line, mean, std):
    x, y = line.get_data()
    assert y == pytest.approx(list(map(statistics.NormalDist(mean, std).pdf, x)), rel=1e-5)


def assert_tutorial_figure(figure):
    (axes,) = figure.axes
    assert list(figure.get_size_inches()) == [8, 5]
    assert [line.get_color() for line in axes.lines] == ["red", "blue", "green", "yellow"]
    curves = [(0, 1), (-1, 2), (1, 0.5), (0.5, 5)]
    for line, text, (mean, std) in zip(axes.lines, axes.get_legend().texts, curves, strict=True):
        assert line.get_xdata() == pytest.approx([-5 + 10 * i / 99 for i in range(100)])
        assert_normal_pdf(line, mean, std)
        assert re.findall(r"[-.\d]+", text.get_text()) == [str(mean), str(std)]


def get_curve_lines(axes):
    return [line for line in axes.lines if len(line.get_xdata()) > 100]


def get_marker_positions(axes, marker):
    return {x for line in axes.lines if line.get_marker() == marker for x in line.get_xdata()}


def test_build_density_figure_defaults_to_tutorial():
    assert_tutorial_figure(build_density_figure([]))


@pytest.mark.slow
def test_documented_program_draws_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    (snippet,) = re.findall(r"```python\n(.*?)```", PAGE_PATH.read_text("utf-8"), re.DOTALL)
    namespace = {}
    exec(snippet, namespace)
    namespace["plt"].close()
    assert_tutorial_figure(namespace["figure"])
    assert (tmp_path / "curves.png").is_file()


def test_documented_session_passes_doctest():
    results = doctest.testfile(str(PAGE_PATH), module_relative=False, encoding="utf-8")
    assert results.attempted > 0
    assert results.failed == 0


def test_build_density_figure_samples_narrow_peak_beside_wide_curve():
    narrow, wide = build_density_figure([(1000.3, 0.001), (-50, 300)]).axes[0].lines
    assert max(narrow.get_ydata()) == pytest.approx(statistics.NormalDist(0, 0.001).pdf(0))
    assert min(wide.get_xdata()) <= -50 - 3 * 300


def test_build_case_figure_draws_each_feature_and_class():
    panels = build_case_figure(load_case("pinterest_example", None)).axes
    assert len(panels) == 4
    curves = get_curve_lines(panels[1])
    assert len(curves) == 3
    assert_normal_pdf(curves[1], 1.825, math.sqrt(0.541875))
    assert get_marker_positions(panels[1], "v") == {1.4, 0.2, 1.5}


def test_build_case_figure_draws_outliers_as_arrows():
    case = Case([[0.0], [2.0], [10.0], [12.0]], [0, 0, 1, 1], [[-1e30], [1e30]])
    (axes,) = build_case_figure(case).axes
    (left,), (right,) = get_marker_positions(axes, "<"), get_marker_positions(axes, ">")
    assert -20 < left < 0
    assert 12 < right < 30


def test_build_case_figure_marks_constant_feature():
    (axes,) = build_case_figure(Case([[3.0], [3.0]], [0, 1], [])).axes
    assert axes.get_xlabel() == "x[0] (constant, so ignored)"
    assert get_curve_lines(axes) == []
    assert get_marker_positions(axes, "|") == {3.0}


def test_build_case_figure_clips_zero_variance_peak():
    (axes,) = build_case_figure(Case([[0.0], [2.0], [5.0], [5.0]], [0, 0, 1, 1], [])).axes
    unit_peak = statistics.NormalDist().pdf(0)
    assert unit_peak < axes.get_ylim()[1] < 2 * unit_peak


def test_build_case_figure_resolves_tiny_scale():
    (axes,) = build_case_figure(Case([[1e-20], [3e-20]], [0, 0], [])).axes
    assert_normal_pdf(get_curve_lines(axes)[0], 2e-20, 1e-20)
    assert axes.get_xlim()[1] < 1e-19
