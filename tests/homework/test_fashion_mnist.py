"""The full-size homework. The expected values were computed separately with plain NumPy."""

import contextlib
import os
import re
import shlex
from pathlib import Path

import pytest

from nbkit.paths import PROJECT_ROOT

np = pytest.importorskip("numpy")

from nbkit.homework.fashion_mnist import write_homework_files  # noqa: E402

SOURCE_DIRECTORY = Path(
    os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist")
).resolve()
EXPECTED_MATRICES = {
    "Training": [
        [3672, 46, 3, 670, 7],
        [1431, 5678, 1126, 1381, 507],
        [519, 204, 4677, 2925, 910],
        [231, 58, 134, 724, 191],
        [147, 14, 60, 300, 4385],
    ],
    "Test": [
        [586, 9, 0, 119, 0],
        [225, 932, 159, 233, 86],
        [117, 44, 807, 467, 156],
        [43, 9, 21, 116, 37],
        [29, 6, 13, 65, 721],
    ],
}
PAGE = (PROJECT_ROOT / "docs" / "homework.md").read_text(encoding="utf-8")

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def homework_directory(tmp_path_factory):
    if not SOURCE_DIRECTORY.is_dir():
        pytest.skip("needs Debian's dataset-fashion-mnist")
    directory = tmp_path_factory.mktemp("homework")
    with contextlib.chdir(directory):
        write_homework_files(SOURCE_DIRECTORY)
    return directory


def run_documented_snippet():
    (snippet,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    namespace = {}
    exec(snippet, namespace)
    return namespace["result"]


def test_documented_command_prints_expected_results(run_cli, monkeypatch, homework_directory):
    monkeypatch.chdir(homework_directory)
    result = run_cli(*shlex.split(re.search(r"^nbkit (homework .*)", PAGE, re.MULTILINE)[1]))
    assert result.exit_code == 0
    counts = re.findall(r"^  \S+((?: +\d+){5})$", result.stdout, re.MULTILINE)
    expected_counts = EXPECTED_MATRICES["Training"] + EXPECTED_MATRICES["Test"]
    assert [list(map(int, row.split())) for row in counts] == expected_counts
    assert re.findall(r"accuracy: (\S+)", result.stdout) == ["63.79%", "63.24%"]
    dress_values = re.findall(r"Dress +(\d+\.\d+)", result.stdout)
    assert dress_values == ["254.99733333", "0.20654190", "0.20000000"]


def test_documented_snippet_computes_expected_results(monkeypatch, homework_directory):
    monkeypatch.chdir(homework_directory)
    result = run_documented_snippet()
    assert result.confusion_matrices == EXPECTED_MATRICES
    assert result.model.mean[0][0] == pytest.approx(254.99866667, abs=1e-8)
    assert result.standard_deviations[0][0] == pytest.approx(0.09127736, abs=1e-8)
    assert result.model.prior == [0.2] * 5


def test_documented_snippet_runs_on_synthetic_data(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("hw02_images.csv").write_text("0,255\n250,4\n2,251\n254,0\n" * 8750)
    Path("hw02_labels.csv").write_text("1\n2\n" * 17_500)
    assert run_documented_snippet().model.mean == [[1, 253], [252, 2]]
    assert "Test accuracy: 100.00%" in capsys.readouterr().out
