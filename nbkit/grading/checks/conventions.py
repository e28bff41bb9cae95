"""Infer how a program's steps pass values, from its source and from runs on a small probe."""

import ast

from nbkit.grading.checks.step_outputs import (
    flatten_numbers,
    get_statistics_pair,
    is_log_distribution,
    is_same_label,
    parse_step_outputs,
)
from nbkit.grading.execution.loader import CompiledModule
from nbkit.grading.execution.options import Environment, StepConventions
from nbkit.grading.execution.runner import ProgramRunner
from nbkit.grading.inputs.probes import NON_CONTIGUOUS_LABELS, build_small_probe
from nbkit.grading.inputs.transforms import make_features_constant, relabel_case
from nbkit.grading.oracle.reference import compute_reference_parameters
from nbkit.grading.oracle.tolerances import MAX_VARIANCE_EPSILON
from nbkit.grading.report import SKELETON_STEPS, Step, StyleProfile
from nbkit.grading.source.placeholders import is_unimplemented
from nbkit.grading.source.queries import collect_identifiers, imports_numpy
from nbkit.grading.source.skeleton import (
    find_step_methods,
    has_excluded_marker,
    uses_exp_in_step_3,
    uses_numpy_in_steps,
)


def infer_conventions(
    compiled: CompiledModule, drill_step: int | None, environment: Environment
) -> StepConventions:
    """Return how the steps of `compiled` pass values, from its source and from test runs.

    `uses_skeleton` is False if the skeleton's steps are missing or their results cannot be
    observed. If step 3 has no code but step 4 has, step 3 is assumed to return the form, log
    densities or densities, with which step 4 predicts more labels correctly.

    `drill_step` is the step that a one-step drill requests, or None.
    """
    conventions = infer_static_conventions(compiled.tree, compiled.source, drill_step)
    runner = ProgramRunner(compiled, conventions, environment)
    has_steps = runner.solution and runner.classifier
    if not has_steps or not (conventions.steps_without_code or _has_observable_steps(runner)):
        return StepConventions(uses_skeleton=False)
    if Step.DENSITY not in conventions.steps_without_code:
        return _infer_density_conventions(ProgramRunner(compiled, conventions, environment))
    if (
        Step.DENSITY in conventions.excluded_steps
        or Step.PREDICTION in conventions.steps_without_code
    ):
        return conventions
    # The stub for step 3 returns the form with which the learner's step 4 does better.
    return max(
        (conventions._replace(returns_log_densities=is_log) for is_log in (True, False)),
        key=lambda option: _count_correct_labels(ProgramRunner(compiled, option, environment)),
    )


def infer_static_conventions(
    tree: ast.Module, source: str, drill_step: int | None
) -> StepConventions:
    """Return the conventions that follow from `source`, parsed as `tree`, without running it.

    The result assumes the skeleton. It says which steps have no code, which of those a one-step
    drill excludes, and whether step 2 mentions `log`. `drill_step` is the step that a one-step
    drill requests, or None.
    """
    methods = find_step_methods(tree)
    steps_without_code = frozenset(
        step for step in methods if is_unimplemented(methods[step], tree)
    )
    return StepConventions(
        uses_skeleton=True,
        steps_without_code=steps_without_code,
        excluded_steps=frozenset(
            step
            for step in steps_without_code
            if drill_step not in (None, step) or has_excluded_marker(methods[step], source)
        ),
        stores_log_priors=Step.PRIORS in methods
        and "log" in collect_identifiers(methods[Step.PRIORS]),
    )


def infer_style_profile(runner: ProgramRunner) -> StyleProfile:
    """Return how `runner`'s program represents its data, so that hints can match its style.

    The profile says, for example, whether the program uses NumPy, dicts, log priors or standard
    deviations, and comes from one run on a generated case. For a program without the skeleton, only
    `uses_numpy` is set.
    """
    conventions, tree = runner.conventions, runner.compiled.tree
    if not conventions.uses_skeleton:
        return StyleProfile(uses_numpy=imports_numpy(tree))
    # The labels first appear out of order, and one variance is 0.
    case = relabel_case(build_small_probe(), (1, 2, 0))
    case = make_features_constant(case, classes=range(1), features=range(1), value=0.0, spread=0.0)
    run, reference = runner.run(case), compute_reference_parameters(case)
    priors = run.step_outputs.get(Step.PRIORS)
    variances = next((outputs.variances for outputs in parse_step_outputs(case, run)), None)
    has_implemented_step = len(conventions.steps_without_code) < len(SKELETON_STEPS)
    return StyleProfile(
        uses_numpy=uses_numpy_in_steps(tree) if has_implemented_step else None,
        uses_skeleton=True,
        returns_log_densities=conventions.returns_log_densities,
        combines_features=conventions.combines_features,
        uses_dicts=any(isinstance(table, dict) for table in [*get_statistics_pair(run), priors]),
        stores_log_priors=is_log_distribution(flatten_numbers(priors)),
        lacks_sorted_classes=run.stored_lists.get("classes") != reference.classes,
        keeps_zero_variances=bool(variances and min(map(min, variances)) == 0),
        stores_standard_deviations=bool(
            variances
            and abs(variances[-1][-1] * variances[-1][-1] - reference.variance[-1][-1])
            < MAX_VARIANCE_EPSILON
        ),
    )


def _has_observable_steps(runner: ProgramRunner) -> bool:
    """Run a small generated case, and return whether the steps can be checked one by one.

    They can if step 1 receives the unmodified training data and returns or stores its means or
    variances. If the run raises after step 1 or 2 was called, they are assumed to be checkable.
    """
    case = relabel_case(build_small_probe(), NON_CONTIGUOUS_LABELS[0])
    run = runner.run(case)
    exposes_results = run.step_outputs.get(Step.STATISTICS) != [None, None]
    receives_case = run.step_arguments.get(Step.STATISTICS) == [case.x_train, case.y_train]
    return bool(run.step_outputs and (run.exceptions or (exposes_results and receives_case)))


def _infer_density_conventions(runner: ProgramRunner) -> StepConventions:
    """Return `runner.conventions`, with the fields about step 3 set from a run on a small case.

    These fields say whether step 3 fails to return numbers, whether it returns one value for all
    features, and whether it returns log densities.
    """
    case = build_small_probe()
    tables = [table for table in runner.run(case).densities if isinstance(table, dict)]
    values = next(filter(None, map(flatten_numbers, tables)), [])
    # Only a log density can be negative.
    has_negative_value = min(values, default=0) < 0
    return runner.conventions._replace(
        step_3_fails=not values,
        combines_features=len(values) == len(set(case.y_train)) * len(case.x_test),
        returns_log_densities=has_negative_value or not uses_exp_in_step_3(runner.compiled.tree),
    )


def _count_correct_labels(runner: ProgramRunner) -> int:
    """Run a small generated case, and return the number of correct labels from step 4."""
    case = build_small_probe()
    return sum(map(is_same_label, runner.run(case).step_4_labels, case.predict_labels()))
