"""Select the topic of the next hint, and provide its approach, formulas and reference code."""

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from nbkit.grading.feedback.messages import truncate_line
from nbkit.grading.mistakes import DEVIATION_FOR_VARIANCE, MISTAKES
from nbkit.grading.report import SKELETON_STEPS, Report, Step, StepStatus
from nbkit.practice.history import HintTopic
from nbkit.reference.source import build_step_body


class StepHints(NamedTuple):
    """The hint texts for one step."""

    approach: str
    formula: str
    # What the reference version of the step reads from and provides to the other steps.
    interface: str


STEP_HINTS: dict[int, StepHints] = {
    Step.STATISTICS: StepHints(
        "Group the training rows by label. In each class, compute the mean and the variance of "
        "each feature. Store the sorted labels, because step 4 needs them.",
        "mean = sum(x) / n and variance = sum((x - mean)^2) / n, over the n values of one "
        "feature in one class. Add a small epsilon, here or in step 3, so that no variance is 0.",
        "This step 1 sets self.classes to the sorted labels. It sets self.mean and self.variance "
        "with one row for each class, in the same order.",
    ),
    Step.PRIORS: StepHints(
        "The prior of a class is the proportion of the training rows that have its label. Use the "
        "same class order as in step 1.",
        "prior = number of rows in the class / number of training rows.",
        "This step 2 does not depend on step 1. It sets self.prior to probabilities, not their "
        "logs, in sorted label order.",
    ),
    Step.DENSITY: StepHints(
        "In each class, each feature has a normal distribution. Return the log of its density at "
        "x, because the density itself underflows to 0 for an outlier.",
        "log density = -log(2 pi variance) / 2 - (x - mean)^2 / (2 variance), for each feature.",
        "This step 3 reads self.mean and self.variance by class index. It returns one log density "
        "for each feature.",
    ),
    Step.PREDICTION: StepHints(
        "Compute a score for each class from its prior and its densities. Return the label, not "
        "the index, of the class with the highest score. The denominator of Bayes' theorem is the "
        "same for every class, so you can omit it.",
        "score = log(prior) + sum(log densities); prediction = the label with the highest score.",
        "This step 4 reads self.classes, the probabilities in self.prior and the log densities "
        "from step 3, all by class index.",
    ),
}


def find_hint_topic(report: Report, source: str, file: str | None) -> HintTopic:
    """Return the topic of the first finding in `report`, or else of its first unpassed step.

    `source` is the graded text, and `file` is its path as the history records it. The topic's
    `step` is None if the failure belongs to no step of the calculation.
    """
    if not report.findings:
        return HintTopic(next(iter(report.unpassed_steps), None), file=file)
    finding = report.findings[0]
    # A syntax error can be reported one line past the end of the file.
    source_lines = [*source.split("\n"), ""]
    source_line = truncate_line(source_lines[finding.lines[0] - 1]) if finding.lines else None
    step = finding.formula_step
    # A one-step drill may exclude the step in which the mistake is usually fixed.
    if step and finding.steps and step not in report.step_statuses:
        step = finding.steps[0]
    return HintTopic(step, finding.mistake_key, source_line, file)


def list_steps_to_change(report: Report, step: int, mistake_key: str | None) -> Sequence[int]:
    """Return the steps that a hint about `step` must cover.

    If the fix of the mistake `mistake_key` changes several steps, return those of them that
    `report` grades. Otherwise, or if it grades none of them, return `[step]`.
    """
    mistake_steps = MISTAKES[mistake_key].steps if mistake_key else ()
    graded_steps = report.step_statuses or SKELETON_STEPS
    affected_steps = [affected for affected in mistake_steps if affected in graded_steps]
    return affected_steps if affected_steps and len(mistake_steps) > 1 else [step]


def format_reference_steps(report: Report, steps: Sequence[int]) -> Iterator[str]:
    """Yield the lines of the reference code of `steps`, each step under a title.

    The code uses the library of the attempt in `report`. If that is unknown, both the `math` and
    the NumPy variant are included.
    """
    uses_numpy = report.style_profile.uses_numpy
    for numpy in [False, True] if uses_numpy is None else [uses_numpy]:
        for step in steps:
            title = f"# Step {step}, with {'NumPy' if numpy else 'math'}"
            yield from ["", title, *build_step_body(step, numpy).splitlines()]


def list_compatibility_warnings(report: Report, steps: Sequence[int]) -> list[str]:
    """Return the paragraphs to print below the reference code of `steps`.

    There is one on the interface of each step, and one if the attempt in `report` does not use the
    skeleton. There is also a warning for each convention of the attempt, such as dicts keyed by
    label, that this code would break in other implemented steps.
    """
    warnings = [STEP_HINTS[step].interface for step in steps]
    if not report.style_profile.uses_skeleton:
        warnings.append("This code is written for the skeleton, so adapt its names to your code.")
    implemented_steps = {
        step for step, status in report.step_statuses.items() if status != StepStatus.UNIMPLEMENTED
    }
    for coupled_steps, conflict in _find_conflicts(report, steps, implemented_steps):
        other_steps = sorted(implemented_steps.intersection(coupled_steps).difference(steps))
        if other_steps and set(coupled_steps).intersection(steps):
            commands = ", ".join(format_show_command(report, step) for step in other_steps)
            warnings.append(
                f"Warning: Your attempt {conflict}. This code may fail with your other steps, so "
                f"also copy the output of: {commands}"
            )
    return warnings


def format_show_command(report: Report, step: int | None) -> str:
    """Return the command that prints `step` (None for all) with the library that `report` uses."""
    step_argument = f" {step}" if step else ""
    return f"nbkit show{step_argument}{' --numpy' if report.style_profile.uses_numpy else ''}"


def _find_conflicts(
    report: Report, shown_steps: Sequence[int], implemented_steps: Set[int]
) -> Iterator[tuple[tuple[int, ...], str]]:
    """Yield each convention of the attempt in `report` that differs from the reference solution.

    Each item is (the steps that must share the convention, a description of the difference).
    Densities instead of logs count only if step 3 is in `implemented_steps`, and a missing epsilon
    only if step 3 is in `shown_steps`.
    """
    style = report.style_profile
    statistics, priors, density, prediction = SKELETON_STEPS
    if style.uses_dicts:
        yield SKELETON_STEPS, "uses dicts keyed by label, but this code uses class indices"
    if not style.returns_log_densities and density in implemented_steps:
        yield (density, prediction), "uses densities, but this code uses log densities"
    if style.combines_features:
        yield (density, prediction), "combines the features in step 3, but this code in step 4"
    if style.stores_log_priors:
        yield (priors, prediction), "stores log priors, but this code uses probabilities"
    if style.stores_standard_deviations and DEVIATION_FOR_VARIANCE.key not in report.mistake_keys:
        yield (statistics, density), "stores standard deviations, but this code uses variances"
    if style.keeps_zero_variances and density in shown_steps:
        yield (statistics, density), "adds no epsilon in step 1, but this code needs one"
    if style.lacks_sorted_classes:
        yield (statistics, priors, prediction), "does not store the sorted labels in self.classes"
