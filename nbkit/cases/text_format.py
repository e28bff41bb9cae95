"""Parse a test case as an assessment, a notebook or a Markdown page prints it.

The stages are: remove the comments, match each list with its label, evaluate the lists, and
validate the text that remains. Every stage preserves line numbers.
"""

import contextlib
import re
from typing import Any

from nbkit.cases.json_format import ANSWER_NAMES, ARGUMENT_NAMES, normalize_field_name
from nbkit.cases.literal_parser import BRACKETS, STRING, build_bracket_pattern, parse_list_literal
from nbkit.cases.python_format import LIST_PLACEHOLDER, evaluate_expression
from nbkit.cases.unparsed_text import (
    ANSWER_LABEL,
    ANSWER_VERB,
    CONSUMED_SENTINEL,
    REGEX_FLAGS,
    get_line_number,
    mask_text,
    validate_argument_uses,
    validate_no_scalar_answer,
)

MAX_DEPTH = 20

# After a comma or an opening bracket, such a line is a comment between two items.
_HEADING_ABOVE_LIST = r"^ (?<![,\[(]\n) \#++ [^\[\n]*+ \n [\s`*]*+ (?= \[ | (?:np\.)?array\( )"
# A match is a comment only if it has a group. The first lookahead saves time on a large table.
_COMMENT = re.compile(
    rf"""(?= [\#"'\u201c\u2018] | ^ ) (?:
          \"{{3}} ([\s\S]*?) \"{{3}} | '{{3}} ([\s\S]*?) '{{3}}
        | {STRING} | {_HEADING_ABOVE_LIST} | (?<=[a-z]\ ) \#\d  # as in "Example #1"
        | ( (?: \# | ^[\ \t]*+// ) .* (?: \n (?!{_HEADING_ABOVE_LIST}) [\ \t]*+ (?:\#|//) .* )*+ )
    )""",
    REGEX_FLAGS,
)
_TYPE_ANNOTATION = r"""\ *+:\ *+ ["']? [a-z_][\w.]*+ (?:\[[^=\n]{0,80}\])? (?:\ ?\|\ ?[\w.]+)?
    ["']? \ *="""
_LABEL = rf"""
    (?: (?<![a-z_/]) (?P<name>
            [xy][_\ ]?train | x[_\ ]?test | (?<!\w)[xy] | (?P<answer>{ANSWER_LABEL}) )
      | (?<!def\ ) (?P<call> solution\([\w\s,=.]{{0,99}}\) ) )
    (?(answer) (?: \ \([a-z\ ]{{1,30}}\) )? ) ["'`*]{{0,3}}
    (?: {_TYPE_ANNOTATION} | \s*+ (?: :\*{{0,2}} | ==? | should\ be ) | [^\S\n]*+ \#*+ \n
      | (?(answer) \ (?:{ANSWER_VERB} :?)? | (?(call) \ {ANSWER_VERB} | (?!) ) ) )
    \s*+ (?: ["`*]{{1,3}} \s? )?"""
# Distinguishes a list from the "[input]" of a problem statement.
_ITEM_START = r"""\s*+ (?: [-+\u2212]?\.?\d | [\[("'\u201c\u2018]
    | np\. | array\( | true | false )"""
# `suffix` includes the start of any operation on the list, so that the whitelist rejects it.
_FIELD = re.compile(
    rf"""(?P<label>{_LABEL})?
    (?P<constructor> (?:(?:np|numpy|pd)\.)? (?:array|asarray|DataFrame|Series) \(\s*+ )?
    (?= (?(label) (?: \[ | \( {_ITEM_START} ) | (?<![\w\])]) \[ (?: {_ITEM_START} | \] ) ) )
    (?P<list>{build_bracket_pattern(MAX_DEPTH)} | . )
    (?P<suffix>
        (?(constructor) (?: {BRACKETS} | [^][()] )*+ \)? )
        (?: \s*+ \.[a-z_]\w*+ | {BRACKETS} )*+
        (?: [\ \t]*+ (?: \\(?=\n) | != | if\b(?=.{{0,200}}\belse\b)
            # A label after an operator starts the next item of a bulleted list.
            | [-+\u2212*/@%^]{{1,2}} [\ \t]*+ (?! [xy][_\ ]?t\w+ \W{{0,3}} [=:] ) (?=\.?[\w\[(]|-\w)
        ) )? )""",
    REGEX_FLAGS,
)


def parse_text_case(text: str) -> dict[str, Any]:
    """Return the lists in `text`, keyed by their names in `ARGUMENT_NAMES` and `ANSWER_NAMES`.

    An answer in a comment is returned only if the rest of `text` has no answer.

    Raises:
        ValueError: A list is malformed, repeated or unused, or code in `text` could change it.
    """
    text = re.sub(r"(?m)^[ \t>]*+(?:`{3,}|~{3,})[\w ]*$", "", text.replace("\xa0", " "))
    code = _COMMENT.sub(lambda match: mask_text(match[0]) if match.lastindex else match[0], text)
    matches = list(_FIELD.finditer(code))
    names = [_get_field_name(match) for match in matches]
    source_names = {n: match["name"] for n, match in zip(names, matches) if n in ARGUMENT_NAMES}
    if not source_names:
        names = _assign_positional_names(names, matches)
    fields = _parse_fields(names, matches)

    unparsed_text = _FIELD.sub(_mask_field, code)
    validate_argument_uses(unparsed_text, source_names)
    # The caller reports a missing argument, which is clearer than the errors below.
    if not fields.keys() >= set(ARGUMENT_NAMES):
        return fields
    for name, match in zip(names, matches):
        if not name and match["list"] != "[]":
            raise ValueError(
                f"the list at line {get_line_number(code, match.start('list'))} would not be "
                "used; give one test at a time, and name its answer 'expected'"
            )
    validate_no_scalar_answer(unparsed_text, fields)
    return fields if fields.keys() & ANSWER_NAMES else fields | _find_commented_answers(text)


