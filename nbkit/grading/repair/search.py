"""Search for patches that correct wrong values, within a work budget."""

import functools
from collections.abc import Callable, Collection, Iterator

from nbkit.grading.execution.instrumentation import InstrumentedRunner, ValueTrace
from nbkit.grading.execution.loader import COMPILE_ERRORS
from nbkit.grading.mistakes import Mistake
from nbkit.grading.oracle.intermediates import CHECKPOINTS
from nbkit.grading.repair.acceptance import (
    Decision,
    PatchEffect,
    decide_edge_case_patch,
    decide_value_patch,
)
from nbkit.grading.repair.candidates import generate_error_candidates, generate_value_candidates
from nbkit.grading.repair.config import SEARCH_CONFIG
from nbkit.grading.repair.evaluation import Evaluation, Objective, evaluate_program, trace_objective
from nbkit.grading.repair.localization import compute_location_costs, find_first_anomalous_node
from nbkit.grading.repair.operators import OPERATORS
from nbkit.grading.repair.operators.context import OperatorContext
from nbkit.grading.repair.patches import AppliedPatch, RepairOperator
from nbkit.grading.repair.program_cache import ProgramCache
from nbkit.grading.repair.search_loop import Assessment, search_candidates
from nbkit.grading.report import NO_STEPS, Step
from nbkit.grading.source.revision import Revision
from nbkit.grading.source.skeleton import find_enclosing_step

_RESCALING_TITLE = "features rescaled inconsistently"
_RESCALING_MESSAGE = (
    "Naive Bayes does not need rescaled features. If you rescale them, use the statistics of the "
    "training rows for the test rows too."
)


