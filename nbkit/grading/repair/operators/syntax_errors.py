"""Operators for syntax errors. They work on the text, because there is no syntax tree."""

import itertools
import re
from collections.abc import Iterator

from nbkit.grading.repair.operators.registry import repair_operator
from nbkit.grading.repair.patches import Patch, Trigger, build_error_patch
from nbkit.grading.source.edits import TextEdit
from nbkit.grading.source.parsed_module import count_open_brackets, mask_source

NOTEBOOK_TITLE = "notebook-only code"
MULTIPLICATION_TITLE = "missing multiplication operator"
# A block that lost its indentation is seldom longer.
MAX_REINDENTED_LINES = 12

_BRACKET_PAIRS = (("(", ")"), ("[", "]"), ("{", "}"))
_BLOCK_HEADER = r"\s*(if|elif|else|for|while|def|class|try|except|finally|with)\b"
_NOT_A_KEYWORD = r"(?!(?:and|as|def|elif|else|for|if|in|is|lambda|not|or|return|while)\b)"
# The end of an operand and the start of another, with no operator between them.
_ADJACENT_OPERANDS = (
    rf"(?:(?<![\w.])\d[\d.]*+(?:[eE][-+]?\d+)?+|[)\]]|\b{_NOT_A_KEYWORD}\w+(?= ))"
    rf"( *)(?={_NOT_A_KEYWORD}\w)"
)
# `%time` runs the rest of its line, so the first group does not include that statement.
_NOTEBOOK_COMMAND = re.compile(r"(?m)^[ \t]*(?:(%time +)(?=\S)|(?:%%?|!)[A-Za-z./].*\n?)")
_FOREIGN_TOKENS = {
    "else if": "elif",
    "elseif": "elif",
    "elsif": "elif",
    "&&": "and",
    "||": "or",
    "=>": ">=",
    "=<": "<=",
    "<>": "!=",
}
# The characters that start or end a string or a comment.
_ASCII_DELIMITERS = str.maketrans(
    "\u2018\u2019\uff07\u201c\u201d\u201e\uff02\uff03", "'''" + '""""' + "#"
)
_ASCII_EQUIVALENTS = {
    # Unicode has a full-width form of each printable ASCII character, at a fixed distance.
    **{chr(code + 0xFEE0): chr(code) for code in range(ord("!"), ord("~") + 1)},
    **dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u200a\u202f\u3000", " "),
    **dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff", ""),
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"),
    **dict.fromkeys("\N{MULTIPLICATION SIGN}\N{ASTERISK OPERATOR}\N{DOT OPERATOR}", "*"),
    "\N{DIVISION SIGN}": "/",
    "\N{SUPERSCRIPT TWO}": "**2",
    "\N{LESS-THAN OR EQUAL TO}": "<=",
    "\N{GREATER-THAN OR EQUAL TO}": ">=",
    "\N{NOT EQUAL TO}": "!=",
    "\N{IDEOGRAPHIC COMMA}": ",",
    "\N{IDEOGRAPHIC FULL STOP}": ".",
    "\N{LEFT BLACK LENTICULAR BRACKET}": "[",
    "\N{RIGHT BLACK LENTICULAR BRACKET}": "]",
}


