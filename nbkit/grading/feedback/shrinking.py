"""Shrink a failing case until it shows one fault and can be computed by hand."""

import math
import random
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, permutations, product

from nbkit.cases.model import Case
from nbkit.grading.checks.program import ProgramUnderTest
from nbkit.grading.checks.step_checks import CaseResult
from nbkit.grading.checks.step_outputs import is_same_label
from nbkit.grading.checks.suite_results import select_first_failure
from nbkit.grading.diagnosis.results import DiagnosedMistake
from nbkit.grading.execution.options import RunOptions
from nbkit.grading.inputs.probes import (
    build_localization_cases,
    build_probe_cases,
    build_small_probe,
)
from nbkit.grading.inputs.transforms import (
    build_case_from_groups,
    build_setup_case,
    round_features,
    select_features,
    select_rows,
)
from nbkit.grading.mistakes import PRODUCT_UNDERFLOWS
from nbkit.grading.oracle.reference import LogDensityBounds, compute_reference_parameters
from nbkit.grading.repair.patches import Fault
from nbkit.grading.repair.program_cache import ProgramCache
from nbkit.grading.report import Step
from nbkit.grading.source.revision import Revision
from solution import Table

# Counts bound the search, so that it is reproducible. The timeout is only for slow attempts.
CPU_TIMEOUT_SECONDS = 3.0
# The largest training value of each random case of one shape.
MAX_DIGITS = [4] * 8 + [9] * 8
MAX_TEST_ROWS = 12
MAX_DECIMAL_PLACES = 3
# Up to this z-score, even an epsilon added to a density has little effect.
MAX_NOMINAL_Z_SCORE = 4.5
# Up to this z-score, no density underflows.
MAX_Z_SCORE_WITHOUT_UNDERFLOW = 30
# An input with fewer characters can be computed by hand.
TARGET_CASE_CHARACTERS = 130
# Removing a smaller fraction of the rows at a time takes too many runs.
MIN_CHUNK_FRACTION = 1 / 12
# The class sizes and the feature count of each shape of generated case, smallest first.
SMALL_SHAPES = [([2, 2], 1), ([4, 2], 1), ([2, 2], 2), ([3, 2], 2), ([3, 2, 2], 1)]
TEST_VALUES = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0, -2.0, 12.0, 40.0, 99.0]
# The test rows of a generated case, by feature count.
TEST_ROWS: dict[int, Table] = {
    1: [[value] for value in TEST_VALUES],
    2: [[value, value] for value in TEST_VALUES]
    + [list(row) for row in permutations((0.0, 2.0, 4.0), 2)],
}
# Every z-score is 30 or 31, so no density underflows, but each product of two does.
PRODUCT_UNDERFLOW_CASE = Case(
    x_train=[[0.0, 0.0], [2.0, 2.0], [1.0, 1.0], [3.0, 3.0]],
    y_train=[0, 0, 1, 1],
    x_test=[[32.0, 32.0], [-29.0, -29.0]],
)


