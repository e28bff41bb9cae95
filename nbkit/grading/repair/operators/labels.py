"""Operators for class labels that are confused with class indices, and for the class order."""

import ast
import itertools
import re
from collections.abc import Iterator

from nbkit.grading.mistakes import CLASS_ORDER, INDEX_FOR_LABEL, LABEL_AS_INDEX
from nbkit.grading.repair.operators.context import (
    INT_VECTOR,
    OperatorContext,
    find_name_nodes,
    find_variable_nodes,
    is_stored_value,
    is_value_load,
    prepend_lines,
)
from nbkit.grading.repair.operators.costs import (
    LIKELY,
    MINOR_STEP,
    POSSIBLE,
    TIE_BREAK,
    TIER_STEP,
    UNLIKELY,
    VERY_LIKELY,
    VERY_RARE,
)
from nbkit.grading.repair.operators.registry import on_wrong_value, repair_operator
from nbkit.grading.repair.patches import Patch, build_patch
from nbkit.grading.report import Step
from nbkit.grading.source.edits import NodeReplacement, TextEdit, replace_node_text
from nbkit.grading.source.parsed_module import (
    get_called_name,
    get_identifier,
    get_literal_number,
    is_method,
)
from nbkit.grading.source.queries import collect_identifiers
from nbkit.reference.source import STEP_METHOD_NAMES

LABEL_MISTAKES = (LABEL_AS_INDEX, INDEX_FOR_LABEL, CLASS_ORDER)
# The first argument of these functions is a length or a shape.
SIZED_FUNCTIONS = ("range", "zeros", "ones", "empty", "full")

# The source of an expression, and the edits that define the variables it needs.
type Snippet = tuple[str, list[TextEdit]]