def _get_field_name(match: re.Match[str]) -> str:
    """Return the field that `match` is labeled as, `actual` for the learner's output, or ""."""
    name = normalize_field_name(match["name"] or ("expected" if match["call"] else ""))
    if name.startswith(("console", "error", "your", "actual")):
        return "actual"
    return name if name in ARGUMENT_NAMES + ANSWER_NAMES else ""


def _assign_positional_names(names: list[str], matches: list[re.Match[str]]) -> list[str]:
    """Return `names`, with the three arguments and the answer in place of the first empty ones.

    Raises:
        ValueError: An argument has an unknown label, so that the order could be a different one.
    """
    names, previous_end = names.copy(), 0
    indices = [index for index, name in enumerate(names) if not name]
    for index, name in zip(indices, ARGUMENT_NAMES if any(names) else (*ARGUMENT_NAMES, "output")):
        match = matches[index]
        prefix = match.string[previous_end : match.start("list")].removesuffix(
            match["constructor"] or ""
        )
        has_word = name in ("y_train", "x_test") and re.search(r"(?i)\b(?!and\b)\w", prefix)
        has_operator = re.search(r"(?:(?<!=)= *|[\d)] ?[-+*/@] ?|(?<!\n)-)\Z", prefix[-9:])
        if has_word or (has_operator and name != "output"):
            raise _build_error(
                name,
                match,
                "the list is under another name or in an expression; "
                "name the lists x_train, y_train and x_test",
            )
        names[index], previous_end = name, match.end()
    return names


def _parse_fields(names: list[str], matches: list[re.Match[str]]) -> dict[str, Any]:
    """Return the value of each of `matches` whose entry in `names` is an argument or an answer."""
    fields: dict[str, Any] = {}
    for name, match in zip(names, matches):
        if name not in ARGUMENT_NAMES + ANSWER_NAMES:
            continue
        try:
            value = _evaluate_field(match, is_argument=name in ARGUMENT_NAMES)
        except ValueError as error:
            raise _build_error(name, match, error) from error
        if name in fields and (name in ARGUMENT_NAMES or value != fields[name]):
            raise _build_error(name, match, "it appears twice; give one test at a time")
        fields[name] = value
    return fields


def _evaluate_field(match: re.Match[str], is_argument: bool) -> Any:
    """Return the value of the list literal in `match`, with its constructor and suffix applied."""
    if len(match["list"]) == 1:
        raise ValueError(f"a bracket is never closed, or is nested over {MAX_DEPTH} levels deep")
    # After "rows = x_test = [[4]]", a change to `rows` would change `x_test`.
    if is_argument and match.string.endswith(("=", "= "), 0, match.start()):
        raise ValueError("its list must have only one name")
    source = f"{match['constructor'] or ''}{LIST_PLACEHOLDER}{match['suffix']}"
    return evaluate_expression(source, parse_list_literal(match["list"]))


def _mask_field(match: re.Match[str]) -> str:
    """Return `CONSUMED_SENTINEL` in place of `match`, but keep a call for later validation."""
    call = match["call"] or ""
    return call + mask_text(match[0].removeprefix(call), f" {CONSUMED_SENTINEL} ")


def _build_error(name: str, match: re.Match[str], reason: object) -> ValueError:
    """Return the error that says why the field `name` in `match` cannot be read."""
    line_number = get_line_number(match.string, match.start("list"))
    return ValueError(f"{name} cannot be read at line {line_number}: {reason}")


def _find_commented_answers(text: str) -> dict[str, Any]:
    """Return the answers in the comments and Markdown headings of `text`, keyed by name.

    An answer follows a label or a verb, as in `# prints [1]`, or starts a comment after a call of
    `solution`. Return an empty dict if the answers are malformed or contradict each other.
    """
    call = re.search(r"(?<!def )\bsolution\(", text)
    matches = []
    for comment in _COMMENT.finditer(text):
        if not comment.lastindex or "[" not in comment[0]:
            continue
        content = re.sub(r"(?m)^[ \t]*+(?:#+|//)", "", comment[comment.lastindex])
        quantifier = "?" if call and call.start() < comment.start() else ""
        verb = rf"(?: {ANSWER_VERB} | (?:should\ )? (?:print|expect)s? ){quantifier}"
        content = re.sub(rf"\A\s*+ {verb} :? \s*+ (?=\[)", "output: ", content, flags=REGEX_FLAGS)
        comment_matches = list(_FIELD.finditer(content))
        # An answer next to an argument belongs to a test that is commented out.
        if set(map(_get_field_name, comment_matches)).isdisjoint(ARGUMENT_NAMES):
            matches += comment_matches
    # A comment is free text, so a malformed list in it is not an error.
    with contextlib.suppress(ValueError):
        return _parse_fields([_get_field_name(match) for match in matches], matches)
    return {}
