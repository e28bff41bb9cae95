"""Load one source and query its behavior."""

__lazy_modules__ = ["cProfile"]

import ast
import cProfile
import functools
from typing import Any

from nbkit.cases.model import Case
from nbkit.grading.checks.conventions import infer_conventions, infer_static_conventions
from nbkit.grading.checks.step_checks import CaseResult, check_run
from nbkit.grading.checks.suite_results import FailuresByStep, group_failures_by_step
from nbkit.grading.execution.instrumentation import InstrumentedRunner, ValueTrace
from nbkit.grading.execution.loader import COMPILE_ERRORS, compile_source
from nbkit.grading.execution.options import DEFAULT_OPTIONS, SOLUTION_ONLY, Environment, RunOptions
from nbkit.grading.execution.results import (
    INFINITE_LOOP,
    ExceptionInfo,
    RunResult,
    capture_exception,
)
from nbkit.grading.execution.runner import ProgramRunner
from nbkit.grading.inputs import suite
from nbkit.grading.inputs.probes import build_small_probe
from nbkit.grading.inputs.transforms import build_setup_case
from nbkit.grading.oracle.reference import mask_ambiguous_rows
from nbkit.grading.report import ATTEMPT_FILENAME, NO_STEPS, SKELETON_STEPS, GradingRequest, Step
from nbkit.grading.source.placeholders import find_placeholder_functions
from nbkit.grading.source.queries import (
    find_infinite_loops,
    find_reachable_functions,
    imports_numpy,
)
from nbkit.reference.source import STEP_METHOD_NAMES


class ProgramLoadError(Exception):
    """The source cannot be run. `exception` is the cause, or None if it has no entry point."""

    def __init__(self, exception: ExceptionInfo | None) -> None:
        self.exception = exception


