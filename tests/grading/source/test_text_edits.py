"""Text edits, revisions and node queries."""

import ast

import pytest

from nbkit.grading.source.edits import (
    NodeReplacement,
    TextEdit,
    apply_edits,
    render_template,
    resolve_changes,
)
from nbkit.grading.source.parsed_module import ParsedModule, get_literal_number
from nbkit.grading.source.revision import Revision


@pytest.mark.parametrize(
    ("source", "old", "new", "expected"),
    [
        ("y = a * b", "b", "c + d", "y = a * (c + d)"),
        ("y = a * (b + c)", "b + c", "d", "y = a * d"),
        ("y = a * (b + c)", "b + c", "b - c", "y = a * (b - c)"),
        ("y = f(b + c)", "b + c", "d", "y = f(d)"),
        ("y = 'é' * b", "b", "c", "y = 'é' * c"),
        ("from math import exp\ny = b", "b", "log(b)", "from math import exp, log\ny = log(b)"),
        ("y = f(a,  # Why.\n  b)", "f(a,  # Why.\n  b)", "c", "# Why.\ny = c"),
    ],
)
def test_resolve_changes_keeps_source_valid(source, old, new, expected):
    module = ParsedModule(source)
    node = next(node for node in module.find_all(ast.expr) if module.get_text(node) == old)
    edits = resolve_changes(module, [NodeReplacement(node, new)])
    assert apply_edits(source, edits) == expected


@pytest.mark.parametrize(
    ("operand", "build_template", "expected"),
    [
        ("a - b", lambda node: t"{node} ** 2", "(a - b) ** 2"),
        ("a - b", lambda node: t"log({node})", "log(a - b)"),
        ("a * b", lambda node: t"2 * {node}", "2 * a * b"),
        ("a * b", lambda node: t"2 / {node}", "2 / (a * b)"),
        ("-a", lambda node: t"{node}[{'i'}] + {node}", "(-a)[i] + -a"),
    ],
)
def test_render_template_adds_required_parentheses(operand, build_template, expected):
    module = ParsedModule(operand)
    assert render_template(module, build_template(module.tree.body[0].value)) == expected


def test_list_bound_names_follows_python_scopes():
    module = ParsedModule(
        "limit = 1\n"
        "class Model:\n"
        "    size = 2\n"
        "    def fit(self, rows):\n"
        "        total = [item for item in rows]\n"
        "        return total\n"
        "if __name__ == '__main__':\n"
        "    example = 3\n"
    )
    (location,) = module.find_all(ast.Return)
    names = module.list_bound_names(location, ast.arg | ast.Name)
    assert sorted(names) == ["limit", "rows", "self", "total"]


def test_revision_maps_lines_and_spans_after_insertion():
    revision = Revision.from_source("a\nb\nc").apply_edits([TextEdit(2, 2, "new\n")])
    assert revision.line_map == (1, 2, 2, 3)
    assert revision.source[slice(*revision.map_span(2, 3))] == "b"


@pytest.mark.parametrize(
    ("text", "expected"), [("2", 2), ("-0.5", -0.5), ("-0", 0), ("True", None), ("-x", None)]
)
def test_get_literal_number_preserves_type(text, expected):
    assert repr(get_literal_number(ast.parse(text, mode="eval").body)) == repr(expected)
