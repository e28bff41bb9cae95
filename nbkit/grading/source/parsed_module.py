"""A syntax tree with source offsets and parent links, and generic queries about nodes."""

import ast
import bisect
import collections
import functools
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from types import UnionType
from typing import Any

from nbkit.grading.report import ATTEMPT_FILENAME

# The nodes that have a location in the source and that a patch can replace.
Node = ast.expr | ast.stmt
Loop = ast.For | ast.While
Comprehension = ast.ListComp | ast.GeneratorExp | ast.SetComp | ast.DictComp
Scope = (
    ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | Comprehension
)
LIBRARY_NAMES = ("math", "np", "numpy")
_MAIN_CONDITIONS = ("__name__ == '__main__'", "'__main__' == __name__")
_COMMENT_OR_STRING = re.compile(
    r"""
    \#.*
    | (\"\"\"|''') (?: \\[\s\S] | [\s\S] )*? \1
    | (["']) (?: \\[\s\S] | . )*? \2
    """,
    re.VERBOSE,
)


class ParsedModule:
    """A source and its syntax tree. Offsets are indices into `source`; line numbers start at 1."""

    def __init__(self, source: str, tree: ast.Module | None = None) -> None:
        """Index `source`, and parse it unless its `tree` is given."""
        self.source = source
        self.tree = tree or ast.parse(source, ATTEMPT_FILENAME)
        self.lines = source.split("\n")
        self._nodes_by_type: dict[type, list[Any]] = {}
        self._line_offsets = [0, *itertools.accumulate(len(line) + 1 for line in self.lines)]

    @functools.cached_property
    def masked_source(self) -> str:
        """The source with spaces for comments and quotes for strings, at the same offsets."""
        return mask_source(self.source)

    @functools.cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        """The parent of every node except the root, in breadth-first order."""
        return {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}

    @functools.cached_property
    def self_attributes(self) -> list[ast.Attribute]:
        """Every node of the form `self.name`, whether it is read or assigned."""
        return list(filter(is_self_attribute, self.find_all(ast.Attribute)))

    @functools.cached_property
    def example_nodes(self) -> set[ast.AST]:
        """The nodes under `if __name__ == "__main__"`, which the grader does not run."""
        guards = [
            node for node in self.find_all(ast.If) if ast.unparse(node.test) in _MAIN_CONDITIONS
        ]
        return {
            node for guard in guards for statement in guard.body for node in ast.walk(statement)
        }

    @functools.cached_property
    def unused_names(self) -> set[str]:
        """The parameters, local variables and `self.name` attributes that are never read.

        A parameter or local variable is included if at least one function binds it without reading
        it.
        """
        unused = set(map(self.get_text, self.self_attributes))
        unused -= {self.get_text(node) for node in self.self_attributes if not is_store(node)}
        for function in self.find_all(ast.FunctionDef):
            read_names = {
                node.id
                for node in ast.walk(function)
                if isinstance(node, ast.Name) and not is_store(node)
            }
            variables = (
                node for node in ast.walk(function) if isinstance(node, ast.Name | ast.arg)
            )
            unused |= set(filter(None, map(_get_bound_name, variables))) - read_names
        return unused

    @functools.cached_property
    def library_aliases(self) -> list[str]:
        """The names that `import math` and `import numpy` statements bind."""
        aliases = self.find_all(ast.alias)
        return [alias.asname or alias.name for alias in aliases if alias.name in LIBRARY_NAMES]

    @functools.cached_property
    def numpy_alias(self) -> str | None:
        """The name that `import numpy` binds, or None if there is no such statement."""
        aliases = self.find_all(ast.alias)
        return next((_get_bound_name(alias) for alias in aliases if alias.name == "numpy"), None)

    @functools.cached_property
    def bindings(self) -> dict[ast.AST, dict[str, ast.AST]]:
        """By scope and name, a node that binds the name there; an import if there is one.

        The variables of `example_nodes` are omitted.
        """
        bindings: dict[ast.AST, dict[str, ast.AST]] = collections.defaultdict(dict)
        for node in [*self.parents, *self.find_all(ast.alias)]:
            if (name := _get_bound_name(node)) and not (
                is_store(node) and node in self.example_nodes
            ):
                bindings[self.list_scopes(node)[0]][name] = node
        return bindings

    def get_offset(self, line: int, column: int = 0) -> int:
        """Return the index into `source` of the position `column` on line number `line`.

        `column` counts UTF-8 bytes, as the `col_offset` of a syntax node does.
        """
        if column and not self.lines[line - 1].isascii():
            column = len(self.lines[line - 1].encode()[:column].decode())
        return self._line_offsets[line - 1] + column

    def get_line_number(self, offset: int) -> int:
        """Return the number of the line that contains `offset`."""
        return bisect.bisect_right(self._line_offsets, offset)

    def get_start(self, node: Node | ast.keyword | ast.alias) -> int:
        """Return the offset of the first character of `node`."""
        return self.get_offset(node.lineno, node.col_offset)

    def get_end(self, node: Node | ast.keyword | ast.alias | ast.arg) -> int:
        """Return the offset just after the last character of `node`."""
        return self.get_offset(node.end_lineno or node.lineno, node.end_col_offset or 0)

    def get_text(self, node: Node) -> str:
        """Return the source text of `node`."""
        return self.source[self.get_start(node) : self.get_end(node)]

    def get_text_without_comments(self, node: Node) -> str:
        """Return the source text of `node` with its comments removed."""
        return _COMMENT_OR_STRING.sub(
            lambda match: "" if match[0].startswith("#") else match[0], self.get_text(node)
        )

    def get_indent(self, statement: ast.stmt) -> str:
        """Return the leading whitespace of the first line of `statement`."""
        line = self.lines[statement.lineno - 1]
        return line.removesuffix(line.lstrip())

    def find_all[NodeType: ast.AST](self, node_type: type[NodeType]) -> list[NodeType]:
        """Return all nodes of `node_type`, in breadth-first order. Do not modify the list."""
        if node_type not in self._nodes_by_type:
            self._nodes_by_type[node_type] = [
                node for node in self.parents if isinstance(node, node_type)
            ]
        return self._nodes_by_type[node_type]

    def find_statement(self, line: int) -> ast.stmt | None:
        """Return the innermost statement that spans `line`, or None."""
        statements = reversed(self.find_all(ast.stmt))
        return next((s for s in statements if s.lineno <= line <= (s.end_lineno or 0)), None)

    def iter_ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        """Yield the ancestors of `node`, from its parent up to the module."""
        while node in self.parents:
            node = self.parents[node]
            yield node

    def list_scopes(self, node: ast.AST) -> list[ast.AST]:
        """Return the module, class, function and comprehension nodes whose names `node` can see.

        The innermost scope comes first. A class is included only if it is the innermost scope.
        """
        innermost, *outer = (item for item in self.iter_ancestors(node) if isinstance(item, Scope))
        return [innermost, *(scope for scope in outer if not isinstance(scope, ast.ClassDef))]

    def find_binding(self, name: str, location: ast.AST) -> ast.AST | None:
        """Return the node that defines or imports `name` as seen from `location`, or None."""
        scopes = (self.bindings[scope] for scope in self.list_scopes(location))
        return next((names[name] for names in scopes if name in names), None)

    def list_bound_names(self, location: ast.AST, node_types: type | UnionType) -> list[str]:
        """Return the names visible at `location` that a node of `node_types` binds.

        Inner scopes come first. For example, `ast.arg | ast.Name` selects parameters and variables.
        """
        return [
            name
            for scope in self.list_scopes(location)
            for name, node in self.bindings[scope].items()
            if isinstance(node, node_types)
        ]

    def choose_unused_name(self, *names: str) -> str:
        """Return the first of `names` that the module does not use, or else the last plus "_"."""
        used_names = set(map(get_identifier, self.parents))
        return next((name for name in names if name not in used_names), f"{names[-1]}_")

    def get_statement(self, node: ast.AST) -> ast.stmt:
        """Return the innermost statement that is or contains `node`."""
        return node if isinstance(node, ast.stmt) else self.get_statement(self.parents[node])

    def find_function(self, node: ast.AST) -> ast.FunctionDef | None:
        """Return the innermost function that contains `node`, or None at the top level."""
        return next(
            (item for item in self.iter_ancestors(node) if isinstance(item, ast.FunctionDef)), None
        )

    def get_parameter_names(self, node: ast.AST) -> list[str]:
        """Return the positional parameter names of the innermost function that contains `node`.

        The names include `self`. Return [] if `node` is outside every function.
        """
        function = self.find_function(node)
        return [arg.arg for arg in function.args.args] if function else []

    def find_enclosing_loops(self, node: ast.AST) -> list[Loop]:
        """Return the loop statements that contain `node` within its function, innermost first."""
        loops = (item for item in self.iter_ancestors(node) if isinstance(item, Loop))
        return [loop for loop in loops if self.find_function(loop) is self.find_function(node)]

    def get_block(self, statement: ast.stmt) -> list[ast.stmt]:
        """Return the list of sibling statements that contains `statement`."""
        return next(
            block for block in get_child_blocks(self.parents[statement]) if statement in block
        )


