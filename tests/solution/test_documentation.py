"""The code in the pages that document `solution`."""

import doctest
import re

import pytest

from nbkit.paths import PROJECT_ROOT
from nbkit.reference.source import build_reference_source


def read_python_blocks(filename):
    text = (PROJECT_ROOT / filename).read_text(encoding="utf-8")
    return re.findall(r"```python\n(.*?)```", text, re.DOTALL)


def test_readme_contains_reference_solution():
    assert build_reference_source() in read_python_blocks("README.md")


@pytest.mark.parametrize(
    ("filename", "required_modules"),
    [
        ("docs/problem.md", []),
        pytest.param("docs/scikit-learn.md", ["sklearn", "pandas"], marks=pytest.mark.slow),
    ],
)
def test_page_snippets_print_documented_output(filename, required_modules):
    for module in required_modules:
        pytest.importorskip(module)
    blocks = read_python_blocks(filename)
    assert all(block.startswith(">>> ") for block in blocks)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, filename, filename, 0)
    result = doctest.DocTestRunner(verbose=False).run(examples)
    assert result.attempted > 0
    assert result.failed == 0
