"""Each package of the grader imports only from the packages before it."""

import re

import pytest

from nbkit.paths import PROJECT_ROOT

GRADING_DIRECTORY = PROJECT_ROOT / "nbkit" / "grading"
LAYERS = [
    "source",
    "oracle",
    "inputs",
    "execution",
    "checks",
    "diagnosis",
    "repair",
    "feedback",
    "pipeline",
    "isolation",
]


@pytest.mark.parametrize("package", [layer for layer in LAYERS if layer != "pipeline"])
def test_package_imports_no_later_layer(package):
    paths = list((GRADING_DIRECTORY / package).rglob("*.py"))
    source = "".join(path.read_text("utf-8") for path in paths)
    imported_layers = set(re.findall(r"nbkit\.grading(?:\.| import )(\w+)", source))
    assert imported_layers
    assert imported_layers.isdisjoint(LAYERS[LAYERS.index(package) + 1 :])
