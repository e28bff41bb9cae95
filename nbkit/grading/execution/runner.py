"""Load a compiled attempt and run it on one case at a time."""

import contextlib
import json
import warnings
from collections.abc import Iterator

from nbkit.cases.model import Case
from nbkit.grading.execution.adapters import resolve_entry_point
from nbkit.grading.execution.capture import OutputCapture
from nbkit.grading.execution.entry_points import find_skeleton_class, list_entry_candidates
from nbkit.grading.execution.loader import CompiledModule, execute_module
from nbkit.grading.execution.options import (
    DEFAULT_OPTIONS,
    Environment,
    RunOptions,
    StepConventions,
)
from nbkit.grading.execution.results import (
    ExceptionInfo,
    RunResult,
    capture_exception,
    describe_return_type_issue,
    snapshot_value,
)
from nbkit.grading.execution.step_hooks import StepInterceptor
from nbkit.grading.execution.write_guard import restrict_side_effects
from nbkit.grading.report import ATTEMPT_FILENAME, LineMessage, Step
from nbkit.grading.source.parsed_module import ParsedModule
from nbkit.grading.source.queries import imports_numpy


class ProgramRunner:
    """A loaded attempt, in which reference stubs replace the steps that are blank or raise.

    Attributes:
        solution: The entry point, or None if the module has none.
        entry_point_description: What `solution` calls, or None if the module defines it itself.
        classifier: The skeleton's class, or None outside the skeleton.
        load_exceptions: The exceptions that the top-level statements raised.
        load_output: What the top-level statements printed.
    """

    def __init__(
        self, compiled: CompiledModule, conventions: StepConventions, environment: Environment
    ) -> None:
        self.compiled, self.conventions, self.environment = compiled, conventions, environment
        self.reload()

    def reload(self) -> None:
        """Execute the attempt in a new module, discarding the state that earlier runs left.

        This sets all attributes that the class docstring lists, and installs the hooks on the
        steps.
        """
        self._capture = OutputCapture(self.environment.on_output)
        self._interceptor = StepInterceptor(self.conventions)
        path = self.environment.scratch_directory / "attempt.py"
        with self._isolate_call(None, keep_output=True):
            namespace, self.load_exceptions = execute_module(
                self.compiled, path, self._capture.print_values
            )
        self.load_output = self._capture.get_output()
        self.solution, self.entry_point_description = namespace.get("solution"), None
        # Searching the tree is too slow for every reload of a module that does not need it.
        if not callable(self.solution):
            self.solution, self.entry_point_description = resolve_entry_point(
                namespace,
                list_entry_candidates(self.compiled.tree),
                imports_numpy(self.compiled.tree),
            )
        self.classifier = find_skeleton_class(namespace) if self.conventions.uses_skeleton else None
        if self.classifier:
            self._interceptor.install_hooks(self.classifier)

    def run(self, case: Case, options: RunOptions = DEFAULT_OPTIONS) -> RunResult:
        """Call `solution` on a copy of `case` in the loaded module, and return what happened.

        The steps without code and `options.stubbed_steps` are replaced with reference code. If
        `options.setup_case` is set, that case runs first. Afterward, step 3 is called directly on
        the first `options.density_row_count` test rows. Exceptions are recorded in the result, not
        raised.
        """
        if options.setup_case:
            self.run(options.setup_case, RunOptions(options.stubbed_steps, density_row_count=0))
        stubbed_steps = self.conventions.steps_without_code | options.stubbed_steps
        run = self._interceptor.run = RunResult(stubbed_steps, options.stub_on_error)
        with self._isolate_call(case, options.capture_output) as caught_warnings:
            self._call_solution(case, run)
        run.exceptions = {
            step: self._find_root_cause(item) for step, item in run.exceptions.items()
        }
        run.captured_output = self._capture.get_output()
        messages = (
            LineMessage(
                item.lineno if item.filename == ATTEMPT_FILENAME else None, str(item.message)
            )
            for item in caught_warnings
        )
        run.warnings = sorted(dict.fromkeys(messages), key=lambda warning: not warning.line)
        if run.step_outputs:
            with self._isolate_call(case, keep_output=False):
                self._interceptor.inspect_model(
                    sorted(set(case.y_train)), min(options.density_row_count, len(case.x_test))
                )
        return run

    def _find_root_cause(self, exception: ExceptionInfo) -> ExceptionInfo:
        """Return the item of `load_exceptions` that caused `exception`, or else `exception`.

        A NameError has such a cause if the top-level statement that should bind the name raised.
        """
        for cause in self.load_exceptions if exception.type_name == "NameError" else []:
            module = ParsedModule(self.compiled.source, self.compiled.tree)
            binding = module.bindings[module.tree].get(exception.quoted_name)
            if binding and module.get_statement(binding) is module.find_statement(cause.line or 0):
                return cause
        return exception

    def _call_solution(self, case: Case, run: RunResult) -> None:
        """Call `solution` on a copy of `case`, and store its output or its exception in `run`."""
        assert self.solution
        x_train, x_test = ([list(row) for row in rows] for rows in (case.x_train, case.x_test))
        # A platform parses the labels from text, so equal labels must not be one object.
        y_train = json.loads(json.dumps(case.y_train))
        try:
            output = self.solution(x_train, y_train, x_test)
            run.output = snapshot_value(output)
            if not self.entry_point_description:
                run.type_warning = describe_return_type_issue(output, case.y_train)
        except BaseException as error:  # This includes SystemExit.
            run.exceptions[Step.OUTPUT] = capture_exception(error)

    @contextlib.contextmanager
    def _isolate_call(
        self, case: Case | None, keep_output: bool
    ) -> Iterator[list[warnings.WarningMessage]]:
        """Run the `with` block as one call into the attempt, and yield the list of caught warnings.

        Side effects are restricted, the supervisor's time limit applies, and printed output is
        captured, and stored if `keep_output` is true. `case` is the input, or None while the module
        loads.
        """
        call = self.compiled.source if self.compiled.is_patched else case
        with (
            restrict_side_effects(self.environment.scratch_directory),
            self.environment.monitor_call(call),
            self._capture.capture_call(keep_output) as caught_warnings,
        ):
            yield caught_warnings
