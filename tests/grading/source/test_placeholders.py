"""Recognition of functions whose code is missing."""

import ast
import textwrap

import pytest

from nbkit.grading.source.placeholders import find_placeholder_functions, is_unimplemented


def is_body_unimplemented(body, name="get_descriptives", other_code=""):
    tree = ast.parse(f"def {name}(self):\n{textwrap.indent(body, '    ')}\n{other_code}")
    return is_unimplemented(tree.body[0], tree)


@pytest.mark.parametrize(
    "body",
    [
        "pass",
        "...",
        "return ...",
        "return ..., ...",
        "raise NotImplementedError('later')",
        "x = ...\nreturn x",
        "x: float = ...",
        "self.mean, self.variance = ..., ...\nreturn self.mean, self.variance",
        "self.classes = [0, 1]\nself.mean = ...\nreturn self.mean, self.variance",
        "mean = self.mean[0]\nreturn ...",
    ],
)
def test_is_unimplemented_accepts_placeholder(body):
    assert is_body_unimplemented(body)


@pytest.mark.parametrize(
    "body",
    [
        "return self.mean[..., 0]",
        "self.mean[...] = 0",
        "x = ...\nx = 1\nreturn x",
        "unused = ...\nreturn 1",
        "return 1\nreturn ...",
        "def helper():\n    return ...\nself.mean = 1",
    ],
)
def test_is_unimplemented_rejects_real_code(body):
    assert not is_body_unimplemented(body)


def test_is_unimplemented_rejects_attribute_set_by_helper():
    body = "self.mean = ...\nself.update()\nreturn self.mean"
    assert not is_body_unimplemented(body, other_code="def update(self):\n    self.mean = 1")


def test_is_unimplemented_rejects_getter_outside_steps():
    assert not is_body_unimplemented("return self.prior", name="read_prior")


@pytest.mark.parametrize(
    "source",
    [
        "class P:\n    def score(self): ...\nclass M:\n    def score(self): return 1",
        "def log(message): ...\nlog('start')",
        "class M:\n    def __init__(self):\n        self.mean = ...",
    ],
    ids=["protocol", "hook", "constructor"],
)
def test_find_placeholder_functions_omits_intentional_stub(source):
    assert find_placeholder_functions(ast.parse(source)) == []
