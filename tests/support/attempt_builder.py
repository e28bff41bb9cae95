"""Build attempts by filling in the skeleton and replacing text.

The step bodies are independent of solution.py. A variant is "plain" (lists and the math module)
or "numpy".
"""

import difflib
import itertools
import textwrap

from nbkit.reference.source import CLASSIFIER_NAME, IMPLEMENT_MARKER, build_skeleton

# Correct bodies of steps 1 to 4.
PLAIN_STEP_BODIES = [
    """
self.classes = sorted(set(y_train))
self.mean, self.variance = [], []
for c in self.classes:
    rows = [row for row, y in zip(x_train, y_train) if y == c]
    means, variances = [], []
    for j in range(len(rows[0])):
        values = [row[j] for row in rows]
        m = sum(values) / len(values)
        means.append(m)
        variances.append(sum((v - m) ** 2 for v in values) / len(values) + 1e-9)
    self.mean.append(means)
    self.variance.append(variances)
""",
    "self.prior = [y_train.count(c) / len(y_train) for c in self.classes]",
    """
out = []
for value, m, v in zip(x, self.mean[class_idx], self.variance[class_idx]):
    out.append(-0.5 * math.log(2 * math.pi * v) - (value - m) ** 2 / (2 * v))
return out
""",
    """
scores = []
for i in range(len(self.classes)):
    logs = self.gaussian_density(i, x)
    scores.append(math.log(self.prior[i]) + sum(logs))
return self.classes[scores.index(max(scores))]
""",
]
NUMPY_STEP_BODIES = [
    """
self.classes = np.unique(y_train)
self.mean = np.array([x_train[y_train == c].mean(axis=0) for c in self.classes])
self.variance = np.array([x_train[y_train == c].var(axis=0) for c in self.classes]) + 1e-9
""",
    "self.prior = np.unique(y_train, return_counts=True)[1] / len(y_train)",
    """
m, v = self.mean[class_idx], self.variance[class_idx]
return -0.5 * np.log(2 * np.pi * v) - (x - m) ** 2 / (2 * v)
""",
    """
logs = np.array([self.gaussian_density(i, x) for i in range(len(self.classes))])
return int(self.classes[np.argmax(np.log(self.prior) + logs.sum(axis=1))])
""",
]

METHOD_BODY_INDENT = " " * 8

# Expressions in those bodies that tests replace.
PLAIN_VARIANCE = "sum((v - m) ** 2 for v in values) / len(values)"
PLAIN_LOG_DENSITY = "-0.5 * math.log(2 * math.pi * v) - (value - m) ** 2 / (2 * v)"
NUMPY_LOG_DENSITY = "-0.5 * np.log(2 * np.pi * v) - (x - m) ** 2 / (2 * v)"
PLAIN_SCORE = "math.log(self.prior[i]) + sum(logs)"
NUMPY_SCORE = "np.log(self.prior) + logs.sum(axis=1)"

# Replacements for the log densities that leave log space.
PLAIN_DENSITY = "math.exp(-((value - m) ** 2) / (2 * v)) / math.sqrt(2 * math.pi * v)"
NUMPY_DENSITY = "np.exp(-((x - m) ** 2) / (2 * v)) / np.sqrt(2 * np.pi * v)"


def fill_skeleton(bodies, *, numpy=False, skeleton=None):
    """Return a skeleton with one of `bodies` indented below each "implement this" marker.

    An empty body leaves its step unimplemented. If `skeleton` is None, use the four-step skeleton,
    whose starter code converts the inputs to arrays if `numpy` is true.
    """
    source, *sections = (skeleton or build_skeleton(arrays=numpy)).split(IMPLEMENT_MARKER)
    for body, section in zip(bodies, sections, strict=True):
        indented_body = textwrap.indent(body.strip("\n"), METHOD_BODY_INDENT)
        source += f"{IMPLEMENT_MARKER}\n{indented_body}{section}"
    return source


def apply_replacements(source, *replacements):
    """Return `source` with every occurrence of each old text replaced, in order.

    `replacements` alternates between old and new text. Each old text must occur in the source.
    """
    for old, new in itertools.batched(replacements, 2, strict=True):
        assert old in source, f"The text to replace, {old!r}, is not in the source."
        source = source.replace(old, new)
    return source


def build_attempt(variant, *replacements):
    """Return the correct skeleton attempt of `variant`, with `replacements` applied.

    For example: build_attempt("numpy", "argmax", "argmin", " + 1e-9", "").
    """
    bodies = {"plain": PLAIN_STEP_BODIES, "numpy": NUMPY_STEP_BODIES}[variant]
    return apply_replacements(fill_skeleton(bodies, numpy=variant == "numpy"), *replacements)


def convert_to_free_form(source):
    """Return `source` with its class renamed, so that the grader does not check it step by step."""
    return source.replace(CLASSIFIER_NAME, "Model")


def load_solution_function(source):
    """Execute `source` in this process and return its `solution` function."""
    namespace = {}
    exec(source, namespace)
    return namespace["solution"]


def find_changed_lines(original, modified):
    """Return the set of 1-based line numbers at which `modified` differs from `original`.

    A deletion contributes the line before it and the line after it.
    """
    matcher = difflib.SequenceMatcher(
        None, original.split("\n"), modified.split("\n"), autojunk=False
    )
    line_numbers = set()
    for operation, _, _, start, end in matcher.get_opcodes():
        if operation == "delete":
            line_numbers.update((start, start + 1))
        elif operation != "equal":
            line_numbers.update(range(start + 1, end + 1))
    return line_numbers
