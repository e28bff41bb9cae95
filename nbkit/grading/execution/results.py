"""The results of one run, and plain-data snapshots of an attempt's values."""

import contextlib
import numbers
import re
import traceback
import types
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from nbkit.grading.execution.adapters import ATTEMPT_MODULE_NAME
from nbkit.grading.execution.write_guard import SideEffectBlockedError
from nbkit.grading.report import ATTEMPT_FILENAME, NO_STEPS, LineMessage, Step

MAX_SNAPSHOT_DEPTH = 5
# Each function copies an instance of a subclass to the built-in type, and runs no learner's code.
_SCALAR_CONVERTERS: dict[type, Callable[[Any], Any]] = {
    int: int.__int__,
    float: float.__float__,
    str: str.__str__,
}


class TraceLimitExceeded(BaseException):
    """A traced run exceeded its event limit, which unlike a timeout is the same on any machine."""


# The `type_name` of the exception that stands for a loop that does not terminate.
INFINITE_LOOP = TraceLimitExceeded.__name__


class ExceptionInfo(NamedTuple):
    """An exception that an attempt raised."""

    type_name: str
    message: str
    # The innermost line of the attempt in the traceback, or None if there is none.
    line: int | None
    # For an AttributeError: the type of the object that lacks the attribute.
    owner_name: str = ""
    # The variables, including `self.name`, that held a list or a tuple at that line.
    list_variables: frozenset[str] = frozenset()

    @property
    def quoted_name(self) -> str:
        """The last quoted identifier in the first sentence of `message`, or "" if there is none."""
        # A second sentence, such as "Did you mean 'axis'?", quotes another name.
        quoted_names: list[str] = re.findall(r"'(\w+)'", self.message.partition(". ")[0])
        return quoted_names[-1] if quoted_names else ""

    @property
    def is_numerical(self) -> bool:
        """Whether the cause is a domain error, a division by zero or an overflow."""
        # math.log(0) says "expected a positive input", and math.pow "math domain error".
        is_domain_error = self.type_name == "ValueError" and bool(
            re.search("domain|input", self.message)
        )
        return is_domain_error or self.type_name in (
            "ZeroDivisionError",
            "OverflowError",
            "FloatingPointError",
        )

    @property
    def is_missing_resource(self) -> bool:
        """Whether the cause is a missing file or module, or a side effect that was blocked."""
        return self.is_import_error or self.type_name in (
            "FileNotFoundError",
            SideEffectBlockedError.__name__,
        )

    @property
    def is_import_error(self) -> bool:
        """Whether an import failed."""
        return self.type_name in ("ImportError", "ModuleNotFoundError")


@dataclass
class RunResult:
    """What an attempt did in one call of `solution`. The runner and the step hooks fill it in."""

    # The steps that reference stubs replace from the start of the run.
    stubbed_steps: frozenset[Step] = NO_STEPS
    # A step that raises is replaced with its stub too.
    stub_on_error: bool = True
    # A snapshot of the return value of `solution`, or None if it raised.
    output: Any = None
    # A note if the return value has a type that a strict platform rejects.
    type_warning: str | None = None
    # The first exception of each step.
    exceptions: dict[Step, ExceptionInfo] = field(default_factory=dict)
    # The classifier instance, and the argument of each call of step 4. These are not snapshots.
    model: Any = field(default=None, compare=False)
    rows: list[Any] = field(default_factory=list, compare=False)
    # Snapshots of the arguments and the results of steps 1 and 2.
    step_arguments: dict[Step, Any] = field(default_factory=dict)
    step_outputs: dict[Step, Any] = field(default_factory=dict)
    # The classifier's list attributes, one of which may be its class order.
    stored_lists: dict[str, list[Any]] = field(default_factory=dict)
    # Step 3's output on each test row, by class index and, if the model uses dicts, by label too.
    densities: list[dict[Any, list[Any]] | ExceptionInfo] = field(default_factory=list)
    # Step 4's output on each test row.
    step_4_labels: list[Any] = field(default_factory=list)
    used_step_3: bool = False
    # Step 3 is known to fail, but some of its calls from step 4 returned a value.
    step_3_returned_values: bool = False
    # The steps received NumPy arrays.
    uses_arrays: bool = False
    # The distinct warnings. Those from inside a library have no line, and come last.
    warnings: list[LineMessage] = field(default_factory=list, compare=False)
    captured_output: str = ""

    @property
    def has_numerical_exception(self) -> bool:
        """Whether the call raised a division, overflow or domain error."""
        return any(exception.is_numerical for exception in self.exceptions.values())

    def list_exceptions(self) -> list[ExceptionInfo]:
        """Return the exceptions of the steps, and then those of the grader's calls of step 3."""
        outcomes = [*self.exceptions.values(), *self.densities]
        return [outcome for outcome in outcomes if isinstance(outcome, ExceptionInfo)]

    def summarize_outcome(self) -> str:
        """Return the predictions and the exception types as text, so that NaNs compare equal."""
        return repr(
            (self.output, self.step_4_labels, [item.type_name for item in self.exceptions.values()])
        )


