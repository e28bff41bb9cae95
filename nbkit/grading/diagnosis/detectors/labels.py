"""Metamorphic tests of label handling: relabeling the classes must only relabel the predictions."""

from typing import Any

from nbkit.cases.model import Case
from nbkit.grading.checks.program import ProgramUnderTest, has_distinct_labels
from nbkit.grading.checks.step_outputs import flatten_numbers
from nbkit.grading.diagnosis.detectors.registry import Detections, detector
from nbkit.grading.diagnosis.results import DiagnosedMistake, Diagnosis
from nbkit.grading.execution.options import RunOptions
from nbkit.grading.inputs.probes import (
    NON_CONTIGUOUS_LABELS,
    SET_REORDERED_LABELS,
    ProbeSpec,
    build_probe_cases,
    build_small_probe,
)
from nbkit.grading.inputs.transforms import balance_classes, relabel_case
from nbkit.grading.mistakes import (
    CLASS_ORDER,
    EQUAL_PRIORS,
    FIRST_CLASS_ONLY,
    INDEX_FOR_LABEL,
    LABEL_AS_INDEX,
    LOG_TWICE,
    Mistake,
)
from nbkit.grading.report import Step

TEST_ROW_COUNT = 25


@detector(LABEL_AS_INDEX)
def detect_label_as_index(program: ProgramUnderTest, diagnosis: Diagnosis) -> Detections:
    """Yield a detection for each step of `program` that confuses labels with class indices.

    `program` runs again with labels such as (2, 4, 7), and each detection has the relabeled case.
    Step 1 or 2 is reported if its numbers change, unless it also fails with consecutive labels for
    an unknown reason. Step 4 is reported if the predictions do not follow the new labels and no
    earlier step raises.
    """
    step_checks = program.check_case(build_small_probe(diagnosis.probe_spec)).step_checks
    # Equal priors can have any formula, such as sum(y_train), so their cause is unknown too.
    diagnosed_steps = {
        item.step for item in diagnosis.diagnosed_mistakes if item.mistake is not EQUAL_PRIORS
    }
    for step, trigger in _find_label_dependent_steps(program, diagnosis.probe_spec).items():
        # A step with an unknown fault may depend on the labels because of that fault.
        if step in diagnosed_steps or not step_checks.get(step):
            yield DiagnosedMistake(LABEL_AS_INDEX, step, trigger)
    if not _raises_before_step_4(program, diagnosis.probe_spec):
        yield from _diagnose_returned_labels(program, diagnosis, LABEL_AS_INDEX)


@detector(INDEX_FOR_LABEL, suppressed_by=(LABEL_AS_INDEX,))
def detect_index_returned_as_label(program: ProgramUnderTest, diagnosis: Diagnosis) -> Detections:
    """Yield a detection if `program` returns the index of the best class instead of its label.

    The evidence is that the predictions stay 0, 1 and 2 when the classes get labels such as (2, 4,
    7). Reference stubs replace steps 1 and 2 if their numbers depend on the labels.
    """
    return _diagnose_returned_labels(program, diagnosis, INDEX_FOR_LABEL)


@detector(CLASS_ORDER)
def detect_inconsistent_class_order(program: ProgramUnderTest, diagnosis: Diagnosis) -> Detections:
    """Yield one detection if relabeling gives a class the prior or the label of another class.

    The labels are rotated and, unless `program` uses labels as indices, also replaced by labels
    whose set order is not their sorted order. Nothing is yielded if a step before step 4 raises, or
    if `program` is not known to use labels as indices but its priors depend on the label values.
    """
    spec = diagnosis.probe_spec
    accepts_any_label = LABEL_AS_INDEX not in diagnosis.mistakes
    # Priors that depend on the labels even in the same order are no evidence about order.
    if _raises_before_step_4(program, spec) or (
        accepts_any_label and Step.PRIORS in _find_label_dependent_steps(program, spec)
    ):
        return
    rotated = spec.labels[1:] + spec.labels[:1]
    for labels in [rotated, list(SET_REORDERED_LABELS)] if accepts_any_label else [rotated]:
        if step := _find_misordered_step(program, diagnosis, labels):
            trigger = relabel_case(build_probe_cases(spec)[0], labels)
            yield DiagnosedMistake(CLASS_ORDER, step, trigger)
            return


def _build_relabeled_cases(spec: ProbeSpec) -> list[Case]:
    """Return a generated case of `spec`, and then a copy for each of `NON_CONTIGUOUS_LABELS`."""
    case = build_small_probe(spec, index=1, row_count=TEST_ROW_COUNT)
    return [case, *(relabel_case(case, labels) for labels in NON_CONTIGUOUS_LABELS)]


def _raises_before_step_4(program: ProgramUnderTest, spec: ProbeSpec) -> bool:
    """Return whether step 1, 2 or 3 of `program` raises on a small generated case of `spec`.

    A reference stub then replaces that step, and may store the classes in another way than step 4
    expects.
    """
    return any(step < Step.PREDICTION for step in program.run(build_small_probe(spec)).exceptions)


