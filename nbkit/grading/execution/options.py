"""The settings under which a program runs."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from nbkit.cases.model import Case
from nbkit.grading.oracle.reference import compute_saturating_exp
from nbkit.grading.report import NO_STEPS, Step

# Wraps each call into the attempt, so that the supervisor can charge the time to it. The argument
# identifies the call: the input case, the patched source, or None while the module loads.
CallMonitor = Callable[[Case | str | None], contextlib.AbstractContextManager[object]]


class Environment(NamedTuple):
    """What the grading process provides to every run."""

    # The attempt's working directory, and the only one that it may write to.
    scratch_directory: Path
    monitor_call: CallMonitor = contextlib.nullcontext
    # Receives captured output as it is written, so that a timeout does not lose it.
    on_output: Callable[[bytes], None] | None = None


class RunOptions(NamedTuple):
    """The options of one call of `solution`."""

    # The steps to replace with reference stubs, besides the unimplemented ones.
    stubbed_steps: frozenset[Step] = NO_STEPS
    # Replace a step that raises with its stub, so that the later steps still run. If False, the
    # run behaves as it does for the learner.
    stub_on_error: bool = True
    # Keep what the attempt prints.
    capture_output: bool = False
    # After `solution` returns, call step 3 directly on this many test rows.
    density_row_count: int = 16
    # Call `solution` on this case first, in the same module, to expose state kept between calls.
    setup_case: Case | None = None


DEFAULT_OPTIONS = RunOptions()
SOLUTION_ONLY = RunOptions(density_row_count=0)


class StepConventions(NamedTuple):
    """How a program's steps pass values to each other. Stubs must follow the same conventions."""

    uses_skeleton: bool = False
    # Every step that has no code, whether or not the learner is asked to write it.
    steps_without_code: frozenset[Step] = NO_STEPS
    # The steps without code that a one-step drill does not ask for.
    excluded_steps: frozenset[Step] = NO_STEPS
    stores_log_priors: bool = False
    # Step 3 returns log densities, not densities.
    returns_log_densities: bool = True
    # Step 3 returns one value for the whole row, not one per feature.
    combines_features: bool = False
    # Step 3 raises, or returns something other than numbers, on a small generated case.
    step_3_fails: bool = False

    @property
    def unimplemented_steps(self) -> frozenset[Step]:
        """The steps that have no code and that the learner is asked to write.

        These are the steps without code, minus those that a one-step drill does not ask for.
        """
        return self.steps_without_code - self.excluded_steps

    def convert_log_densities(self, logs: list[float]) -> list[float]:
        """Return `logs`, the log density of each feature, in the form that step 3 uses.

        The result has densities unless step 3 returns logs. It has one item if step 3 combines the
        features.
        """
        values = [sum(logs)] if self.combines_features else logs
        return values if self.returns_log_densities else list(map(compute_saturating_exp, values))
