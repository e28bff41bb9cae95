"""Tests for parsing cases as assessments, notebooks and Markdown pages print them."""

import pytest

from nbkit.cases.loader import parse_case
from nbkit.errors import InputError

X_TRAIN = [[-1.5, 2], [0, 2.5], [8, 9], [9, 7]]
Y_TRAIN = [0, 0, 1, 1]
X_TEST = [[0.5, 2], [8, 8]]
TRAINING_LINES = f"x_train = {X_TRAIN}\ny_train = {Y_TRAIN}"
ARGUMENT_LINES = f"{TRAINING_LINES}\nx_test = {X_TEST}"
CALL = "solution(x_train, y_train, x_test)"


def fill_template(template):
    return template.format(X_TRAIN, Y_TRAIN, X_TEST)


def assert_parsed(text, expected):
    case = parse_case(text, "case.txt")
    assert case.x_train == X_TRAIN
    assert case.y_train == Y_TRAIN
    assert case.x_test == X_TEST
    assert case.expected == expected


def assert_rejected(text, message_pattern):
    with pytest.raises(InputError, match=f"^case.txt: .*{message_pattern}.*Example of a case: "):
        parse_case(text, "case.txt")


@pytest.mark.parametrize("convert_case", [str, str.upper])
@pytest.mark.parametrize(
    "template",
    [
        f"For\nx_train = {{}},\ny_train = {{}}, and x_test = {{}},\nthe output is {CALL} = [1, 0].",
        "Input: x_train = {}, y_train = {}, x_test = {}\nOutput: [1, 0]",
        "Input:\nx_train:\n{}\ny_train:\n{}\nx_test:\n{}\nOutput:\n[1, 1]\n"
        "Expected Output:\n[1, 0]\nConsole Output:\nEmpty",
        "x_train: {}\ny_train: {}\nx_test: {}\nYour Output: [None]\nExpected Return Value: [1, 0]",
        "{{'x_train': {}, 'y_train': {}, 'x_test': {}, 'expected': [1, 0]}}",
        '```json\n{{"x_train": {}, "y_train": {}, "x_test": {}, "output": [1, 0]}}\n```',
        "X = np.array({})\ny = np.array({})  # labels\nX_test = np.array({})\ny_test = [1, 0]",
        "x_test = {2}; y_train = (0, 0, 1, 1,); x_train = {0}; expected_labels = [1, 0]",
        "- **x_train:** `{}`\n- **y_train:** `{}`\n- **x_test:** `{}`\nThe answer is [1, 0].",
        "x_train\xa0=\xa0{}\ny_train = {}\nx_test = {}\n<!-- Expected: [1, 0] -->",
        "## x_test\n{2}\n## y_train\n{1}\n## x_train\n{0}\n## Expected Output\n\n[1, 0]",
        "Example #1: x_train = {}, y_train = {}, x_test = {}, expected = [1, 0]",
        "{}\n{}\n{}\n[1, 0]\n",
        "assert solution({}, {}, {}) == [1, 0]",
        "solution(\n  # rows\n  np.array({}),\n  # labels\n  np.array({}),\n  {},\n) == [1, 0]",
        "Input: {}, {} and {}\nOutput: [1, 0]",
    ],
)
def test_parse_case_reads_supported_layout(template, convert_case):
    assert_parsed(convert_case(fill_template(template)), [1, 0])


@pytest.mark.parametrize(
    "annotation",
    ["list", "List[List[float]]", "np.ndarray", '"NDArray[np.float64]"', "list[tuple[float, ...]]"],
)
def test_parse_case_reads_type_annotations(annotation):
    text = (
        f"x_train: {annotation} = {X_TRAIN}\ny_train: list[int] | None = {Y_TRAIN}\n"
        f"x_test:{annotation}=np.array({X_TEST})\nexpected: list[int] = [1, 1]"
    )
    assert_parsed(text, [1, 1])


@pytest.mark.parametrize(
    "expression",
    [
        "np.array({}, dtype=np.float64)",
        "np.array(\n    {},\n    dtype=float,\n)",
        "np.asarray({}).astype('float32').tolist()",
        "pd.DataFrame({}, columns=['a', 'b']).values",
        "[[0.5, 2],  # it's [the first\n [8, 8]]",
        "[[0.5, 2],\n# the second row (\n[8, 8]]",
        "{} (two rows)",
    ],
)
def test_parse_case_reads_expression_that_preserves_values(expression):
    assert_parsed(f"{TRAINING_LINES}\nx_test = {expression.format(X_TEST)}", None)


@pytest.mark.parametrize(
    "expression",
    [
        "{}[:1]",
        "{} - 5",
        "{} * scale",
        "{} + [[1, 1]]",
        "{} if small else more",
        "{} \\\n    * 2",
        "[[0.5] * 2]",
        "[[1, 2], ..., [8, 8]]",
        "[[1,5 2,5]]",
        "-np.array({})",
        "np.array({}, dtype=float).T",
        "np.array({}, dtype=int)",
        "np.array({}, ndmin=3)",
        "np.array({}\n * 2)",
    ],
)
def test_parse_case_rejects_operation_on_list(expression):
    text = f"{TRAINING_LINES}\nx_test = {expression.format(X_TEST)}"
    assert_rejected(text, "(line 3: it must be written out in full|written out in full.*line 3)")


