"""Operators for what must be computed per class: its rows, its statistics and its prior."""

import ast
import itertools
import re
from collections.abc import Iterator

from nbkit.grading.execution.instrumentation import collect_floats
from nbkit.grading.mistakes import ALL_ROWS, EQUAL_PRIORS, POOLED_VARIANCE, PRIOR_DROPPED
from nbkit.grading.repair.operators.context import (
    VALUE_NODE_TYPES,
    OperatorContext,
    find_count_expressions,
    find_quantity_expressions,
    format_sum,
    get_operator_symbol,
    is_value_load,
    prepend_lines,
)
from nbkit.grading.repair.operators.costs import (
    LIKELY,
    MAJOR_STEP,
    PLAUSIBLE,
    POSSIBLE,
    TIE_BREAK,
    UNLIKELY,
)
from nbkit.grading.repair.operators.labels import Snippet, find_class_lists
from nbkit.grading.repair.operators.registry import on_wrong_value, repair_operator
from nbkit.grading.repair.patches import Patch, build_patch
from nbkit.grading.source.edits import (
    NodeReplacement,
    TextEdit,
    append_argument,
    insert_statement,
    replace_node_text,
)
from nbkit.grading.source.parsed_module import (
    get_called_name,
    get_identifier,
    get_literal_number,
    is_method,
)

# A smaller constant is an epsilon, not a prior.
MIN_PRIOR = 0.01
# The priors in sorted class order, and by label. `{0}` stands for the training labels.
_PRIOR_ARRAY = "np.unique({0}, return_counts=True)[1] / len({0})"
_PRIOR_DICT = "{{c: list({0}).count(c) / len({0}) for c in set({0})}}"