class ProgramUnderTest:
    """One source, loaded, whose every run starts from the state of a first call.

    Raises:
        ProgramLoadError: `request.source` does not compile, loops forever, has no entry point,
            or depends on an unimplemented function other than a step of the skeleton.
    """

    def __init__(self, request: GradingRequest, environment: Environment) -> None:
        self.request, self.source = request, request.source
        try:
            compiled = compile_source(request.source, request.is_patched)
        except COMPILE_ERRORS as error:
            raise ProgramLoadError(capture_exception(error)) from error
        self.tree = compiled.tree
        if imports_numpy(self.tree):
            import numpy  # noqa: F401  The import must not count toward the attempt's timeout.
        if line := self._find_reached_infinite_loop(environment):
            raise ProgramLoadError(ExceptionInfo(INFINITE_LOOP, "", line))
        self.conventions = infer_conventions(compiled, request.drill_step, environment)
        self.runner = ProgramRunner(compiled, self.conventions, environment)
        if not self.runner.solution:
            raise ProgramLoadError(next(iter(self.runner.load_exceptions), None))
        if functions := self._find_required_placeholders():
            names = ", ".join(dict.fromkeys(f"`{function.name}`" for function in functions))
            message = f"This code is not implemented yet: {names}."
            raise ProgramLoadError(
                ExceptionInfo("NotImplementedError", message, functions[0].lineno)
            )

    @functools.cached_property
    def suite_results(self) -> list[CaseResult]:
        """The checked result of each case of the grading suite.

        The cases run in order in one newly loaded module, as on a platform.
        """
        self.runner.reload()
        cases = suite.build_suite(self.request.strict)
        return [check_run(case, self.runner.run(case), self.conventions) for case in cases]

    @property
    def suite_failures(self) -> FailuresByStep:
        """The items of `suite_results` that count as failures, by step."""
        return group_failures_by_step(self.conventions, self.suite_results)[0]

    @functools.cached_property
    def is_deterministic(self) -> bool:
        """Whether two freshly loaded modules give the same results on the same input."""
        return self._summarize_probe_run(None) == self._summarize_probe_run(None)

    @functools.cached_property
    def leaks_state(self) -> bool:
        """Whether an earlier call of `solution` changes the results of a later one.

        This is False for a nondeterministic program, whose results differ anyway.
        """
        setup_case = build_setup_case(build_small_probe())
        return self.is_deterministic and (
            self._summarize_probe_run(setup_case) != self._summarize_probe_run(None)
        )

    @functools.cached_property
    def value_tracer(self) -> InstrumentedRunner:
        """A runner that records the values of every expression."""
        return InstrumentedRunner.from_runner(self.runner, capture_values=True)

    @functools.cached_property
    def number_tracer(self) -> InstrumentedRunner:
        """A faster runner that records only the floats that the program computes."""
        return InstrumentedRunner.from_runner(self.runner)

    def run(self, case: Case, options: RunOptions = DEFAULT_OPTIONS) -> RunResult:
        """Call `solution` on `case`, after reloading the module if it keeps state between calls."""
        if self.leaks_state:
            self.runner.reload()
        return self.runner.run(case, options)

    def trace_values(self, case: Case, options: RunOptions = SOLUTION_ONLY) -> ValueTrace:
        """Run `case` and return the values of every expression."""
        return self.value_tracer.run(case, options)

    def trace_numbers(self, case: Case, stubbed_steps: frozenset[Step] = NO_STEPS) -> list[float]:
        """Run `case` and return every float that the program computes, in order.

        Reference code replaces `stubbed_steps`.
        """
        return self.number_tracer.run(case, RunOptions(stubbed_steps, density_row_count=0)).numbers

    def check_case(self, case: Case, options: RunOptions = DEFAULT_OPTIONS) -> CaseResult:
        """Run `case` and compare each step and the output with the oracle.

        Test rows on which correct solutions may disagree are ignored. With `options.setup_case`,
        only failures that the setup call causes are reported: if `case` also fails without that
        call, the result has empty `step_checks`.
        """
        if options.setup_case:
            first_call = self.check_case(case, options._replace(setup_case=None))
            if first_call.has_failed:
                return first_call._replace(step_checks={})
        return check_run(mask_ambiguous_rows(case), self.run(case, options), self.conventions)

    def predict_labels(
        self, case: Case, stubbed_steps: frozenset[Step] = NO_STEPS
    ) -> list[Any] | None:
        """Run `case` with reference code for `stubbed_steps`, and return one label per test row.

        Return None if the program raises or does not produce that many labels, as `extract_labels`
        describes.
        """
        run = self.run(case, RunOptions(stubbed_steps, density_row_count=0))
        return self.extract_labels(run, case)

    def extract_labels(self, run: RunResult, case: Case) -> list[Any] | None:
        """Return the predicted labels in `run`, one per test row of `case`, or None.

        The labels are step 4's results if the program uses the skeleton, and otherwise the return
        value of `solution`. Return None if that step raised, if it was stubbed other than by a
        one-step drill, or if the number of labels is wrong.
        """
        step, labels = (
            (Step.PREDICTION, run.step_4_labels)
            if self.conventions.uses_skeleton
            else (Step.OUTPUT, run.output)
        )
        if step in run.stubbed_steps - self.conventions.excluded_steps or step in run.exceptions:
            return None
        return labels if isinstance(labels, list) and len(labels) == len(case.x_test) else None

    def get_reportable_step(self, step: Step) -> Step | None:
        """Return the step to report for a mistake that shows in `step`; None without a skeleton.

        A mistake that shows in a step that a drill excludes is caused by the requested step.
        """
        if step in self.conventions.excluded_steps:
            return min(set(SKELETON_STEPS) - self.conventions.excluded_steps, default=None)
        return step if self.conventions.uses_skeleton else None

    def _summarize_probe_run(self, setup_case: Case | None) -> str:
        """Reload the module, run any `setup_case` and then a small probe, and summarize that run.

        The summary has the output, the results of steps 1, 2 and 4, and any exception types. It
        is text so that NaNs compare equal.
        """
        self.runner.reload()
        run = self.runner.run(build_small_probe(), SOLUTION_ONLY._replace(setup_case=setup_case))
        return run.summarize_outcome() + repr(run.step_outputs)

    def _find_required_placeholders(self) -> list[ast.FunctionDef]:
        """Return the unimplemented functions that keep the program from working, or [].

        The program runs on a small generated case. If it calls an unimplemented function and fails,
        return every unimplemented function that the called functions can reach. The steps of the
        skeleton are never included, because reference code replaces them.
        """
        step_names = STEP_METHOD_NAMES.values() if self.conventions.uses_skeleton else ()
        placeholders = [
            item for item in find_placeholder_functions(self.tree) if item.name not in step_names
        ]
        if not placeholders:
            return []
        with cProfile.Profile(builtins=False) as profile:
            result = self.check_case(build_small_probe())
        profile.create_stats()
        called_names = {name for filename, _, name in profile.stats if filename == ATTEMPT_FILENAME}
        if not result.has_failed or called_names.isdisjoint(item.name for item in placeholders):
            return []
        # The first placeholder usually ends the run before the others are called.
        reachable = find_reachable_functions(self.tree, called_names)
        return [function for function in placeholders if function in reachable]

    def _find_reached_infinite_loop(self, environment: Environment) -> int | None:
        """Return the line of a `while` loop that cannot end and that a run enters, or None.

        Candidates are found statically. A run in `environment` on a small generated case, limited
        by its number of evaluations, confirms one without waiting for a timeout.
        """
        if not find_infinite_loops(self.tree):
            return None
        conventions = infer_static_conventions(self.tree, self.source, self.request.drill_step)
        tracer = InstrumentedRunner(
            self.source, self.request.is_patched, conventions, environment, capture_values=True
        )
        if not tracer.runner.solution:
            return None
        trace = tracer.run(
            build_small_probe(), RunOptions(stub_on_error=False, density_row_count=1)
        )
        loops = find_infinite_loops(trace.module.tree)
        entered_lines = (loop.lineno for loop in loops if any(trace.values.get(loop.test, [])))
        is_stopped = any(
            exception.type_name == INFINITE_LOOP for exception in trace.run.list_exceptions()
        )
        return next(entered_lines, None) if is_stopped else None


def has_distinct_labels(labels: list[Any] | None) -> bool:
    """Return whether `labels` contains at least two different values."""
    return len(set(map(repr, labels or []))) > 1
