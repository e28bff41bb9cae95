"""Validate that the text outside the parsed lists cannot affect the test case."""

import re
from typing import Any

from nbkit.cases.json_format import ANSWER_NAMES, ARGUMENT_NAMES, normalize_field_name
from nbkit.cases.literal_parser import BRACKETS, STRING
from nbkit.cases.python_format import find_used_names

# An identifier, so that a line of Python is still valid after a list is replaced.
CONSUMED_SENTINEL = "_nbkit_parsed"
REGEX_FLAGS = re.IGNORECASE | re.MULTILINE | re.VERBOSE

ANSWER_LABEL = r"""(?: y[_\ ]?test | y_(?:true|pred)
    | expected [a-z]{0,12} (?: [_\ ] (?!(?:is|are|should|must|will)\b) [a-z]{1,12} ){0,3}
    | (?:(?:console|error|your|actual)[_\ ])? (?:output|answer|result) )"""
ANSWER_VERB = r"(?: is | are | (?:should|must|will)\ (?:be|return) | returns | gives | [-=]> | → )"

# Code in a line that is not valid Python: "x_test = ...", "y_train[0] += 1", "x_train.sort()",
# or a final call such as "shuffle(y_train);".
_MUTATED_NAME = re.compile(
    rf"""{STRING} | (?: (?<=\w\() (?= [^()]{{0,80}} \)*+ \s*+ (?:;|\Z) ) (\w++) )
        | \b(\w++) (?: (?:\[[^\]\n]{{0,40}}\])*+ \ ?[-+*/]?=(?!=) | \.\w+\( )""",
    re.VERBOSE,
)


def validate_argument_uses(text: str, source_names: dict[str, str]) -> None:
    """Raise ValueError if code in `text` uses an argument, except to pass it to `solution`.

    Args:
        text: The pasted text without comments, with `CONSUMED_SENTINEL` for each list.
        source_names: The name in the pasted text of each argument that has a label.
    """
    plain_arguments = r"\s*+,\s*+".join(
        rf"(?:{name}\ ?=\ ?)? (?:{name}|{source_names.get(name, name)}|{CONSUMED_SENTINEL})"
        for name in ARGUMENT_NAMES
    )
    text = re.sub(
        rf"\bsolution\ ?\( \s*+ {plain_arguments} [\s,]*+ \) (?!\[)",
        lambda call: mask_text(call[0], "solution(") + ")",
        text,
        flags=REGEX_FLAGS,
    )
    if call := re.search(r"(?<!def )\bsolution\(\s*+[-\w*]", text):
        raise ValueError(
            f"the call at line {get_line_number(text, call.start())} must be "
            "solution(x_train, y_train, x_test)"
        )
    # A problem statement's constraint, as in "1 <= x_train.length <= 9", is also valid Python.
    text = re.sub(r"\b\w++(?:\[\w\])*+\.length\b", "length", text)
    names = "|".join(["(?i:x_?train|y_?train|x_?test)", *source_names.values()])
    argument = re.compile(rf"\b(?:{names})\b")
    for logical_line in re.finditer(rf"(?: {STRING} | {BRACKETS} | . )++", text, re.VERBOSE):
        reference = argument.search(text, *logical_line.span())
        if reference and any(map(argument.fullmatch, _find_names_in_code(logical_line[0]))):
            raise ValueError(
                f"{reference[0]} must be written out in full, once, and not used in other code "
                f"(line {get_line_number(text, reference.start())})"
            )


def validate_no_scalar_answer(text: str, fields: dict[str, Any]) -> None:
    """Raise ValueError if `text` has an answer that is not a list, as in `Expected: -1`.

    `text` is as in `validate_argument_uses`, and `fields` has the lists that were parsed from it.
    """
    # A string with several words is a message, as in print("Output:", output), unless it is a key.
    text = re.sub(
        rf"{STRING} :?",
        lambda match: match[0] if re.fullmatch(r".\w+.|.*:", match[0]) else '""',
        text,
        flags=re.VERBOSE,
    )
    labels = "|".join({re.escape(str(label)) for label in fields["y_train"]})
    label = rf"""["']? (?=\S) (?:{labels}) (?<=\w) ["']?"""
    scalar = rf"[-+\u2212]?\.?\d[\d.]* | {STRING} | true | false | {label}"

    after_label = rf"""(?<!\w) (?<!def\ )
        (?: (?P<name>{ANSWER_LABEL}) | solution\([\w\s,=]*+\) ) ["'`*]{{0,3}}
        [^\S\n]*
        (?: (?: :\** | ==? ) \s*+ (?! none\b | null\b | _nbkit | .{{0,80}}solution\( ) [^=*]
          | (?: {ANSWER_VERB} :? | \n )? \s{{0,9}} `? (?:{scalar}) (?!\w) )"""
    answers = [
        match
        for match in re.finditer(after_label, text, REGEX_FLAGS)
        if normalize_field_name((match["name"] or "expected").removesuffix(" to be"))
        in set(ANSWER_NAMES) - fields.keys()
    ]
    # Without a known label, the answer ends a line after the lists, as in "Ground truth: 1".
    at_line_end = rf"""
        (?: (?: ^ | == | [-=]> | → | solution\([\w\s,=]*+\), ) \ {{0,9}} (?:{scalar})
          | [:=] \ {{0,9}} {label} )
        (?: , .{{0,200}} | [-\d.)\ \t]{{0,200}} ) $"""
    if "output" not in fields:
        answers += re.compile(at_line_end, REGEX_FLAGS).finditer(
            text, text.rfind(CONSUMED_SENTINEL)
        )
    if answers and "expected" not in fields:
        raise ValueError(
            f"the answer at line {get_line_number(text, answers[0].start())} must be a list, "
            "with one label for each test row"
        )


def get_line_number(text: str, offset: int) -> int:
    """Return the 1-based number of the line of `text` that contains `offset`."""
    return text.count("\n", 0, offset) + 1


def mask_text(text: str, replacement: str = "") -> str:
    """Return `replacement` followed by the newlines of `text`, which preserves line numbers."""
    return replacement + "\n" * text.count("\n")


def _find_names_in_code(line: str) -> set[str]:
    """Return the names that code in `line` uses. Names in a sentence are not included."""
    return find_used_names(line) or set(map("".join, _MUTATED_NAME.findall(line)))