@repair_operator(
    on_wrong_value(ast.Name),
    title="all rows used instead of the rows of one class",
    before="import numpy as np\ndef solution(x, y, t):\n    for c in set(y): m = np.mean(x, 0)",
    after="import numpy as np\ndef solution(x, y, t):\n"
    "    for c in set(y): m = np.mean(x[y == c], 0)",
    repairs=(ALL_ROWS, POOLED_VARIANCE),
)
def select_class_rows(node: ast.Name, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that replace the whole training matrix `node` with the rows of one class.

    The replacements are each visible variable that holds the rows of a class, a Boolean mask if the
    module imports NumPy, and a filtering comprehension. Nothing is yielded if `node` is used only
    for its size or with a single subscript.
    """
    parent, case = context.parents[node], context.case
    is_size_use = get_identifier(parent) == "shape" or get_called_name(parent) == "len"
    is_row_lookup = isinstance(parent, ast.Subscript) and not isinstance(parent.slice, ast.Tuple)
    if (
        is_size_use
        or is_row_lookup
        or not case
        or context.values.get(node, [])[:1] != [case.x_train]
    ):
        return
    for name in context.list_visible_names(node):
        if context.get_variable_value(name, node) in case.group_by_class():
            yield build_patch(LIKELY, NodeReplacement(node, name))
    for labels, label in itertools.product(
        context.find_label_variables(node), _find_label_expressions(node, context)
    ):
        if context.numpy_alias:
            yield build_patch(PLAUSIBLE, NodeReplacement(node, f"{node.id}[{labels} == {label}]"))
        rows = f"[row for row, row_label in zip({node.id}, {labels}) if row_label == {label}]"
        yield build_patch(UNLIKELY, NodeReplacement(node, rows))


@repair_operator(
    on_wrong_value(ast.For),
    title="only the last iteration is stored",
    before="for c in k:\n    self.mean = f(c)",
    after="self.mean = []\nfor c in k:\n    self.mean.append(f(c))",
)
def append_instead_of_overwriting(node: ast.For, context: OperatorContext) -> Iterator[Patch]:
    """Yield a patch that turns each attribute assignment in the loop body into an `append`.

    An attribute that is assigned nowhere else is also initialized to `[]` before the loop.
    """
    assignments = [
        statement
        for statement in node.body
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Attribute)
    ]
    edits = []
    for assignment in assignments:
        name, value = context.get_text(assignment.targets[0]), context.get_text(assignment.value)
        if context.source.count(f"{name} = ") == 1:
            edits.append(insert_statement(context, node, f"{name} = []"))
        edits.append(replace_node_text(context, assignment, f"{name}.append({value})"))
    if edits:
        yield build_patch(
            LIKELY,
            *edits,
            message="Each iteration overwrites the value that the previous one stored.",
            lines=[assignment.lineno for assignment in assignments],
        )


@repair_operator(
    on_wrong_value(ast.Call, ast.BinOp, ast.UnaryOp, ast.Constant),
    title="same prior for every class",
    before="def solution(x, y, t):\n    for c in set(y): p = 1 / len(set(y))",
    after="def solution(x, y, t):\n    for c in set(y): p = y.count(c) / len(y)",
    repairs=(EQUAL_PRIORS,),
)
def replace_uniform_prior(node: ast.expr, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that replace a constant probability with the class's proportion of the rows.

    All the values of `node` must be equal and lie strictly between `MIN_PRIOR` and 1. A patch may
    also add the code that computes the priors.
    """
    values = set(collect_floats(context.values.get(node, [get_literal_number(node)])))
    if len(values) == 1 and MIN_PRIOR < values.pop() < 1:
        cost = UNLIKELY if isinstance(node, ast.Constant) else POSSIBLE + TIE_BREAK
        for prior, edits in _build_prior_snippets(node, context):
            yield build_patch(cost, NodeReplacement(node, prior), *edits)


@repair_operator(
    on_wrong_value(*VALUE_NODE_TYPES, ast.Constant, where=is_value_load),
    title="missing prior",
    before="prior = 1\ns = likelihood",
    after="prior = 1\ns = prior * likelihood",
    repairs=(PRIOR_DROPPED,),
)
def add_prior(node: ast.expr, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that include the prior in a score, for each way to write the prior.

    An assigned literal 1 is replaced with the prior, and an assigned 0 with its log. A likelihood
    is multiplied by the prior. A log likelihood gets the log prior added in one patch and
    subtracted in another. If the program has no priors, a patch also adds the code that computes
    them.
    """
    parent = context.parents[node]
    initial_value = get_literal_number(node) if isinstance(parent, ast.Assign) else None
    # If a score is accumulated term by term, no node holds the whole log likelihood.
    is_term = isinstance(parent, ast.stmt) and context.matches_quantity(node, "sum of exponents")
    is_log = (
        initial_value == 0
        or is_term
        or context.matches_quantity(node, "log likelihood", "unnormalized log likelihood")
    )
    if not (is_log or initial_value == 1 or context.matches_quantity(node, "likelihood")):
        return
    for prior, edits in _find_prior_snippets(node, context, is_log):
        cost = POSSIBLE + TIE_BREAK + (MAJOR_STEP if edits else 0) + (MAJOR_STEP if is_term else 0)
        if initial_value is not None:
            yield build_patch(cost - TIE_BREAK, NodeReplacement(node, prior), *edits)
        elif is_log:
            yield build_patch(
                cost, NodeReplacement(node, format_sum(prior, context.get_text(node))), *edits
            )
            # A negated score is minimized.
            yield build_patch(cost + MAJOR_STEP, NodeReplacement(node, t"{node} - {prior}"), *edits)
        else:
            yield build_patch(cost, NodeReplacement(node, t"{prior} * {node}"), *edits)


@repair_operator(
    on_wrong_value(ast.BinOp),
    title="prior applied once per feature",
    before="for v in row:\n    s *= prior * pdf(v)",
    after="s *= prior\nfor v in row:\n    s *= pdf(v)",
)
def apply_prior_once(node: ast.BinOp, context: OperatorContext) -> Iterator[Patch]:
    """Yield patches that move the prior in the sum or product `node` out of the feature loop.

    One operand of `node` must be a prior or its log. That operand is moved in front of an enclosing
    call of `sum`, `fsum` or `prod`. In an augmented assignment, it is moved to a new statement
    before the innermost loop.
    """
    symbol, loops = get_operator_symbol(node), context.find_enclosing_loops(node)
    for prior, term in itertools.permutations((node.left, node.right)):
        if symbol in ("+", "*") and context.matches_quantity(prior, "prior", "log prior"):
            # Outside the reduction, the prior needs no axis for the features.
            text = re.sub(r"\[:, ?(None|np\.newaxis)\]$", "", context.get_text(prior))
            removal = NodeReplacement(node, t"{term}")
            for ancestor in context.iter_ancestors(node):
                match ancestor:
                    case ast.Call() if get_called_name(ancestor) in ("sum", "fsum", "prod"):
                        start = context.get_start(ancestor)
                        yield build_patch(
                            LIKELY, removal, TextEdit(start, start, f"{text} {symbol} ")
                        )
                    case ast.AugAssign(target) if loops:
                        update = insert_statement(
                            context, loops[0], f"{context.get_text(target)} {symbol}= {text}"
                        )
                        yield build_patch(LIKELY, removal, update, lines=[node.lineno])


@repair_operator(
    on_wrong_value(ast.BinOp),
    title="extra terms in a ratio",
    before="p = (n + 1) / (total + k)",
    after="p = n / total",
)
def remove_prior_smoothing(node: ast.BinOp, context: OperatorContext) -> Iterator[Patch]:
    """Yield a patch that replaces `(count + a) / (total + b)` with `count / total`."""
    match node:
        case ast.BinOp(ast.BinOp(count, ast.Add()), ast.Div(), ast.BinOp(total, ast.Add())):
            yield build_patch(LIKELY, NodeReplacement(node, t"{count} / {total}"))


def _find_label_expressions(location: ast.AST, context: OperatorContext) -> list[str]:
    """Return the source of each expression that may give the current label at `location`.

    The order is: the index variables that are not counters of a `range` or `enumerate` loop;
    `classes[i]` for each existing class list and counter `i`; the counters themselves, plus 1 if
    the labels start at 1. Counters come last, because they work only for consecutive labels.
    """
    counters = {
        get_identifier(getattr(loop.target, "elts", [loop.target])[0])
        for loop in ast.walk(context.find_function(location) or context.tree)
        if isinstance(loop, (ast.For, ast.comprehension))
        and get_called_name(loop.iter) in ("range", "enumerate")
    }
    names = context.list_index_variables(location)
    indices = [name for name in names if name in counters]
    class_lists = [classes for classes, edits in find_class_lists(location, context) if not edits]
    return [
        *(name for name in names if name not in counters),
        *(f"{classes}[{index}]" for classes in class_lists for index in indices),
        *(f"{index} + 1" if context.first_label else index for index in indices),
    ]


def _find_prior_snippets(node: ast.expr, context: OperatorContext, is_log: bool) -> list[Snippet]:
    """Return the source of each way to write the prior at `node`, with the edits that it needs.

    If `is_log`, the expressions give the log of the prior. They use the program's own priors or log
    priors if it has any. Otherwise they use an unread parameter or are computed from the labels.
    """
    priors: list[Snippet] = [
        (text, []) for text in find_quantity_expressions(node, context, "prior")
    ]
    logs: list[Snippet] = [
        (text, []) for text in find_quantity_expressions(node, context, "log prior")
    ]
    if not priors and not logs:
        subscripts = ["", *(f"[{index}]" for index in context.list_index_variables(node))]
        priors = [
            (name + subscript, [])
            for name in context.list_unused_parameters(node)
            for subscript in subscripts
        ]
        priors += _build_prior_snippets(node, context)
    log = context.qualify_name("log", node)
    return logs + [(f"{log}({text})", edits) for text, edits in priors] if is_log else priors


def _build_prior_snippets(node: ast.expr, context: OperatorContext) -> list[Snippet]:
    """Return the source of each new way to compute priors at `node`, with the edits it needs.

    An expression gives either the prior of the current class or the priors of all classes. It
    divides a class size by the number of rows, or counts the labels. If no labels are visible at
    `node`, there are also expressions that read a new variable, with the edits that define it.
    """
    counts = {text: count for text, count in find_count_expressions(node, context).items() if count}
    priors = [
        f"{class_size} / {total}"
        for class_size, total in itertools.permutations(counts, 2)
        if context.is_class_size(counts[class_size])
        if context.case and counts[total] == len(context.case.y_train)
    ]
    current_labels, label_variables = (
        _find_label_expressions(node, context),
        context.find_label_variables(node),
    )
    for labels in label_variables:
        priors += [f"{labels}.count({label}) / len({labels})" for label in current_labels]
        if context.numpy_alias:
            priors += [
                *(f"np.mean({labels} == {label})" for label in current_labels),
                _PRIOR_ARRAY.format(labels),
            ]
        priors += [
            f"[list({labels}).count(c) / len({labels}) for c in {classes}]"
            for classes, edits in find_class_lists(node, context)
            if not edits
        ]
    snippets: list[Snippet] = [(prior, []) for prior in priors]
    if not label_variables and (function := context.find_function(node)):
        name = context.choose_unused_name("priors", "class_priors")
        variable = f"self.{name}" if is_method(function) else name
        if context.numpy_alias and (
            edits := _define_priors(function, variable, _PRIOR_ARRAY, context)
        ):
            snippets += [(variable, edits)]
        if edits := _define_priors(function, variable, _PRIOR_DICT, context):
            snippets += [(f"{variable}[{label}]", edits) for label in current_labels]
    return snippets


def _define_priors(
    function: ast.FunctionDef, variable: str, template: str, context: OperatorContext
) -> list[TextEdit]:
    """Return the edits that make `variable` hold the priors in `function`, or [] if none can.

    The nearest function that receives the labels assigns `template.format(labels)`. A method reads
    the result from `self`. A function gets a new parameter, which all its callers pass.
    """
    edits: list[TextEdit] = []
    methods = filter(is_method, context.find_all(ast.FunctionDef))
    functions = (
        list(filter(context.find_label_parameter, methods))[:1]
        if is_method(function)
        else [function]
    )
    # The list grows while it is iterated, until every caller is included.
    for callee in functions:
        calls = [
            call for call in context.find_all(ast.Call) if get_called_name(call) == callee.name
        ]
        callers = [caller for call in calls if (caller := context.find_function(call))]
        if labels := context.find_label_parameter(callee):
            edits.append(
                prepend_lines(context, callee, [f"{variable} = {template.format(labels)}"])
            )
        elif calls and len(callers) == len(calls) and callee.args.args:
            end = context.get_end(callee.args.args[-1])
            edits += [
                TextEdit(end, end, f", {variable}"),
                *(append_argument(context, call, variable) for call in calls),
            ]
            functions += [caller for caller in dict.fromkeys(callers) if caller not in functions]
        else:
            return []
    return edits