@repair_operator(
    on_wrong_value(ast.Call, ast.Name, ast.BinOp, where=is_value_load),
    title="class index used instead of label",
    before="classes = sorted(y)\ndef f(s): return argmax(s)",
    after="classes = sorted(y)\ndef f(s): return classes[argmax(s)]",
    repairs=LABEL_MISTAKES,
)
def map_index_to_label(node: ast.expr, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that replace the class index `node` with `classes[node]`.

    `node` must be an integer value that is a call such as `argmax`, or is stored, returned, or
    passed to `int` or `list`. An offset such as `+ 1` is dropped. Each result of `find_class_lists`
    is tried. If `node` is a vector, a further patch looks up each element in a comprehension.
    """
    name, index = get_called_name(node), _strip_label_offset(node)
    is_argmax = name in ("argmax", "argmin", "index", "max")
    is_result = is_stored_value(node, context) or get_called_name(context.parents[node]) in (
        "int",
        "list",
    )
    can_be_index = name not in ("range", "arange") and context.can_have_element_type(node, "int")
    if can_be_index and (is_argmax or is_result):
        base_cost = LIKELY + MINOR_STEP if is_argmax or index is not node else POSSIBLE - MINOR_STEP
        for rank, (classes, edits) in enumerate(find_class_lists(node, context)):
            cost = base_cost + rank * MINOR_STEP
            yield build_patch(cost, NodeReplacement(node, t"{classes}[{index}]"), *edits)
            if context.get_value_type(node) == INT_VECTOR:
                lookup = NodeReplacement(node, t"[{classes}[i] for i in {index}]")
                yield build_patch(cost + TIER_STEP, lookup, *edits)


@repair_operator(
    on_wrong_value(ast.Call, ast.List, ast.Tuple),
    title="labels assumed to be consecutive integers",
    before="def f(y): c = range(len(set(y)))",
    after="def f(y): c = sorted(set(y))",
    repairs=LABEL_MISTAKES,
)
def replace_label_range(node: ast.expr, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that replace a `range`, `[0, 1]` or `[0, 1, 2]` with the actual classes.

    An arithmetic operation or a `list` call around `node` is replaced with it. The replacement is
    each result of `find_class_lists`, and an inline expression for the sorted distinct labels. A
    call of `bincount` is instead replaced with the counts from `unique`.
    """
    name, parent = get_called_name(node), context.parents[node]
    literals = [get_literal_number(item) for item in getattr(node, "elts", [])]
    if isinstance(node, ast.Call) and name == "bincount" and node.args:
        unique = context.get_text(node.func).replace("bincount", "unique")
        yield build_patch(
            LIKELY, NodeReplacement(node, t"{unique}({node.args[0]}, return_counts=True)[1]")
        )
    elif name in ("range", "arange") or literals in ([0, 1], [0, 1, 2]):
        if isinstance(parent, ast.BinOp) or (
            isinstance(parent, ast.Call) and get_called_name(parent) == "list"
        ):
            node = parent
        # An existing list is better than an inline expression, which is better than a new variable.
        for classes, edits in find_class_lists(node, context):
            cost = UNLIKELY - MINOR_STEP if edits else POSSIBLE + TIE_BREAK
            yield build_patch(cost, NodeReplacement(node, classes), *edits)
        for labels in context.find_label_variables(node):
            yield build_patch(
                POSSIBLE + MINOR_STEP,
                NodeReplacement(node, _format_sorted_classes(labels, node, context)),
            )


@repair_operator(
    on_wrong_value(ast.IfExp),
    title="only two fixed labels are considered",
    before="def f(y):\n    return 1 if score(1) > score(0) else 0",
    after="def f(y):\n    classes = sorted(set(y))\n"
    "    return max(classes, key=lambda label: score(label))",
    repairs=LABEL_MISTAKES,
)
def generalize_two_class_choice(node: ast.IfExp, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that replace a choice between two literal labels with `max` over all classes.

    The left side of the condition must contain one of the labels as an argument or an index; it
    becomes the `key` function. Loops over the two labels or over `range(2)` in the same function
    are changed to iterate over all classes, because neither change passes without the other.
    """
    labels = {ast.unparse(node.body), ast.unparse(node.orelse)}
    if not isinstance(node.test, ast.Compare) or not labels <= {"-1", "0", "1", "2"}:
        return
    name = "class_label" if "label" in collect_identifiers(node.test) else "label"
    key, count = re.subn(
        rf"(?<![\w.])({'|'.join(labels)})(?=[,)\]])", name, ast.unparse(node.test.left)
    )
    label_lists = [
        loop.iter
        for loop in ast.walk(context.find_function(node) or node)
        if isinstance(loop, (ast.For, ast.comprehension))
        if set(map(ast.unparse, getattr(loop.iter, "elts", []))) == labels
        or ast.unparse(loop.iter) == "range(2)"
    ]
    for classes, edits in find_class_lists(node, context) if count else []:
        yield build_patch(
            LIKELY,
            NodeReplacement(node, f"max({classes}, key=lambda {name}: {key})"),
            *edits,
            *(NodeReplacement(label_list, classes) for label_list in label_lists),
            lines=[node.lineno],
        )


@repair_operator(
    on_wrong_value(ast.FunctionDef),
    title="hard-coded number of classes",
    before="def fit(y):\n    p = np.zeros(2)\n    for c in range(2): f(c)",
    after="def fit(y):\n    n_classes = len(set(y))\n    p = np.zeros(n_classes)\n"
    "    for c in range(n_classes): f(c)",
    repairs=LABEL_MISTAKES,
)
def replace_class_count(node: ast.FunctionDef, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that replace a hard-coded number of classes in the function `node`.

    There is one patch for each number above 1 that occurs at least twice as a size in calls of
    `SIZED_FUNCTIONS`. The patch assigns `len(set(labels))` to a new variable and uses it for each
    occurrence. Nothing is yielded if no parameter of `node` holds the labels.
    """
    labels = context.find_label_parameter(node)
    sizes = [
        size
        for call in ast.walk(node)
        if isinstance(call, ast.Call) and call.args and get_called_name(call) in SIZED_FUNCTIONS
        for size in getattr(call.args[0], "elts", call.args[:1])
        if (get_literal_number(size) or 0) > 1
    ]
    for value in dict.fromkeys(map(get_literal_number, sizes)):
        literals = [size for size in sizes if get_literal_number(size) == value]
        if labels and len(literals) > 1:
            name = context.choose_unused_name("n_classes", "class_count")
            yield build_patch(
                LIKELY,
                prepend_lines(context, node, [f"{name} = len(set({labels}))"]),
                *(NodeReplacement(literal, name) for literal in literals),
                lines=sorted({literal.lineno for literal in literals}),
            )


@repair_operator(
    on_wrong_value(ast.For),
    title="labels used as array indices",
    before="for c in classes:\n    mean[c] = f(y == c)",
    after="for i, c in enumerate(classes):\n    mean[i] = f(y == c)",
    repairs=LABEL_MISTAKES,
)
def add_class_index(node: ast.For, context: OperatorContext) -> Iterator[Patch]:
    """Yield a patch that adds `enumerate` to a loop over labels and indexes with the counter.

    The counter replaces the loop variable in subscripts, tuples and call arguments, except the
    arguments of `count`, `append` and `int`. Nothing is yielded if there is no such use, or if the
    loop iterates over a `range`, a `zip` or values that are not integers.
    """
    label = get_identifier(node.target)
    index_uses = [
        use
        for use in find_variable_nodes(node, label)
        if isinstance(context.parents[use], (ast.Subscript, ast.Tuple, ast.Call))
        and get_called_name(context.parents[use]) not in ("count", "append", "int")
    ]
    is_counter_loop = get_called_name(node.iter) in ("range", "zip")
    if index_uses and not is_counter_loop and context.can_have_element_type(node.iter, "int"):
        index = next(
            (name for name in ("i", "k") if name not in context.list_visible_names(node)),
            "class_index",
        )
        yield build_patch(
            POSSIBLE + TIE_BREAK,
            replace_node_text(context, node.target, f"{index}, {label}"),
            NodeReplacement(node.iter, t"enumerate({node.iter})"),
            *(NodeReplacement(use, index) for use in index_uses),
        )


@repair_operator(
    on_wrong_value(ast.For, where=lambda loop, _: get_called_name(loop.iter) == "enumerate"),
    title="label and index confused",
    before="for i, c in enumerate(classes): f(c)",
    after="for i, c in enumerate(classes): f(i)",
    repairs=LABEL_MISTAKES,
    for_edge_cases=True,
)
def swap_label_and_index(node: ast.For, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that each replace one read of an `enumerate` loop's variable with the other."""
    for new, old in itertools.permutations(getattr(node.target, "elts", []), 2):
        for use in find_variable_nodes(node, get_identifier(old)):
            if is_value_load(use, context):
                yield build_patch(
                    LIKELY + TIE_BREAK, NodeReplacement(use, t"{new}"), lines=[use.lineno]
                )


@repair_operator(
    on_wrong_value(ast.Compare),
    title="class index compared with labels",
    before="def f(y):\n    for c in range(k): g(y == c)",
    after="def f(y):\n    classes = sorted(set(y))\n    for c in range(k): g(y == classes[c])",
    repairs=LABEL_MISTAKES,
)
def compare_with_label(node: ast.Compare, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that replace `y == i` or `y == i + 1` with `y == classes[i]`.

    `i` must be a loop variable. Each result of `find_class_lists` is tried for `classes`.
    """
    index = get_identifier(_strip_label_offset(node.comparators[0]))
    if isinstance(node.ops[0], ast.Eq) and index in context.list_loop_variables(node):
        for classes, edits in find_class_lists(node, context):
            yield build_patch(
                UNLIKELY - MINOR_STEP,
                NodeReplacement(node.comparators[0], f"{classes}[{index}]"),
                *edits,
            )


@repair_operator(
    on_wrong_value(ast.Call),
    title="inconsistent order",
    before="c = list(set(y))",
    after="c = sorted(set(y))",
    repairs=LABEL_MISTAKES,
)
def sort_classes(node: ast.expr, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that make the call `node` produce its items in sorted order.

    `list(x)` becomes `sorted(x)`, and `d.values()` becomes a list of the values in key order. A
    call of `set`, `keys`, `items` or `fromkeys` is passed to `sorted`; as the iterable of a loop,
    it is also replaced with each variable that already holds the classes.
    """
    match node:
        case ast.Call(ast.Name("list") as function):
            yield build_patch(POSSIBLE, NodeReplacement(function, "sorted"))
        case ast.Call(ast.Attribute(mapping, "values")):
            yield build_patch(
                UNLIKELY, NodeReplacement(node, t"[{mapping}[c] for c in sorted({mapping})]")
            )
        case ast.Call() if get_called_name(node) in ("set", "keys", "items", "fromkeys"):
            yield build_patch(UNLIKELY - MINOR_STEP, NodeReplacement(node, t"sorted({node})"))
            for classes, edits in find_class_lists(node, context):
                if node is getattr(context.parents[node], "iter", None) and not edits:
                    yield build_patch(POSSIBLE - TIE_BREAK, NodeReplacement(node, classes))


@repair_operator(
    on_wrong_value(ast.Subscript),
    title="class index used as a row index",
    before="def f(y):\n    classes = sorted(set(y))\n    return y[best]",
    after="def f(y):\n    classes = sorted(set(y))\n    return classes[best]",
    repairs=LABEL_MISTAKES,
)
def replace_labels_with_classes(node: ast.Subscript, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that replace `y[i]` with `classes[i]`, if `y` holds the training labels.

    Each result of `find_class_lists` is tried for `classes`.
    """
    if context.get_text(node.value) in context.find_label_variables(node):
        for classes, edits in find_class_lists(node, context):
            yield build_patch(VERY_LIKELY, NodeReplacement(node.value, classes), *edits)


@repair_operator(
    on_wrong_value(ast.FunctionDef),
    title="labels assumed to be consecutive integers",
    before="def solution(x, y, t):\n    return f(y)",
    after="def solution(x, y, t):\n    classes = sorted(set(y))\n"
    "    y = [classes.index(label) for label in y]\n    return [classes[i] for i in f(y)]",
    repairs=LABEL_MISTAKES,
    for_edge_cases=True,
)
def encode_labels_as_indices(node: ast.FunctionDef, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that encode the labels as consecutive integers and decode the predictions.

    The integers start at `context.first_label`. If `node` is a function with three parameters, both
    changes are made in it. If `node` is the `fit` method of a program without `solution`, the
    predictions are decoded in `predict`. The decoded expression is that of the final `return`.
    Nothing is yielded if no parameter of `node` holds the labels, or if the program uses the
    skeleton.
    """
    labels = context.find_label_parameter(node)
    functions = {function.name: function for function in context.find_all(ast.FunctionDef)}
    classes = context.choose_unused_name("classes", "labels", "sorted_labels")
    plus, minus = (" + 1", " - 1") if context.first_label else ("", "")
    if node.name == "fit" and "predict" in functions and "solution" not in functions:
        classes, last = f"self.{classes}", functions["predict"].body[-1]
        lines = [f"{classes}, {labels} = np.unique({labels}, return_inverse=True)"]
        lines += [f"{labels} = {labels}{plus}"] if plus else []
    elif len(node.args.args) == 3 and not is_method(node):
        last = node.body[-1]
        lines = [
            f"{classes} = sorted(set({labels}))",
            f"{labels} = [{classes}.index(label){plus} for label in {labels}]",
        ]
    else:
        return
    # In the skeleton, the entry and the exit are starter code.
    uses_skeleton = STEP_METHOD_NAMES[Step.PREDICTION] in functions
    if labels and not uses_skeleton and isinstance(last, ast.Return) and last.value:
        # Indexing keeps the result an array, which other callers of `predict` may need.
        decoders = [t"{classes}[{last.value}{minus}]"] if is_method(node) else []
        for decoder in [*decoders, t"[{classes}[i{minus}] for i in {last.value}]"]:
            yield build_patch(
                VERY_RARE,
                prepend_lines(context, node, lines),
                NodeReplacement(last.value, decoder),
                lines=[
                    (context.exception and context.exception.line)
                    or (context.first_anomalous_node or last).lineno
                ],
            )


def find_class_lists(location: ast.AST, context: OperatorContext) -> list[Snippet]:
    """Return the names of the class lists usable at `location`, each with the edits it needs.

    The visible variables that may hold the distinct labels are returned with no edits. If there are
    none, the result is one new variable, `classes` or `self.classes`, with the edit that defines it
    in a function that receives the labels. Return [] if there is no such function or the new name
    is already in use.
    """
    visible_names = context.list_visible_names(location)
    # A loop that reuses the name overwrites the list.
    loop_variables = {
        name.id for loop in context.find_all(ast.For) for name in find_name_nodes(loop.target)
    }
    targets = [
        context.get_text(getattr(assignment.targets[0], "elts", assignment.targets)[0])
        for assignment in context.find_all(ast.Assign)
        if _is_class_list(assignment, context)
    ]
    names = dict.fromkeys(targets or ["self.classes"])
    if usable := [name for name in names if name in visible_names and name not in loop_variables]:
        return [(name, []) for name in usable]
    for function in context.find_all(ast.FunctionDef):
        name = "self.classes" if is_method(function) else "classes"
        is_in_scope = is_method(function) or function in context.iter_ancestors(location)
        if (
            is_in_scope
            and name not in visible_names
            and (labels := context.find_label_parameter(function))
        ):
            line = f"{name} = {_format_sorted_classes(labels, function.body[0], context)}"
            return [(name, [prepend_lines(context, function, [line])])]
    return []


def _is_class_list(assignment: ast.Assign, context: OperatorContext) -> bool:
    """Return whether the first target of `assignment` may receive the distinct labels.

    The value must be a call that contains `unique`, `set`, `sorted`, `keys` or `fromkeys` and is
    not a length or a range. Unless it is unpacked, its elements must be integers or unknown.
    """
    value = assignment.value
    is_collection = get_called_name(value) not in ("", "len", "range", "arange")
    is_distinct = set(map(get_called_name, ast.walk(value))) & {
        "unique",
        "set",
        "sorted",
        "keys",
        "fromkeys",
    }
    # The element type excludes the priors, which are also built by iterating over the classes.
    has_labels = isinstance(assignment.targets[0], ast.Tuple) or context.can_have_element_type(
        value, "int"
    )
    return is_collection and bool(is_distinct) and has_labels


def _strip_label_offset(node: ast.expr) -> ast.expr:
    """Return the left operand of `node` if its right operand is 1, and otherwise `node`.

    This removes the offset from `index + 1`, which is used for labels that start at 1.
    """
    return (
        node.left if isinstance(node, ast.BinOp) and get_literal_number(node.right) == 1 else node
    )


def _format_sorted_classes(labels: str, location: ast.AST, context: OperatorContext) -> str:
    """Return the source of the sorted distinct values of the variable `labels`.

    It is `np.unique(labels)` if the function around `location` uses `np`, and otherwise
    `sorted(set(labels))`.
    """
    uses_numpy = "np" in collect_identifiers(context.find_function(location) or location)
    return f"np.unique({labels})" if uses_numpy else f"sorted(set({labels}))"
