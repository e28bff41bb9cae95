"""Measure how much of the calculation a program gets right on one case."""

import ast
import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nbkit.cases.model import Case
from nbkit.grading.checks.step_checks import CaseResult, check_run
from nbkit.grading.checks.suite_results import group_failures_by_step
from nbkit.grading.execution.instrumentation import InstrumentedRunner, ValueTrace
from nbkit.grading.execution.options import DEFAULT_OPTIONS, RunOptions, StepConventions
from nbkit.grading.execution.results import ExceptionInfo
from nbkit.grading.oracle.intermediates import CHECKPOINTS, Array, IntermediateOracle
from nbkit.grading.oracle.reference import mask_ambiguous_rows
from nbkit.grading.oracle.tolerances import MAX_VARIANCE_EPSILON
from nbkit.grading.report import NO_STEPS, SKELETON_STEPS, Step
from nbkit.grading.source.parsed_module import Node

# A fault in step 3 shows on any row. The second row is for a case whose first row is special.
DENSITY_ROW_COUNT = 2
# In the skeleton, the output of each of these steps is checked and counts as a checkpoint.
STEP_CHECKPOINTS: dict[Step, str] = {
    Step.STATISTICS: "step 1",
    Step.PRIORS: "step 2",
    Step.DENSITY: "step 3",
}


@dataclass(eq=False)
class Objective:
    """A test case that a patched program must pass, with the oracle for its values."""

    conventions: StepConventions
    # The program whose epsilon and value of pi the oracle adopts.
    tree: ast.Module
    case: Case
    # Steps whose unusual output a later step compensates for. They are not checked.
    compensated_steps: frozenset[Step] = NO_STEPS
    # The same training data with more test rows, because a few rows can be right by chance.
    validation_case: Case | None = None
    options: RunOptions = DEFAULT_OPTIONS

    def __post_init__(self) -> None:
        self.case = mask_ambiguous_rows(self.case)
        self.validation_case = self.validation_case and mask_ambiguous_rows(self.validation_case)
        self.oracle = IntermediateOracle(self.tree, self.case)


class Evaluation(NamedTuple):
    """How far one run of a program got toward an objective."""

    trace: ValueTrace
    case_result: CaseResult
    passed_checkpoints: frozenset[str]
    # The expressions that computed a value which no correct calculation has, in execution order.
    anomalous_nodes: list[Node]
    # The number of distinct values of the other expressions. It rises before a checkpoint passes.
    valid_value_count: int
    passes: bool
    # The program standardizes its features, so the oracle does not know its intermediate values.
    rescales_features: bool

    @property
    def first_failed_step(self) -> Step | None:
        """The first failing step of the skeleton, or None if only the output is known to fail."""
        return next(filter(self.case_result.step_checks.get, SKELETON_STEPS), None)

    @property
    def exception(self) -> ExceptionInfo | None:
        """The exception of the first step that raised one."""
        return next(filter(None, map(self.case_result.get_exception, Step)), None)

    @property
    def has_correct_predictions(self) -> bool:
        """Whether the output of `solution` was checked and is correct."""
        step_checks = self.case_result.step_checks
        return Step.OUTPUT in step_checks and not step_checks[Step.OUTPUT]

    @property
    def anomalous_line_count(self) -> int:
        """The number of lines that compute an anomalous value."""
        return len({node.lineno for node in self.anomalous_nodes})

    @property
    def first_failed_checkpoint(self) -> str | None:
        """The earliest checkpoint of the calculation that does not pass."""
        return next((name for name in CHECKPOINTS if name not in self.passed_checkpoints), None)


def trace_objective(
    tracer: InstrumentedRunner, objective: Objective, stubbed_steps: frozenset[Step]
) -> ValueTrace:
    """Run the case of `objective` under `tracer`, with `stubbed_steps` replaced by stubs."""
    # Without a step 4, only the grader's own calls make step 3 compute its values.
    lacks_step_4 = Step.PREDICTION in objective.conventions.steps_without_code
    row_count = len(objective.case.x_test) if lacks_step_4 else DENSITY_ROW_COUNT
    options = objective.options._replace(stubbed_steps=stubbed_steps, density_row_count=row_count)
    return tracer.run(objective.case, options)