def mask_source(source: str) -> str:
    """Return `source` with each comment character replaced by a space and each string by quotes.

    Every character of a string literal becomes a double quote. Line breaks and offsets are
    preserved, so a search in the result finds only code.
    """
    return _COMMENT_OR_STRING.sub(
        lambda match: re.sub(".", " " if match[0].startswith("#") else '"', match[0]), source
    )


def count_open_brackets(masked_text: str) -> int:
    """Return the number of opening brackets in `masked_text` minus that of closing brackets."""
    return sum(map(masked_text.count, "([{")) - sum(map(masked_text.count, ")]}"))


def find_comments(text: str) -> list[str]:
    """Return the comments in the source fragment `text`, each with its leading `#`."""
    return [match[0] for match in _COMMENT_OR_STRING.finditer(text) if match[0].startswith("#")]


def get_child_blocks(node: ast.AST) -> list[list[ast.stmt]]:
    """Return the nonempty `body`, `else` and `finally` blocks of `node`."""
    blocks = [getattr(node, name, None) for name in ("body", "orelse", "finalbody")]
    return [block for block in blocks if isinstance(block, list) and block]


def walk_nodes(roots: Iterable[ast.AST], is_opaque: Callable[[ast.AST], bool]) -> Iterator[ast.AST]:
    """Yield `roots` and their descendants, each node before its own descendants.

    A node for which `is_opaque` is true is yielded, but its descendants are not.
    """
    pending = list(roots)
    while pending:
        yield (node := pending.pop())
        if not is_opaque(node):
            pending += ast.iter_child_nodes(node)