@dataclass
class CaseShrinker:
    """Searches for the smallest case on which `program` fails `step` as it does in `original`."""

    program: ProgramUnderTest
    original: CaseResult
    step: Step
    diagnosed: DiagnosedMistake | None
    # The CPU time after which no further case is tried.
    deadline: float
    needs_wrong_prediction: bool
    # The program with only this fault repaired. It must predict the test rows correctly or, if no
    # wrong prediction is needed, compute other numbers than `program` does.
    patched_program: ProgramUnderTest | None
    best: CaseResult | None = None

    @property
    def case(self) -> Case:
        """The smallest failing case so far, or the original case if none has been found."""
        return (self.best or self.original).case

    @property
    def is_product_underflow(self) -> bool:
        """Whether the fault is the underflow of a product, which needs two or more features."""
        return self.diagnosed is not None and self.diagnosed.mistake is PRODUCT_UNDERFLOWS

    def find_smallest_failure(self) -> CaseResult | None:
        """Find a first failing case and reduce it. Return its result, or None if no case fails.

        The reduction removes classes, features, training rows and decimal places, in that order.
        """
        if not any(map(self._try_case, self._generate_initial_cases())):
            return None
        labels = sorted(set(self.original.case.y_train))
        for removed_label in reversed(labels):
            rows = [row for row, label in enumerate(self.case.y_train) if label != removed_label]
            if 0 < len(rows) < len(self.case.y_train):
                self._try_case(select_rows(self.case, rows, labels))
        for features in _generate_index_subsets(lambda: len(self.case.x_train[0])):
            self._try_case(select_features(self.case, features))
        for rows in _generate_index_subsets(lambda: len(self.case.x_train)):
            self._try_case(select_rows(self.case, rows, labels))
        for decimal_places in range(MAX_DECIMAL_PLACES + 1):
            if (rounded := round_features(self.case, decimal_places))[:3] != self.case[:3]:
                self._try_case(rounded)
        return self.best

    def _generate_initial_cases(self) -> Iterator[Case]:
        """Yield the candidates from which shrinking may start, with the original failing case last.

        For a product underflow, the first is the fixed `PRODUCT_UNDERFLOW_CASE`. Then come seeded
        random cases for each of `SMALL_SHAPES` that needs no more classes than the original has.
        They have single-digit training values, fixed test rows, and the smallest labels of the
        original in the original's order of first appearance.
        """
        if self.is_product_underflow:
            yield PRODUCT_UNDERFLOW_CASE
        rng, label_order = random.Random(0), list(dict.fromkeys(self.original.case.y_train))
        for class_sizes, feature_count in SMALL_SHAPES:
            # A fault may depend on the order in which the labels first appear.
            labels = sorted(sorted(label_order)[: len(class_sizes)], key=label_order.index)
            for max_digit in MAX_DIGITS if len(labels) == len(class_sizes) else ():
                groups = [
                    [
                        [float(rng.randint(0, max_digit)) for _ in range(feature_count)]
                        for _ in range(size)
                    ]
                    for size in class_sizes
                ]
                yield build_case_from_groups(groups, labels, TEST_ROWS[feature_count])
        yield self.original.case

    def _try_case(self, case: Case) -> bool:
        """Return whether `case` fails, and store its result in `best` unless that is smaller.

        The usable test rows run together. If they fail, each of them is tried alone, and then the
        first two and three. After the deadline, return False without running `case`.
        """
        rows = self._select_test_rows(case) if time.process_time() < self.deadline else []
        result = self._check_rows(case, rows) if rows else None
        if result and len(rows) > 1:
            wrong_rows = [rows[index] for index in result.list_wrong_rows(Step.OUTPUT, self.step)]
            # A return inside the loop, or a wrong axis, shows only with several rows.
            subsets = [*([row] for row in wrong_rows or rows), rows[:2], rows[:3]]
            result = next(
                filter(None, (self._check_rows(case, subset) for subset in subsets)), None
            )
        if result and (not self.best or _measure_case(result.case) <= _measure_case(self.case)):
            self.best = result
        return result is not None

    def _select_test_rows(self, case: Case) -> Table:
        """Return up to `MAX_TEST_ROWS` test rows of `case` on which no other fault should show.

        Each row has an unambiguous label and is within the z-score limit. If a wrong prediction is
        needed, any patched program must also predict the row correctly.

        Return [] if the training rows are unsuitable. They need two classes if the original has
        that many, and two features for a product underflow. They may have a zero variance only if
        the original has one, and must then keep one if the mistake is diagnosed.
        """
        reference, original = compute_reference_parameters(case), self.original.reference
        has_zero, had_zero = reference.has_zero_variance(), original.has_zero_variance()
        if (
            len(reference.classes) < min(len(original.classes), 2)
            or (has_zero != had_zero and (has_zero or self.diagnosed))
            or (self.is_product_underflow and len(case.x_train[0]) == 1)
        ):
            return []
        find_label, max_z_score = (
            LogDensityBounds(reference).find_unambiguous_label,
            self._compute_z_score_limit(),
        )
        inliers = (row for row in case.x_test if reference.compute_max_z_score(row) <= max_z_score)
        rows = list(islice((row for row in inliers if find_label(row) is not None), MAX_TEST_ROWS))
        if not rows or not self.patched_program or not self.needs_wrong_prediction:
            return rows
        labels = self.patched_program.predict_labels(case._replace(x_test=rows)) or []
        return [row for row, label in zip(rows, labels) if is_same_label(label, find_label(row))]

    def _compute_z_score_limit(self) -> float:
        """Return the largest z-score that a test row may have.

        There is no limit if the diagnosed mistake needs outliers, or if there is no diagnosed
        mistake and the original case has outliers. Otherwise the limit is `MAX_NOMINAL_Z_SCORE` for
        a diagnosed mistake, and `MAX_Z_SCORE_WITHOUT_UNDERFLOW` for any other fault.
        """
        if self.diagnosed:
            return math.inf if self.diagnosed.mistake.needs_outliers else MAX_NOMINAL_Z_SCORE
        z_scores = map(self.original.reference.compute_max_z_score, self.original.case.x_test)
        has_outliers = max(z_scores, default=0) >= MAX_Z_SCORE_WITHOUT_UNDERFLOW
        return math.inf if has_outliers else MAX_Z_SCORE_WITHOUT_UNDERFLOW

    def _check_rows(self, case: Case, rows: Table) -> CaseResult | None:
        """Return the result of `case` with the test `rows` if it fails as `original` does, or None.

        `step` must fail in the same way. In addition, a prediction must be wrong if
        `needs_wrong_prediction` is set. If it is not set, the patched program, if any, must compute
        different numbers.
        """
        result = _check_case(self.program, self.diagnosed, Case(case.x_train, case.y_train, rows))
        signature = _get_failure_signature(result, self.step)
        if not signature or signature != _get_failure_signature(self.original, self.step):
            return None
        if self.needs_wrong_prediction:
            return result if result.step_checks.get(Step.OUTPUT) else None
        if not self.patched_program:
            return result
        numbers = set(self.program.trace_numbers(result.case))
        return None if numbers == set(self.patched_program.trace_numbers(result.case)) else result


