"""The generate-and-validate loop that every phase of the repair uses."""

import functools
import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from nbkit.grading.checks.constraints import find_violations
from nbkit.grading.debug_log import log_debug
from nbkit.grading.execution.loader import find_syntax_error
from nbkit.grading.repair.acceptance import Acceptance, Decision
from nbkit.grading.repair.config import SEARCH_CONFIG
from nbkit.grading.repair.patches import AppliedPatch


class Assessment(NamedTuple):
    """A policy's decision on one candidate."""

    patch: AppliedPatch
    decision: Decision
    # Ranks candidates that are both accepted or both partial; larger is better.
    fitness: tuple[int, ...] = ()


def search_candidates(
    candidates: Iterable[AppliedPatch],
    assess: Callable[[AppliedPatch], Assessment],
    is_exhausted: Callable[[], bool] = lambda: False,
) -> list[Assessment]:
    """Apply the policy `assess` to `candidates` until one is conclusive or `is_exhausted()`.

    Return the accepted and then the partial assessments, each with the fittest first; of two equal
    ones, the earlier wins. Whatever the policy, a candidate that changes starter code or adds
    another violation of the platform's restrictions is rejected.
    """
    kept: list[Assessment] = []
    remaining_count = SEARCH_CONFIG.max_candidates_after_accept
    for patch in candidates:
        _, decision, fitness = assess(patch)
        if decision.acceptance and _count_violations(patch.after.source) > _count_violations(
            patch.before.source
        ):
            decision = Decision.ADDS_VIOLATION
        log_debug(
            f"{patch.operator.name} line {patch.reported_lines[0]} cost {patch.patch.cost:.2f}: "
            f"{decision.acceptance.name.lower()}, {decision.reason}"
        )
        remaining_count -= any(item.decision.is_accepted for item in kept)
        if decision.acceptance is not Acceptance.REJECT:
            kept.append(Assessment(patch, decision, fitness))
        if decision.acceptance is Acceptance.CONCLUSIVE or not remaining_count or is_exhausted():
            break
    return sorted(kept, key=lambda item: (item.decision.is_accepted, item.fitness), reverse=True)


@functools.lru_cache
def _count_violations(source: str) -> float:
    """Return how many restrictions `source` violates, or infinity if it does not compile."""
    if find_syntax_error(source):
        return math.inf
    # Starter code that is intact is correct, so it is protected outside a drill too.
    return sum(len(item.lines) or 1 for item in find_violations(source, in_drill=True))