class OpaqueValue(NamedTuple):
    """The placeholder in a snapshot for an object that is not data."""

    type_name: str

    def __repr__(self) -> str:
        """Return the type name in angle brackets."""
        return f"<{self.type_name}>"


def capture_exception(error: BaseException) -> ExceptionInfo:
    """Return `error` as an `ExceptionInfo`, located at the innermost line of the attempt.

    A side effect that was blocked while the attempt imported a library is reported as an
    ImportError.
    """
    type_name, message = type(error).__name__, ""
    if isinstance(error, SyntaxError) and error.filename in (ATTEMPT_FILENAME, None):
        return ExceptionInfo(type_name, error.msg, error.lineno)
    # The `__str__` of the attempt's own exception class may raise.
    with contextlib.suppress(Exception):
        message = str(error)
    is_in_import = False
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_code.co_filename == ATTEMPT_FILENAME:
            # The side effect is the library's. The attempt's fault is that it imports the library.
            if isinstance(error, SideEffectBlockedError) and is_in_import:
                type_name = ImportError.__name__
            owner_name = type(getattr(error, "obj", None)).__name__
            return ExceptionInfo(type_name, message, line, owner_name, _find_list_variables(frame))
        is_in_import |= frame.f_code.co_name == "<module>"
    return ExceptionInfo(type_name, message, None)


def _find_list_variables(frame: types.FrameType) -> frozenset[str]:
    """Return the names of the locals and `self` attributes in `frame` that are lists or tuples."""
    attributes = getattr(frame.f_locals.get("self"), "__dict__", {})
    variables = {**frame.f_locals, **{f"self.{name}": value for name, value in attributes.items()}}
    return frozenset(name for name, value in variables.items() if isinstance(value, (list, tuple)))


def snapshot_value(value: Any, depth: int = MAX_SNAPSHOT_DEPTH) -> Any:
    """Return a copy of `value` made of lists, dicts and scalars, at most `depth` levels deep.

    Any other object, and any container at a greater depth, becomes an `OpaqueValue`. Arrays, tuples
    and ranges become lists, except a tuple that is a dict key. A numeric array is copied whole,
    whatever `depth` is. An instance of a subclass of int, float or str becomes the built-in value.
    """
    if hasattr(value, "tolist") and not isinstance(value, type):
        if getattr(value, "dtype", None) != "O":
            return value.tolist()
        value = value.tolist()
    if (
        isinstance(value, numbers.Number | str | None)
        and type(value).__module__ != ATTEMPT_MODULE_NAME
    ):
        return value
    if depth and isinstance(value, (list, tuple, range)):
        return [item if type(item) is float else snapshot_value(item, depth - 1) for item in value]
    if depth and isinstance(value, dict):
        keys = [key if type(key) is tuple else snapshot_value(key, depth=0) for key in value]
        return {key: snapshot_value(item, depth - 1) for key, item in zip(keys, value.values())}
    copies = (copy(value) for base, copy in _SCALAR_CONVERTERS.items() if isinstance(value, base))
    return next(copies, OpaqueValue(type(value).__name__))


def describe_return_type_issue(output: Any, y_train: list[Any]) -> str | None:
    """Return a warning if the return value `output` has a type that a platform may reject.

    Return None if `output` is a list and each item has the type of a label in `y_train`.
    """
    if type(output) is not list:
        return f"solution returns type {type(output).__name__}, but some platforms require a list."
    for label_type in set(map(type, output)) - set(map(type, y_train)):
        name = f"{label_type.__module__}.{label_type.__name__}".removeprefix("builtins.")
        expected_name = type(y_train[0]).__name__
        return (
            f"The returned labels have type {name}, but some platforms "
            f"require {expected_name}. Return {expected_name}(label)."
        )
    return None