def iter_direct_expressions(statement: ast.stmt) -> Iterator[ast.expr]:
    """Yield the expressions of `statement`, except those inside nested statements and f-strings."""
    nodes = walk_nodes(
        ast.iter_child_nodes(statement), lambda node: isinstance(node, (ast.stmt, ast.JoinedStr))
    )
    return (node for node in nodes if isinstance(node, ast.expr))


def get_identifier(node: ast.AST) -> str:
    """Return the name of a variable or attribute node, or "" for any other `node`.

    For example, both `log` and `np.log` give "log".
    """
    return str(getattr(node, "id", "") or getattr(node, "attr", ""))


def get_called_name(node: ast.AST) -> str:
    """Return the unqualified name of the function that `node` calls, or "" if there is none.

    For example, both `log(x)` and `np.log(x)` give "log". A `node` that is not a call gives "".
    """
    return get_identifier(node.func) if isinstance(node, ast.Call) else ""


def get_receiver(call: ast.Call) -> ast.expr | None:
    """Return the object whose method `call` invokes, such as `rows` in `rows.sum()`.

    Return None for a plain function, a math or NumPy function, and a method of `self`.
    """
    receiver = call.func.value if isinstance(call.func, ast.Attribute) else None
    return None if receiver and get_identifier(receiver) in (*LIBRARY_NAMES, "self") else receiver


def get_literal_number(node: ast.AST) -> int | float | None:
    """Return the value of an optionally negated int or float literal, or None for other nodes."""
    match node:
        case ast.UnaryOp(ast.USub(), operand) if (value := get_literal_number(operand)) is not None:
            return -value
        case ast.Constant(int() | float() as number) if not isinstance(number, bool):
            return number
    return None


def get_base_name(target: ast.AST) -> str:
    """Return the variable or attribute name of `target` without its subscripts, or "".

    For example, `scores`, `scores[i]` and `self.scores[i][j]` all give "scores".
    """
    return (
        get_base_name(target.value) if isinstance(target, ast.Subscript) else get_identifier(target)
    )


def get_target_name(statement: ast.stmt) -> str:
    """Return the name of the variable or attribute that `statement` assigns or appends to.

    For example, `self.scores[i] = x` and `scores.append(x)` both give "scores". Return "" for any
    other statement, including an augmented, annotated or chained assignment.
    """
    match statement:
        case ast.Assign([target]) | ast.Expr(ast.Call(ast.Attribute(target, "append"))):
            return get_base_name(target)
    return ""


def is_self_attribute(node: ast.AST) -> bool:
    """Return whether `node` has the form `self.name`."""
    return isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self"


def is_store(node: ast.AST) -> bool:
    """Return whether `node` is the target of an assignment or a loop."""
    return isinstance(getattr(node, "ctx", None), ast.Store)


def is_method(function: ast.FunctionDef) -> bool:
    """Return whether the first parameter of `function` is `self`."""
    return bool(function.args.args) and function.args.args[0].arg == "self"


def get_body(node: ast.Module | ast.FunctionDef) -> list[ast.stmt]:
    """Return the statements of the module or function `node`, without its docstring.

    If the docstring is the only statement, return a list with the docstring.
    """
    return node.body if ast.get_docstring(node) is None else node.body[1:] or node.body


def get_value_expression(statement: ast.stmt) -> Node | None:
    """Return the expression whose value `statement` stores, returns, tests or iterates over.

    For an `append` or `extend` call, return its argument, and for any other expression statement,
    the expression. For an augmented assignment, return `statement` itself. Return None for other
    statements.
    """
    match statement:
        case ast.AugAssign():
            return statement
        case (
            ast.Expr(ast.Call(ast.Attribute(_, "append" | "extend"), [value]))
            | ast.Expr(value)
            | ast.Assign(value=value)
            | ast.AnnAssign(value=value)
            | ast.Return(value)
            | ast.For(iter=value)
            | ast.If(value)
            | ast.While(value)
        ):
            return value
    return None


def _get_bound_name(node: ast.AST) -> str | None:
    """Return the name that `node` defines, assigns or imports, or None if it binds none."""
    match node:
        case ast.Name(name, ast.Store()) | ast.arg(name):
            return name
        case ast.alias(path, name):
            return name or path.partition(".")[0]
    return getattr(node, "name", None)