class PatchSearch:
    """The search for one program's patches, starting from the revision `start`, which must run."""

    def __init__(self, programs: ProgramCache, start: Revision) -> None:
        self.programs, self._spent_work = programs, 0
        program = programs.get_program(start.source)
        case, validation_case = programs.get_localization_cases(start.source)
        compensated_steps = programs.get_diagnosis(start.source).compensated_steps
        # The nominal objective. No patch may lose a checkpoint on it.
        self.nominal = Objective(
            program.conventions, program.tree, case, compensated_steps, validation_case
        )
        # Operators compare the nodes of several runs, so each source has only one value tracer.
        self._get_value_tracer = functools.cache(
            functools.partial(self._build_tracer, capture_values=True)
        )
        self._evaluate = functools.cache(evaluate_program)
        # Example code that raises while the module loads does so in every candidate.
        self._load_exception_count = len(program.runner.load_exceptions)

    def evaluate_revision(
        self,
        revision: Revision,
        objective: Objective | None = None,
        stubbed_steps: frozenset[Step] = NO_STEPS,
    ) -> Evaluation:
        """Return the cached evaluation of `revision`, with the value of every expression.

        `objective` defaults to the nominal test case, and `stubbed_steps` are replaced by stubs.
        This is too slow to do for every candidate.
        """
        tracer = self._get_value_tracer(revision.source)
        return self._evaluate(tracer, objective or self.nominal, stubbed_steps)

    def evaluate_candidate(
        self,
        source: str,
        objective: Objective,
        stubbed_steps: frozenset[Step] = NO_STEPS,
        baseline: Evaluation | None = None,
    ) -> Evaluation | None:
        """Evaluate the patched `source` against `objective`, and add the work to the budget.

        Return None if `source` cannot be run, hung in an earlier search or, compared with
        `baseline`, adds an exception or changes no value.
        """
        self._spent_work += SEARCH_CONFIG.work_per_candidate + len(source)
        try:
            tracer = (
                None
                if source in self.programs.request.skipped_sources
                else self._build_tracer(source)
            )
        except COMPILE_ERRORS:
            return None
        if (
            not tracer
            or not tracer.runner.solution
            or len(tracer.runner.load_exceptions) > self._load_exception_count
        ):
            return None
        trace = trace_objective(tracer, objective, stubbed_steps)
        self._spent_work += max(
            trace.event_count, len(trace.numbers) // SEARCH_CONFIG.numbers_per_work_unit
        )
        # Most candidates end here, which saves checking their values against the oracle.
        if baseline and not _can_be_improvement(trace, baseline.trace):
            return None
        return evaluate_program(tracer, objective, stubbed_steps, trace)

    def find_patch_sequence(
        self, revision: Revision, stubbed_steps: frozenset[Step]
    ) -> list[PatchEffect]:
        """Patch `revision` repeatedly, until it passes the nominal objective or no patch helps."""
        effects: list[PatchEffect] = []
        while len(effects) < SEARCH_CONFIG.max_patch_count and (
            found := self._find_patch_or_pair(revision, stubbed_steps)
        ):
            effects += found
            revision = effects[-1].patch.after
        return effects

    def find_edge_case_patch(
        self,
        revision: Revision,
        objective: Objective,
        mistake: Mistake | None,
        count_failures: Callable[[str], float],
    ) -> AppliedPatch | None:
        """Return a patch for the edge case in `objective` that preserves nominal results, or None.

        With a `mistake`, only its operators are tried. The patch must reduce `count_failures` of
        the source; that function is slow, so only the best candidates reach it.
        """
        before, nominal_before = (
            self.evaluate_revision(revision, objective),
            self.evaluate_revision(revision),
        )
        work_limit, checked_patches = self._allocate_work(), []

        def is_repaired(patch: AppliedPatch) -> bool:
            """Return whether `patch` reduces the number of failures, and count this check."""
            checked_patches.append(patch)
            return count_failures(patch.after.source) < count_failures(revision.source)

        def assess_candidate(patch: AppliedPatch) -> Assessment:
            """Decide on `patch` from its effect on the special and the nominal input."""
            after = self.evaluate_candidate(patch.after.source, objective)
            if (
                not after
                or not after.passed_checkpoints >= before.passed_checkpoints
                or not (mistake or after.passes)
            ):
                return Assessment(patch, Decision.NO_PROGRESS)
            if not (nominal_after := self.evaluate_candidate(patch.after.source, self.nominal)):
                return Assessment(patch, Decision.DOES_NOT_RUN)
            decision = decide_edge_case_patch(
                after, PatchEffect(patch, nominal_before, nominal_after)
            )
            if decision is Decision.PASSES and not is_repaired(patch):
                decision = Decision.MISTAKE_REMAINS
            return Assessment(patch, decision, (not after.exception, len(after.passed_checkpoints)))

        operators = [
            operator for operator in OPERATORS if not mistake or mistake in operator.repairs
        ]
        ranked = search_candidates(
            self._generate_candidates(
                revision, objective, NO_STEPS, operators, [mistake] if mistake else []
            ),
            assess_candidate,
            lambda: (
                self._spent_work >= work_limit
                or len(checked_patches) == SEARCH_CONFIG.max_detector_checks
            ),
        )
        # A partial patch counts too, because another fault may keep the predictions wrong.
        patch = next(
            filter(
                is_repaired, (item.patch for item in ranked[: SEARCH_CONFIG.max_detector_checks])
            ),
            None,
        )
        return patch and self._measure_effect(patch, objective, NO_STEPS).patch

    def _find_patch_or_pair(
        self, revision: Revision, stubbed_steps: frozenset[Step]
    ) -> list[PatchEffect]:
        """Return the best single patch, else two patches that only help together, else nothing.

        Return [] too if `revision` passes, or lacks a file or a module, which a patch could only
        bypass.
        """
        before = self.evaluate_revision(revision, self.nominal, stubbed_steps)
        if before.passes or (before.exception and before.exception.is_missing_resource):
            return []
        mistakes = self.programs.get_diagnosis(revision.source).mistakes
        work_limit = self._allocate_work()
        beam = self._rank_patches(
            revision, stubbed_steps, mistakes, work_limit, SEARCH_CONFIG.single_patch_fraction
        )
        for rank, (patch, decision, _) in enumerate(beam):
            first = self._measure_effect(patch, self.nominal, stubbed_steps)
            # A rescaling is removed only after the whole search has found no better patch.
            if decision.is_accepted or decision is Decision.REMOVES_RESCALING:
                return [first]
            for other in self._rank_patches(
                patch.after, stubbed_steps, mistakes, work_limit, 1 / (len(beam) - rank)
            )[:1]:
                second = self._measure_effect(other.patch, self.nominal, stubbed_steps)
                if (
                    other.decision.is_accepted
                    and decide_value_patch(second._replace(before=before)).is_accepted
                ):
                    return [first, second]
        return []

    def _rank_patches(
        self,
        revision: Revision,
        stubbed_steps: frozenset[Step],
        mistakes: set[Mistake],
        work_limit: float,
        work_fraction: float,
    ) -> list[Assessment]:
        """Return the best few accepted or partial patches for `revision` on the nominal objective.

        The operators for `mistakes` are tried first. The search may use `work_fraction` of the work
        that remains until `work_limit`.
        """
        before = self.evaluate_revision(revision, self.nominal, stubbed_steps)
        limit = self._spent_work + work_fraction * (work_limit - self._spent_work)

        def assess_candidate(patch: AppliedPatch) -> Assessment:
            """Decide on `patch` from its effect on the nominal objective."""
            if not (
                after := self.evaluate_candidate(
                    patch.after.source, self.nominal, stubbed_steps, before
                )
            ):
                return Assessment(patch, Decision.DOES_NOT_RUN)
            effect = PatchEffect(patch, before, after)
            decision = decide_value_patch(effect)
            partial_fitness = len(effect.gained_checkpoints), after.valid_value_count
            return Assessment(
                patch, decision, effect.fitness_key if decision.is_accepted else partial_fitness
            )

        operators = [operator for operator in OPERATORS if not operator.is_for_edge_cases]
        candidates = self._generate_candidates(
            revision, self.nominal, stubbed_steps, operators, mistakes
        )
        ranked = search_candidates(candidates, assess_candidate, lambda: self._spent_work >= limit)
        return ranked[: SEARCH_CONFIG.beam_width]

    def _measure_effect(
        self, applied: AppliedPatch, objective: Objective, stubbed_steps: frozenset[Step]
    ) -> PatchEffect:
        """Return the effect of `applied` on `objective`, with `stubbed_steps` replaced by stubs.

        The patch in the result also has the step and the checkpoint that it corrects.
        """
        before = self.evaluate_revision(applied.before, objective, stubbed_steps)
        after = self.evaluate_revision(applied.after, objective, stubbed_steps)
        old_lines, new_lines = (
            [node.lineno for node in item.anomalous_nodes] for item in (before, after)
        )
        # A patch that leaves the same anomalies, as for an early return, corrects no value.
        gained = (
            after.passed_checkpoints - before.passed_checkpoints if old_lines != new_lines else ()
        )
        checkpoint = next((name for name in CHECKPOINTS if name in gained), None)
        if before.rescales_features and not after.rescales_features:
            applied = applied._replace(
                patch=applied.patch._replace(title=_RESCALING_TITLE, message=_RESCALING_MESSAGE)
            )
        return PatchEffect(
            applied._replace(step=before.first_failed_step, checkpoint=checkpoint), before, after
        )

    def _generate_candidates(
        self,
        revision: Revision,
        objective: Objective,
        stubbed_steps: frozenset[Step],
        operators: list[RepairOperator],
        mistakes: Collection[Mistake],
    ) -> Iterator[AppliedPatch]:
        """Localize the failure of `revision` on `objective`, and yield candidates for it.

        Those for an exception come first, since an earlier patch may have uncovered it. Then follow
        the candidates of `operators`, starting with the operators for `mistakes`.
        """
        self._spent_work += SEARCH_CONFIG.work_per_round
        evaluation = self.evaluate_revision(revision, objective, stubbed_steps)
        if not mistakes or objective is self.nominal:
            yield from generate_error_candidates(revision, evaluation.exception)
        # Operators infer what each variable holds from a nominal run of the same tracer.
        nominal = self.evaluate_revision(revision, self.nominal, stubbed_steps)
        anomaly = find_first_anomalous_node(evaluation, objective.oracle)
        context = OperatorContext(
            nominal.trace.module, nominal.trace.values, self.nominal, evaluation.exception, anomaly
        )
        # A patch in a later step could only offset the fault of the first failing step.
        last_step = (evaluation is nominal and nominal.first_failed_step) or Step.OUTPUT
        locked_steps = evaluation.trace.run.stubbed_steps | {
            step for step in Step if step > last_step
        }
        location_costs = {
            statement: cost
            for statement, cost in compute_location_costs(evaluation, objective).items()
            if find_enclosing_step(context, statement) not in locked_steps
        }
        yield from generate_value_candidates(revision, context, location_costs, operators, mistakes)

    def _build_tracer(self, source: str, capture_values: bool = False) -> InstrumentedRunner:
        """Return a runner that records the floats of `source`; all values if `capture_values`."""
        is_patched = source != self.programs.request.source
        return InstrumentedRunner(
            source, is_patched, self.nominal.conventions, self.programs.environment, capture_values
        )

    def _allocate_work(self) -> int:
        """Return the work limit for the next fault, as a value of `_spent_work`."""
        allowance = min(
            SEARCH_CONFIG.max_work_per_fault, SEARCH_CONFIG.max_total_work - self._spent_work
        )
        return self._spent_work + max(allowance, SEARCH_CONFIG.min_work_per_fault)


def _can_be_improvement(trace: ValueTrace, baseline: ValueTrace) -> bool:
    """Return whether `trace` differs from `baseline` in some way other than a new exception."""
    adds_exception = trace.run.exceptions and not baseline.run.exceptions
    return not adds_exception and (trace.run != baseline.run or trace.numbers != baseline.numbers)