class SyntaxErrorContext:
    """A source that does not compile, and the statement in which Python reports the error.

    Attributes:
        source: The source text.
        masked_source: `source` with its comments and strings masked.
        code_lines: The masked text of each line that contains code, by line number.
        first_line: The number of the statement's first line.
        last_line: The number of the statement's last line.
        start: The offset of the statement's first line.
        end: The offset just after the statement's code.
        statement: The masked text from `start` to `end`.
    """

    def __init__(self, source: str, line: int) -> None:
        """Locate the statement of `source` that contains `line`."""
        self.source, self.masked_source = source, mask_source(source)
        lines = self.masked_source.split("\n")
        self.line_offsets = [0, *itertools.accumulate(len(text) + 1 for text in lines)]
        self.code_lines = {
            number: text.rstrip() for number, text in enumerate(lines, 1) if text.strip()
        }
        self.first_line, self.last_line = self.find_statement_lines(line)
        self.start = self.line_offsets[self.first_line - 1]
        self.end = self.line_offsets[self.last_line - 1] + len(lines[self.last_line - 1].rstrip())
        self.statement = self.masked_source[self.start : self.end]

    def get_line_number(self, offset: int) -> int:
        """Return the number of the line that contains `offset`."""
        return self.source.count("\n", 0, offset) + 1

    def get_indent(self, line: int) -> str:
        """Return the leading whitespace of `line`, or "" if it contains no code."""
        text = self.code_lines.get(line, "")
        return text.removesuffix(text.lstrip())

    def find_statement_lines(self, line: int) -> tuple[int, int]:
        """Return the first and the last line number of the statement that contains `line`.

        Brackets may be unbalanced, so indentation is used too. A line continues the statement if it
        is indented further than the first line and either a bracket is open or the line starts with
        an operator. A line that starts by closing an open bracket also continues it. A line that
        ends with a colon ends the statement. If `line` has no code, the preceding statement is
        used.
        """
        first = last = depth = 0
        for number, text in self.code_lines.items():
            is_deeper = len(self.get_indent(number)) > len(self.get_indent(first))
            is_continuation = is_deeper and (depth > 0 or text.lstrip()[0] in "+-*/.")
            is_closing = depth > 0 and text.lstrip()[0] in ")]}"
            if not last or self.code_lines[last][-1] == ":" or not (is_continuation or is_closing):
                if number > line and first:
                    break
                first, depth = number, 0
            last = number
            depth += count_open_brackets(text)
        return first or 1, last or 1

    def find_matches(self, pattern: str) -> list[re.Match[str]]:
        """Return the matches of `pattern` in the masked statement, with offsets into `source`."""
        return list(re.compile(pattern).finditer(self.masked_source, self.start, self.end))

    def build_patch(self, message: str, span: tuple[int, int], text: str, title: str = "") -> Patch:
        """Return a patch that replaces the offsets `span` with `text`, reported at that line."""
        return build_error_patch(
            self.get_line_number(span[0]), message, [TextEdit(*span, text)], title=title
        )


ON_SYNTAX_ERROR = Trigger((SyntaxErrorContext,))


@repair_operator(
    ON_SYNTAX_ERROR,
    title="non-ASCII punctuation",
    before="a = f\uff08\u201cb\u201d\uff0c \u22121\uff09",
    after='a = f("b", -1)',
)
def replace_non_ascii_punctuation(context: SyntaxErrorContext) -> Iterator[Patch]:
    """Yield one patch that replaces all non-ASCII punctuation and spaces with ASCII equivalents.

    Zero-width characters are deleted. Text inside strings and comments is unchanged. Nothing is
    yielded if the source has no such character.
    """
    # Delimiters are replaced first, so that the text that they enclose is masked and preserved.
    delimited_source = "".join(
        character.translate(_ASCII_DELIMITERS) if character == masked else character
        for character, masked in zip(context.source, context.masked_source, strict=True)
    )
    characters = zip(context.source, delimited_source, mask_source(delimited_source), strict=True)
    edits = [
        TextEdit(offset, offset + 1, _ASCII_EQUIVALENTS.get(masked, delimited))
        for offset, (character, delimited, masked) in enumerate(characters)
        if masked in _ASCII_EQUIVALENTS or character != delimited
    ]
    if edits:
        code_point = ord(context.source[edits[0].start])
        action = (
            f"Replace it with `{edits[0].text}`"
            if edits[0].text.strip()
            else "It is invisible, so retype the line"
        )
        message = (
            f"This line contains the non-ASCII character U+{code_point:04X}. {action}. "
            "Outside strings and comments, all punctuation and spaces must be ASCII."
        )
        yield build_error_patch(context.get_line_number(edits[0].start), message, edits)


@repair_operator(
    ON_SYNTAX_ERROR,
    title=NOTEBOOK_TITLE,
    before="%matplotlib inline\n%time a = f()",
    after="a = f()",
)
def remove_notebook_commands(context: SyntaxErrorContext) -> Iterator[Patch]:
    """Yield one patch that deletes all IPython magics and shell commands, if there are any.

    The statement after `%time` is kept, and `pass` is inserted where a block would become empty.
    """
    commands = {
        context.get_line_number(match.start()): match
        for match in _NOTEBOOK_COMMAND.finditer(context.masked_source)
        if not count_open_brackets(context.masked_source[: match.start()])
    }
    kept_lines = [line for line in context.code_lines if line not in commands or commands[line][1]]
    edits = []
    for line, match in commands.items():
        previous_line = max((other for other in context.code_lines if other < line), default=0)
        next_line = min((other for other in kept_lines if other >= line), default=0)
        starts_block = context.code_lines.get(previous_line, "").endswith(":")
        ends_block = len(context.get_indent(next_line)) <= len(context.get_indent(previous_line))
        text = f"{context.get_indent(line)}pass\n" if starts_block and ends_block else ""
        edits.append(TextEdit(*match.span(1 if match[1] else 0), text))
    if commands:
        name = context.code_lines[min(commands)].split()[0]
        message = f"`{name}` works only in a notebook. Remove the commands that start with % or !."
        yield build_error_patch(min(commands), message, edits)