def test_parse_case_rejects_long_attribute_chain():
    assert_rejected(ARGUMENT_LINES + ".values" * 2000, "")


def test_parse_case_executes_nothing(tmp_path):
    path = tmp_path / "created"
    assert_rejected(f"x_train = [open({str(path)!r}, 'w')]", "cannot be read")
    assert not path.exists()


@pytest.mark.parametrize(
    ("text", "message_pattern"),
    [
        (TRAINING_LINES, "'x_test' is missing"),
        (f"{TRAINING_LINES}\n# x_test = {X_TEST}", "'x_test' is missing"),
        (f"{TRAINING_LINES}\n# x_test = {X_TEST}\nx_test = x_train", "line 4"),
        (f"{TRAINING_LINES}\nx_test = [[1, 2]", "line 3: a bracket is never closed"),
        ("x_train = " + "(" * 21 + "1" + ")" * 21, "nested over 20 levels"),
        (f"{ARGUMENT_LINES}\n{ARGUMENT_LINES}", "line 4: it appears twice"),
        (f"{ARGUMENT_LINES}\nExpected: [0, 1]\nExpected: [1, 1]", "line 5: it appears twice"),
        (f"{ARGUMENT_LINES}\n## A row of x_test, for example\n[1, 1]", "line 5 would not be used"),
        (f"{ARGUMENT_LINES}\nGround truth: [1, 1]", "line 4 would not be used"),
        (fill_template("assert solution({}, {}, {}) == [0, 1]\n") * 2, "line 2"),
        (f"{TRAINING_LINES}\nrows = x_test = {X_TEST}\nrows.pop()", "line 3: .* only one name"),
    ],
    ids=lambda value: value[-25:],
)
def test_parse_case_rejects_missing_or_extra_list(text, message_pattern):
    assert_rejected(text, message_pattern)


@pytest.mark.parametrize(
    "code",
    [
        "print(solution(x_train, y_train, x_train))",
        "solution(x_test, y_train, x_train) == [0, 1]",
        "solution(x_train, y_train, x_test[:1])",
        "solution(\n    rows, labels, others\n)",
        "%timeit solution(x_train, y_train, x_train)",
        'print(f"{solution(x_train, y_train, x_train)}")',
        f"assert {CALL}[0] == 1",
        "x_test = x_train",
        "x_test: list = x_train",
        "x_train = x_train[::-1]",
        "y_train[0] = 1",
        "x_train, x_test = x_test, x_train",
        "del x_test[0]",
        "print(x_train)",
        "x_test.clear()",
        "random.shuffle(y_train,\n    seed)",
        ">>> shuffle(y_train)",
        "try: shuffle(y_train)",
        "shuffle(y_train); // JavaScript",
        "pass; shuffle(y_train)",
        "for row in x_test:\n    row[0] *= 2",
        "alias = x_test",
        "model.fit(x_train, y_train).predict(x_train)",
        'case["x_test"] = case["x_train"]',
        "and then set x_test = x_train",
    ],
)
def test_parse_case_rejects_other_use_of_argument(code):
    assert_rejected(f"{ARGUMENT_LINES}\n{code}\n", "line 4")


@pytest.mark.parametrize("code", ["shuffle(y)", "solution(X, y, X)"])
def test_parse_case_rejects_other_use_of_short_name(code):
    text = fill_template("X = {}\ny = {}\nX_test = {}\nsolution(X, y, X_test)\n")
    assert_parsed(text, None)
    assert_rejected(text + code, "line 5")


@pytest.mark.parametrize(
    "extra_text",
    [
        f"print({CALL})",
        f"result = {CALL}\nresult",
        f'output = list({CALL})\nprint("Output:", output)',
        f'print("Predictions for x_test:", {CALL})',
        f'if __name__ == "__main__":\n    print({CALL})',
        "solution(\n    x_train=x_train,\n    y_train=y_train,\n    x_test=x_test,\n)",
        f"def {CALL}:\n    ...",
        "def solution(x_train: list, y_train: list, x_test: list) -> list[int]:\n    pass",
        "Each row of x_train has a label in y_train.\n- `x_test`: rows\n1 ≤ x_test.length ≤ 9",
        "Expected time complexity: O(n)\nexpected = None\nOutput:",
        "Input/Output\n[execution time limit] 4 seconds\nMemory: 256\n1 <= x_train.length <= 9",
        "# x_test = [[9, 9]]",
        "#x_test = x_train",
        '"""\nx_test = [[9, 9]]\n"""',
        "// x_test = [[9, 9]]",
    ],
)
def test_parse_case_ignores_plain_calls_prose_and_comments(extra_text):
    assert_parsed(f"{ARGUMENT_LINES}\n{extra_text}\n", None)


