"""Find the comments and docstrings that a patch may make false."""

import ast
import itertools
import re
import textwrap
from collections.abc import Iterator, Sequence

from nbkit.grading.repair.operators.log_space import convert_to_log_space
from nbkit.grading.repair.patches import AppliedPatch
from nbkit.grading.source.parsed_module import ParsedModule, find_comments

_MAX_QUOTE_LENGTH = 50
# A comment describes at most this many lines, starting with its own.
_MAX_DESCRIBED_LINES = 6
_ASSUMPTION_WORDS = re.compile(
    r"(?i)sample (mean|var|st)|unbiased|bessel|n ?- ?1|laplace|ignor|skip|balanced|uniform|assume"
)
_ARITHMETIC_WORDS = re.compile(
    r"(?i)multipl|product|\btimes\b|[\w)] ?\* ?P\(|\bexp\b|log ?\(0\)|log of (0|zero)"
)
# A comment about logs or about the largest value is true in log space too.
_DENSITY_WORDS = re.compile(
    r"(?is)^(?!.*(log|highest|largest|greatest|\bmax|\bbest))"
    r".*(probabilit|densit|likelihood|posterior|pdf|P\()"
)


def describe_stale_comments(patches: Sequence[AppliedPatch]) -> list[str]:
    """Return a list of one sentence that quotes the comments that `patches` may make false, or [].

    The line numbers in the sentence are those of the learner's file.
    """
    comments = {
        patch.before.get_original_line(line): text.lstrip("# ")
        for patch in patches
        if not patch.operator.repairs_error
        for line, text in _iter_stale_comments(patch)
    }
    quotes = "; ".join(
        f'line {line} ("{textwrap.shorten(text, _MAX_QUOTE_LENGTH, placeholder="...")}")'
        for line, text in sorted(comments.items())
    )
    return [f"These comments may now be out of date: {quotes}."] if comments else []


def _iter_stale_comments(patch: AppliedPatch) -> Iterator[tuple[int, str]]:
    """Yield the line number and text of each comment or docstring that `patch` may make false.

    A comment that states an assumption qualifies if the patch changes a line of its paragraph.
    After a conversion to log space, so does one that names a density on a changed line, and one
    that describes arithmetic, such as a product, anywhere in a changed function.
    """
    module = ParsedModule(patch.before.source)
    # An insertion after the end of a line does not change that line.
    edits = [edit for edit in patch.edits if not edit.text.startswith("\n")]
    changed_lines = {module.get_line_number(edit.start) for edit in edits}
    for function in module.find_all(ast.FunctionDef):
        lines = range(max(function.lineno - 1, 1), (function.end_lineno or 0) + 1)
        is_converted = patch.operator is convert_to_log_space and changed_lines.intersection(lines)
        # Each comment's line and text, and the line that it describes.
        comments = [
            (line, text, line + 1 if module.lines[line - 1].lstrip().startswith("#") else line)
            for line in lines
            for text in find_comments(module.lines[line - 1])
        ]
        docstring = function.body[0].lineno, ast.get_docstring(function) or "", function.lineno
        for line, text, described_line in [*comments, docstring]:
            paragraph = list(
                itertools.takewhile(str.strip, module.lines[line - 1 :][:_MAX_DESCRIBED_LINES])
            )
            is_near_change = changed_lines.intersection(range(line, line + len(paragraph)))
            names_density = described_line in changed_lines and _DENSITY_WORDS.search(text)
            if (is_near_change and _ASSUMPTION_WORDS.search(text)) or (
                is_converted and (names_density or _ARITHMETIC_WORDS.search(text))
            ):
                yield line, text