@repair_operator(
    ON_SYNTAX_ERROR,
    title="invalid keyword or operator",
    before="if a: b = 1\nelse if c: b = 2",
    after="if a: b = 1\nelif c: b = 2",
)
def replace_foreign_token(context: SyntaxErrorContext) -> Iterator[Patch]:
    """Yield a patch for each of the `_FOREIGN_TOKENS` in the statement, such as `else if` or `&&`.

    The patch replaces the token with its Python equivalent.
    """
    for match in context.find_matches(r"\b(else ?if|elsif)\b|(?<= )(&&|\|\|)(?= )|=>|=<|<>"):
        token = _FOREIGN_TOKENS[match[0]]
        yield context.build_patch(
            f"`{match[0]}` is not valid in Python. Write `{token}`.", match.span(), token
        )


@repair_operator(
    ON_SYNTAX_ERROR,
    title="missing colon",
    before="for x in r  # comment\n    f(x)",
    after="for x in r:  # comment\n    f(x)",
)
def insert_colon(context: SyntaxErrorContext) -> Iterator[Patch]:
    """Yield a patch that ends a block header with its missing colon, replacing any semicolon."""
    header = re.match(_BLOCK_HEADER, context.statement)
    if header and not context.statement.endswith(":"):
        span = context.start + len(context.statement.removesuffix(";")), context.end
        yield context.build_patch(f"This `{header[1]}` line must end with a colon.", span, ":")


@repair_operator(
    ON_SYNTAX_ERROR,
    title="assignment used instead of comparison",
    before="x[y = c]",
    after="x[y == c]",
)
def replace_assignment_with_comparison(context: SyntaxErrorContext) -> Iterator[Patch]:
    """Yield a patch for each `=` in the statement that may be a comparison, making it `==`.

    The first `=` is skipped if it is outside brackets and the statement is not an `if`, `elif`,
    `while` or `return`.
    """
    is_condition = re.match(r"\s*(if|elif|while|return)\b", context.statement)
    for index, match in enumerate(context.find_matches(r"(?<![-+*/<>!=:])=(?![=<>])")):
        prefix = context.masked_source[context.start : match.start()]
        if is_condition or index > 0 or count_open_brackets(prefix) > 0:
            yield context.build_patch(
                "`=` assigns a value. A comparison needs `==`.", match.span(), "=="
            )


@repair_operator(
    ON_SYNTAX_ERROR, title=MULTIPLICATION_TITLE, before="d / (2v)", after="d / (2 * v)"
)
def insert_operand_separator(context: SyntaxErrorContext) -> Iterator[Patch]:
    """Yield two patches for each pair of adjacent operands: one inserts `*`, the other a comma.

    Only operands after an `=`, an opening bracket or `return` are considered.
    """
    for match in context.find_matches(_ADJACENT_OPERANDS):
        # Two words at the start of a statement, as in `print x`, are not a product.
        if re.search(r"[=(\[]|\breturn\b", context.masked_source[context.start : match.end()]):
            message = "Two values have no operator between them. A multiplication needs `*`."
            yield context.build_patch(message, match.span(1), " * ")
            message = "Two values have no comma between them."
            yield context.build_patch(message, match.span(1), ", ", "missing comma")


@repair_operator(
    ON_SYNTAX_ERROR,
    title="unclosed bracket",
    before="a = f(g(x) + 1\nb = 2",
    after="a = f(g(x) + 1)\nb = 2",
)
def close_bracket(context: SyntaxErrorContext) -> Iterator[Patch]:
    """Yield patches that each insert a missing closing bracket after one operand, right to left."""
    for opener, closer in _find_unclosed_pairs(context.statement):
        message = f"A `{opener}` in this statement has no matching `{closer}`."
        for match in reversed(context.find_matches(r'(?<=[\w)\]}"])(?![\w(\["]|\.\d)')):
            yield context.build_patch(message, match.span(), closer)