@np.errstate(all="ignore")
def evaluate_program(
    tracer: InstrumentedRunner,
    objective: Objective,
    stubbed_steps: frozenset[Step] = NO_STEPS,
    trace: ValueTrace | None = None,
) -> Evaluation:
    """Evaluate the program of `tracer` against `objective`, reusing `trace` if it is given."""
    trace = trace or trace_objective(tracer, objective, stubbed_steps)
    case_result = check_run(objective.case, trace.run, objective.conventions)
    for step in objective.compensated_steps:
        case_result.step_checks.pop(step, None)
    passes = _is_passing(case_result)
    if passes and (validation_case := objective.validation_case):
        options = objective.options._replace(stubbed_steps=stubbed_steps, density_row_count=1)
        validation_run = tracer.run(validation_case, options).run
        passes = _is_passing(check_run(validation_case, validation_run, objective.conventions))
    numbers, node_indices = np.array(trace.numbers), np.array(trace.node_indices, int)
    is_valid = objective.oracle.match_valid_values(numbers) | _match_epsilons(numbers, node_indices)
    anomalous_indices = list(dict.fromkeys(node_indices[~is_valid].tolist()))
    # In single precision, one value that is computed in two ways counts once.
    valid_values = np.abs(numbers[~np.isin(node_indices, anomalous_indices)]).astype(np.float32)
    return Evaluation(
        trace=trace,
        case_result=case_result,
        passed_checkpoints=_find_passed_checkpoints(trace, case_result, objective),
        anomalous_nodes=[trace.nodes[index] for index in anomalous_indices],
        valid_value_count=len(np.unique(valid_values)),
        passes=passes,
        rescales_features=objective.oracle.detect_rescaling(trace.numbers),
    )


def _find_passed_checkpoints(
    trace: ValueTrace, case_result: CaseResult, objective: Objective
) -> frozenset[str]:
    """Return the names of the checkpoints that the run in `trace` passes.

    These are the quantities whose values it computes, the steps that pass in `case_result`, and
    everything in a stubbed or empty step. Quantities that depend on a step that raised are
    excluded.
    """
    # A step that raised was replaced by its stub, so what depends on it is not the program's work.
    raising_steps = STEP_CHECKPOINTS.keys() & trace.run.exceptions
    unearned = {
        name
        for name, checkpoint in CHECKPOINTS.items()
        if any(step < checkpoint.step for step in raising_steps & _get_prerequisite_steps(name))
    }
    passed = objective.oracle.find_passed_checkpoints(trace.numbers, unearned)
    checks = {} if Step.STATISTICS in raising_steps else case_result.step_checks
    passed |= {
        name for step, name in STEP_CHECKPOINTS.items() if step in checks and not checks[step]
    }
    return frozenset(
        passed
        | {
            name
            for name, checkpoint in CHECKPOINTS.items()
            if checkpoint.step in trace.run.stubbed_steps
        }
    )


@functools.cache
def _get_prerequisite_steps(checkpoint: str) -> frozenset[Step]:
    """Return the steps of all the direct and indirect prerequisites of `checkpoint`."""
    prerequisites = CHECKPOINTS[checkpoint].prerequisites
    steps = frozenset(CHECKPOINTS[name].step for name in prerequisites)
    return steps.union(*map(_get_prerequisite_steps, prerequisites))


def _is_passing(case_result: CaseResult) -> bool:
    """Return whether `case_result` has no failure that the grading suite would count."""
    if case_result.run.stubbed_steps:
        return not case_result.has_failed
    return not group_failures_by_step(case_result.conventions, [case_result])[0]


def _match_epsilons(numbers: Array, node_indices: Array) -> Array:
    """Return a mask of the `numbers` whose expression is a small constant, such as 10 ** -9."""
    is_epsilon = abs(numbers) <= MAX_VARIANCE_EPSILON
    varying_indices = [
        index
        for index in set(node_indices[is_epsilon].tolist())
        if np.ptp(numbers[node_indices == index]) != 0
    ]
    return is_epsilon & ~np.isin(node_indices, varying_indices) if varying_indices else is_epsilon