@pytest.mark.parametrize(
    "comment",
    [
        "# Expected: [1, 0]",
        "#expected [1, 0]",
        "## Expected Output: [1, 0]",
        "## **Expected Output (labels):** `[1, 0]`",
        "### Expected Output ###\n[1, 0]",
        "## Expected Output\n\n```python\n[1, 0]\n```",
        "# Expected Output:\n# array([1, 0])",
        "# Your Output: [0, 0]\n# Output: [0, 0]\n\n# Expected Output: [1, 0]",
        "  # it's x_train[0] = [1, 2]\n# expected = [1, 0]",
        "# Should return [1, 0]",
        f"# assert {CALL} == [1, 0]",
        f"print({CALL})  # [1, 0]",
        f"print({CALL})\n# => [1, 0]",
        "// The expected output is [1, 0].",
        '"""\nExpected: [1, 0]\n"""',
    ],
)
def test_parse_case_reads_answer_in_comment(comment):
    assert_parsed(f"{ARGUMENT_LINES}\n{comment}\n", [1, 0])


@pytest.mark.parametrize("label", ["Expected", "Output"])
def test_parse_case_prefers_answer_outside_comments(label):
    assert_parsed(f"{ARGUMENT_LINES}\n# Expected: [1, 1]\n{label}: [0, 1]", [0, 1])


@pytest.mark.parametrize(
    "comment",
    [
        "# x_test = [[9, 9]]\n# expected = [1]",
        "# Expected: [1, 0]\n\n# Expected: [0, 0]",
        "# Expected: [1, ...]",
        "# Expected: 1",
        "# [1, 0]",
    ],
)
def test_parse_case_ignores_unusable_answer_in_comment(comment):
    assert_parsed(f"{ARGUMENT_LINES}\n{comment}\n", None)


def test_parse_case_keeps_hash_inside_label():
    labels = ["C#", "C#", "# 1", "# 1"]
    text = f"x_train = {X_TRAIN}, y_train = {labels}, x_test = {X_TEST}"
    assert parse_case(text, "case.txt").y_train == labels


@pytest.mark.parametrize(
    "template",
    [
        "test = {}\nlabels = {}\ntrain = {}",
        "test: {}\nlabels: {}\ntrain: {}",
        "Test rows\n{}\nLabels\n{}\nTraining rows\n{}",
        "# test\n{}\n# labels\n{}\n# train\n{}",
        '{{"test": {}, "labels": {}, "train": {}}}',
        "test, labels, train = {}, {}, {}",
        "solution(c=np.array({}), b=np.array({}), a=np.array({}))",
        "solution({}, {}, -np.array({}))",
        "solution(2 * {}, {}, {})",
    ],
)
def test_parse_case_rejects_unknown_name_or_operator_before_list(template):
    assert_rejected(fill_template(template), "under another name or in an expression")


@pytest.mark.parametrize(
    "answer",
    [
        "Expected Output: -1",
        "Expected Output:\n-1",
        "**Expected Output:** `-1`",
        "Expected Output: class 1",
        "Expected Output\nfig",
        "Output: [1]\nExpected Output: -1",
        "Expected -1",
        "The expected output is -1.",
        "The answer should be fig.",
        'expected = "fig"',
        "expected: int = -1",
        "Answer: True",
        "y_test = -1",
        "{'expected output': -1}",
        f"assert {CALL} == -1",
        f"{CALL} returns -1",
        "assert labels[0] == -1",
        f"self.assertEqual({CALL}, -1)",
        "Ground truth: fig",
        "target = 'yam'",
        "-1",
        "fig, yam",
    ],
)
def test_parse_case_rejects_scalar_answer(answer):
    text = f"x_train = {X_TRAIN}\ny_train = ['fig', 'fig', 'yam', 'yam']\nx_test = [[8, 8]]\n"
    assert_rejected(text + answer, "answer at line [45] must be a list")


# A quadratic search would take hours on each of the inputs below.
@pytest.mark.slow
@pytest.mark.parametrize("filler", ["\n", " ", "1 ", "“", "#", "a ", "(", "output = solution() "])
def test_parse_case_scans_long_trailing_text_in_linear_time(filler):
    assert_rejected(f"{ARGUMENT_LINES}\n!{filler * 50_000}solution()\nExpected: -1", "be a list")


@pytest.mark.slow
@pytest.mark.parametrize("filler", ["\n", " ", " \n", "1", "[", "[1"])
def test_parse_case_rejects_long_unclosed_list_in_linear_time(filler):
    assert_rejected(f"x_train{filler * 100_000}y_train = [{filler * 100_000}!", "")


@pytest.mark.slow
def test_parse_case_scans_many_lists_in_linear_time():
    assert_rejected(f"{ARGUMENT_LINES}\n{'[1] if ' * 50_000}", "would not be used")