@repair_operator(ON_SYNTAX_ERROR, title="unmatched closing bracket", before="f(x))", after="f(x)")
def balance_closing_bracket(context: SyntaxErrorContext) -> Iterator[Patch]:
    """Yield patches for each type of bracket that the statement closes more often than it opens.

    The first patches each replace one closing bracket with a type that is left open, or delete it.
    The others each insert the opening bracket before one operand.
    """
    for opener, closer in _BRACKET_PAIRS:
        if context.statement.count(opener) < context.statement.count(closer):
            message = f"A `{closer}` in this statement has no matching `{opener}`."
            replacements = [other for _, other in _find_unclosed_pairs(context.statement)]
            closers = reversed(context.find_matches(re.escape(closer)))
            for match, text in itertools.product(closers, [*replacements, ""]):
                yield context.build_patch(message, match.span(), text)
            for match in context.find_matches(r"(?<![\w.])(?=[-\w(])"):
                yield context.build_patch(message, match.span(), opener)


@repair_operator(
    ON_SYNTAX_ERROR,
    title="wrong indentation",
    before="for x in r:\nf(x)\ng(r)",
    after="for x in r:\n    f(x)\ng(r)",
)
def fix_indentation(context: SyntaxErrorContext) -> Iterator[Patch]:
    """Yield patches that reindent the statement, the previous one, or the enclosing block's header.

    After a block header, the statement is indented into that block. Otherwise it is aligned with
    each block that is still open. Further patches move the following statements with it. The
    previous statement and the header are aligned with the statement. Patches with an even number of
    spaces come first, and then those that change fewer lines.
    """
    lines_above = [line for line in context.code_lines if line < context.first_line]
    previous_line, _ = context.find_statement_lines(max(lines_above, default=0))
    previous_indent = context.get_indent(previous_line) if lines_above else ""
    if lines_above and context.code_lines[lines_above[-1]].endswith(":"):
        next_line = min((n for n in context.code_lines if n > context.last_line), default=0)
        body_indents = [
            context.get_indent(next_line),
            previous_indent + ("\t" if "\t" in previous_indent else "    "),
        ]
        indents = [indent for indent in body_indents if len(indent) > len(previous_indent)]
    else:
        # The statement may belong to any block that is still open.
        open_indents = map(context.get_indent, reversed(lines_above))
        indents = list(
            dict.fromkeys(itertools.accumulate(open_indents, min, initial=previous_indent))
        )
    patches = [
        patch
        for indent in indents
        for patch in _generate_indent_patches(context, context.first_line, indent)
    ]
    # Python may notice a wrong indentation only at a later statement.
    current_indent = context.get_indent(context.first_line)
    header_line = max(
        (line for line in lines_above if context.get_indent(line) < current_indent), default=0
    )
    for line in (previous_line, context.find_statement_lines(header_line)[0]):
        patches += itertools.islice(_generate_indent_patches(context, line, current_indent), 1)
    # An even number of spaces is more likely, and so is a fault in few lines.
    yield from sorted(
        patches, key=lambda p: (str(p.changes[0].text).count(" ") % 2, len(p.changes))
    )


def _generate_indent_patches(
    context: SyntaxErrorContext, first_line: int, indent: str
) -> Iterator[Patch]:
    """Yield patches that reindent one, two or more consecutive statements to `indent`.

    The statements start at `first_line`, and end before a line that is indented less or after
    `MAX_REINDENTED_LINES` lines. Nothing is yielded if `first_line` already has `indent`.
    """
    old_indent = context.get_indent(first_line)
    message = f"This line is indented too {'little' if len(old_indent) < len(indent) else 'far'}."
    if len(set(old_indent + indent)) > 1:
        message = "The indentation of this line and the lines around it mixes tabs and spaces."
    edits = []
    for line in [line for line in context.code_lines if line >= first_line][:MAX_REINDENTED_LINES]:
        if old_indent == indent or not context.get_indent(line).startswith(old_indent):
            return
        start = context.line_offsets[line - 1]
        edits.append(TextEdit(start, start + len(old_indent), indent))
        if context.find_statement_lines(line)[1] == line:
            yield build_error_patch(first_line, message, edits)


def _find_unclosed_pairs(text: str) -> list[tuple[str, str]]:
    """Return the opening and closing bracket of each type that `text` leaves open."""
    return [pair for pair in _BRACKET_PAIRS if text.count(pair[0]) > text.count(pair[1])]