def _find_label_dependent_steps(program: ProgramUnderTest, spec: ProbeSpec) -> dict[Step, Case]:
    """Return those of steps 1 and 2 whose results change when the labels are not consecutive.

    Each step maps to the first relabeled case of `spec` on which its numbers change, or on which it
    starts or stops raising. If step 1 is such a step, a reference stub replaces it while step 2 is
    tested. The result is empty outside the skeleton.
    """
    triggers: dict[Step, Case] = {}
    original, *relabeled = _build_relabeled_cases(spec)

    def format_output(step: Step, case: Case) -> str:
        """Return whether `step` raises on `case`, and its numbers, as text so that NaNs match."""
        run = program.run(case._replace(x_test=case.x_test[:1]), RunOptions(frozenset(triggers)))
        return repr((step in run.exceptions, flatten_numbers(run.step_outputs.get(step))))

    for step in (Step.STATISTICS, Step.PRIORS) if program.conventions.uses_skeleton else ():
        expected = format_output(step, original)
        if differing := [case for case in relabeled if format_output(step, case) != expected]:
            triggers[step] = differing[0]
    return triggers


def _diagnose_returned_labels(
    program: ProgramUnderTest, diagnosis: Diagnosis, mistake: Mistake
) -> Detections:
    """Yield a detection of `mistake` in step 4 if it shows when the classes get other labels.

    `INDEX_FOR_LABEL` shows if the labels started at 0 and the predictions do not change, and
    `LABEL_AS_INDEX` if they fail to follow the new labels in any other way. Nothing is yielded if
    the original predictions are invalid, or constant for an unknown reason. Reference stubs replace
    steps 1 and 2 if their numbers depend on the labels.
    """
    spec = diagnosis.probe_spec
    stubbed_steps = frozenset(_find_label_dependent_steps(program, spec))
    original, *relabeled = _build_relabeled_cases(spec)
    baseline = program.predict_labels(original, stubbed_steps) or []
    # Constant predictions are evidence only if they are known to be the first class.
    predicts_first_class = diagnosis.mistakes & {LOG_TWICE, FIRST_CLASS_ONLY}
    if spec.has_labels(baseline) and (has_distinct_labels(baseline) or predicts_first_class):
        outputs = [program.predict_labels(case, stubbed_steps) for case in relabeled]
        returns_indices = spec.first_label == 0 and all(output == baseline for output in outputs)
        failing_cases = [
            case
            for case, labels, output in zip(relabeled, NON_CONTIGUOUS_LABELS, outputs)
            if output != [labels[spec.labels.index(label)] for label in baseline]
        ]
        if failing_cases and returns_indices == (mistake is INDEX_FOR_LABEL):
            yield DiagnosedMistake(mistake, Step.PREDICTION, failing_cases[0])


def _find_misordered_step(
    program: ProgramUnderTest, diagnosis: Diagnosis, labels: list[int]
) -> Step | None:
    """Return the step that mixes up the classes when a generated case gets `labels`, or None.

    The result is step 2 if a class gets the prior of another, and step 4 if it gets the label of
    another. A run with classes of equal size distinguishes the two. Return None if the predictions
    follow the new labels or the evidence is inconclusive.
    """
    spec = diagnosis.probe_spec
    case = build_probe_cases(spec)[0]
    if program.conventions.uses_skeleton and _has_permuted_priors(program, case, labels):
        return Step.PRIORS
    expected_pairs = set(zip(spec.labels, labels))
    has_label_mistake = bool(diagnosis.mistakes & {LABEL_AS_INDEX, INDEX_FOR_LABEL})
    pairs = _collect_prediction_pairs(program, case, spec, labels)
    if pairs is None or (pairs and (has_label_mistake or pairs <= expected_pairs)):
        return None
    # The priors of balanced classes are equal, so only a wrong label can show on them.
    balanced_pairs = _collect_prediction_pairs(program, balance_classes(case), spec, labels)
    if not balanced_pairs or len(balanced_pairs) < 2:
        return None
    if not has_label_mistake and not balanced_pairs <= expected_pairs:
        return Step.PREDICTION
    return None if pairs else Step.PRIORS


def _has_permuted_priors(program: ProgramUnderTest, case: Case, labels: list[int]) -> bool:
    """Return whether relabeling `case` with `labels` pairs the same means with other priors.

    The means and priors are the outputs of steps 1 and 2 of `program`, and each must stay the same
    apart from its order. The result is False if step 2 is blank or an output cannot be parsed.
    """
    case = case._replace(x_test=case.x_test[:1])
    before, after = (
        program.check_case(item).parsed_outputs for item in (case, relabel_case(case, labels))
    )
    if not (before and before.means and before.priors and after and after.means and after.priors):
        return False
    return (
        Step.PRIORS not in program.conventions.steps_without_code
        and sorted(before.means) == sorted(after.means)
        and sorted(before.priors) == sorted(after.priors)
        and sorted(zip(before.means, before.priors)) != sorted(zip(after.means, after.priors))
    )


def _collect_prediction_pairs(
    program: ProgramUnderTest, case: Case, spec: ProbeSpec, labels: list[int]
) -> set[tuple[Any, Any]] | None:
    """Return the distinct (old, new) predictions of the test rows when `case` gets `labels`.

    Return an empty set if the pairs are not one-to-one. Return None if a run gives no predictions,
    a prediction is not a number, or an old prediction is not a label of `spec`.
    """
    before = program.predict_labels(case) or []
    after = spec.has_labels(before) and program.predict_labels(relabel_case(case, labels))
    if not after or not all(isinstance(label, (int, float)) for label in before + after):
        return None
    pairs = set(zip(before, after))
    return pairs if len(pairs) == len(set(before)) == len(set(after)) else set()