def shrink_failing_case(
    fault: Fault, revision: Revision | None, programs: ProgramCache
) -> CaseResult:
    """Return the result of the learner's file on the smallest case found that shows `fault`.

    `revision` has only `fault` repaired, or is None if there is no such revision. A case with a
    wrong prediction is preferred. If none is found, or if a fault in steps 1 to 3 needs a long one,
    a wrong output of the step is enough. The search stops after `CPU_TIMEOUT_SECONDS`, and returns
    the initial failure if it finds no other.
    """
    program = programs.get_program(programs.request.source)
    step, original = _find_initial_failure(fault, programs)
    has_predictions = not program.conventions.steps_without_code
    is_comparable = has_predictions and not original.run.exceptions
    patched = programs.get_program(revision.source) if revision and is_comparable else None
    best, deadline = original, time.process_time() + CPU_TIMEOUT_SECONDS
    # A small error changes a prediction only on awkward numbers, but shows in its step on any.
    for requirements in dict.fromkeys(
        [(has_predictions, patched), (False, patched), (False, None)]
    ):
        shrinker = CaseShrinker(program, original, step, fault.diagnosed, deadline, *requirements)
        best = shrinker.find_smallest_failure() or best
        is_small = len(str(best.case[:3])) < TARGET_CASE_CHARACTERS
        if best is not original and (step >= Step.PREDICTION or is_small):
            break
    return best


def _find_initial_failure(fault: Fault, programs: ProgramCache) -> tuple[Step, CaseResult]:
    """Return (step, result): a step in which `fault` shows, and a run that fails that step.

    The learner's file runs on the case of `fault` or, if it has none, on a few generated cases. The
    steps associated with `fault` are tried first, then the output. If none of them fails, return
    the earliest failure in the grading suite.
    """
    program = programs.get_program(programs.request.source)
    spec = programs.get_diagnosis(program.source).probe_spec.with_default_features()
    probes = [build_small_probe(spec), build_probe_cases(spec)[1], *build_localization_cases(spec)]
    results = [
        _check_case(program, fault.diagnosed, case)
        for case in ([fault.case] if fault.case else probes)
    ]
    steps = [
        fault.diagnosed and fault.diagnosed.step,
        fault.step,
        *(patch.step for patch in fault.patches),
        Step.OUTPUT,
    ]
    for step, result in product(filter(None, steps), results):
        if result.step_checks.get(step):
            return step, result
    return select_first_failure(program.suite_failures)


def _check_case(
    program: ProgramUnderTest, diagnosed: DiagnosedMistake | None, case: Case
) -> CaseResult:
    """Check `program` on `case`, after a setup call if `diagnosed` shows only in a second call."""
    setup_case = build_setup_case(case) if diagnosed and diagnosed.setup_case else None
    return program.check_case(case, RunOptions(setup_case=setup_case))


def _get_failure_signature(result: CaseResult, step: Step) -> tuple[object, ...] | None:
    """Return a key that identifies how `step` fails in `result`, or None if it does not fail.

    The key is (exception type, line) for an exception, and otherwise (whether the shape is wrong,).
    """
    mismatch = result.step_checks.get(step)
    if mismatch and mismatch.exception:
        return mismatch.exception.type_name, mismatch.exception.line
    return (mismatch.has_wrong_shape,) if mismatch else None


def _measure_case(case: Case) -> tuple[int, int]:
    """Return the number of feature values in `case`, and the length of their text."""
    values = [value for row in case.x_train + case.x_test for value in row]
    return len(values), len(str(values))


def _generate_index_subsets(get_length: Callable[[], int]) -> Iterator[list[int]]:
    """Yield the indices below `get_length()` without each half, then each quarter, and so on.

    Each item is the list of the remaining indices, and is never empty. The removed chunk is never
    smaller than `MIN_CHUNK_FRACTION` of the length. The length is a callable because it falls
    whenever the caller accepts a subset.
    """
    chunk_size = get_length() // 2
    while chunk_size and chunk_size >= MIN_CHUNK_FRACTION * get_length():
        for start in range(get_length() - chunk_size, -1, -chunk_size):
            indices = [i for i in range(get_length()) if not start <= i < start + chunk_size]
            if 0 < len(indices) < get_length():
                yield indices
        chunk_size //= 2
