"""Each decision of the acceptance policies, on real programs and given edits."""

import pytest

pytest.importorskip("numpy")

from nbkit.grading.execution.results import ExceptionInfo
from nbkit.grading.repair.acceptance import (
    Decision,
    PatchEffect,
    decide_edge_case_patch,
    decide_error_patch,
    decide_value_patch,
    is_confirmed,
)
from nbkit.grading.repair.config import SEARCH_CONFIG
from nbkit.grading.repair.operators import OPERATORS
from nbkit.grading.repair.patches import Applicability, AppliedPatch, Patch
from nbkit.grading.repair.search import PatchSearch
from nbkit.grading.repair.search_loop import Assessment, search_candidates
from nbkit.grading.source.edits import TextEdit
from nbkit.grading.source.revision import Revision
from tests.support.attempt_builder import apply_replacements, build_attempt

CORRECT = """\
import numpy as np


def solution(x_train, y_train, x_test):
    x, y = np.array(x_train), np.array(y_train)
    labels = np.unique(y)
    means = np.array([x[y == c].mean(axis=0) for c in labels])
    variances = np.array([x[y == c].var(axis=0) for c in labels]) + 1e-9
    priors = np.array([np.mean(y == c) for c in labels])
    predictions = []
    for row in np.array(x_test):
        exponents = (row - means) ** 2 / (2 * variances)
        logs = -0.5 * np.log(2 * np.pi * variances) - exponents
        scores = np.log(priors) + logs.sum(axis=1)
        predictions.append(int(labels[np.argmax(scores)]))
    return predictions
"""
# Each fault is the correct text and the faulty text.
MEDIAN = "x[y == c].mean(axis=0)", "np.median(x[y == c], axis=0)"
ARGMIN = "argmax", "argmin"
MISSING_TWO = "(2 * variances)", "variances"
INVALID_AXIS = "logs.sum(axis=1)", "logs.sum(axis=2)"
VALUE_OPERATOR = next(item for item in OPERATORS if not item.repairs_error and not item.is_exact)


def inject_faults(*faults):
    return apply_replacements(CORRECT, *(text for fault in faults for text in fault))


def apply_edit(source, old, new, applicability=Applicability.REQUIRES_VALIDATION):
    start = source.index(old)
    edit, before = TextEdit(start, start + len(old), new), Revision.from_source(source)
    line = source.count("\n", 0, start) + 1
    patch = Patch((edit,), applicability=applicability)
    return AppliedPatch(VALUE_OPERATOR, patch, before, before.apply_edits([edit]), (line,))


@pytest.fixture
def measure_effect(load_programs):
    def evaluate_edit(source, old, new, **options):
        patch = apply_edit(source, old, new, **options)
        search = PatchSearch(load_programs(source), patch.before)
        return PatchEffect(
            patch, search.evaluate_revision(patch.before), search.evaluate_revision(patch.after)
        )

    return evaluate_edit


@pytest.mark.parametrize(
    ("faults", "edit", "expected"),
    [
        ([ARGMIN], ARGMIN[::-1], Decision.PASSES),
        ([MEDIAN, ARGMIN], MEDIAN[::-1], Decision.GAINS_CHECKPOINT),
        ([ARGMIN], MEDIAN, Decision.LOSES_CHECKPOINT),
        ([ARGMIN], ("np.argmin(scores)", "np.argmin(scores) + 9"), Decision.LOSES_CHECKPOINT),
        ([ARGMIN], ("return predictions", "return predictions[99]"), Decision.ADDS_EXCEPTION),
        ([ARGMIN], ("argmin(scores)", "argmin(scores[::-1])"), Decision.NO_PROGRESS),
        ([INVALID_AXIS], (" + logs.sum(axis=2)", ""), Decision.BYPASSES_EXCEPTION),
        ([MEDIAN, INVALID_AXIS], MEDIAN[::-1], Decision.GAINS_CHECKPOINT),
        ([MISSING_TWO], ("- exponents", "- exponents / 2"), Decision.PASSES),
    ],
    ids=lambda value: value.name if isinstance(value, Decision) else "",
)
def test_decide_value_patch_gives_reason(measure_effect, faults, edit, expected):
    assert decide_value_patch(measure_effect(inject_faults(*faults), *edit)) is expected


def test_decide_value_patch_detects_offsetting_fault(measure_effect):
    source = inject_faults(("- exponents", "+ exponents"), ("-0.5 * np.log", "0.7 * np.log"))
    source = source.replace("+ exponents", "+ 1.4 * exponents").replace(
        "np.log(priors)", "-1.4 * np.log(priors)"
    )
    effect = measure_effect(source, "np.argmax(scores)", "np.argmax(scores * -1.3)")
    assert decide_value_patch(effect) is Decision.COMPENSATES


def test_decide_value_patch_accepts_anomaly_beside_correct_scores(measure_effect):
    effect = measure_effect(inject_faults(ARGMIN), "np.argmin(scores)", "np.argmax(scores * 1.3)")
    assert decide_value_patch(effect) is Decision.PASSES_WITH_ANOMALIES


def test_decide_value_patch_is_conclusive_for_first_failing_step(measure_effect):
    source = build_attempt("numpy", ".var(", ".std(", *ARGMIN)
    assert decide_value_patch(measure_effect(source, ".std(", ".var(")) is Decision.REPAIRS_STEP


def test_decide_value_patch_does_not_accept_postponed_exception(measure_effect):
    source = inject_faults(("    priors = ", "    np.sum(x, axis=5)\n    priors = "))
    old = source[source.index("    np.sum(x") : source.index("    predictions = []")]
    effect = measure_effect(source, old, "".join(reversed(old.splitlines(keepends=True))))
    assert decide_value_patch(effect) is Decision.POSTPONES_EXCEPTION


def test_decide_value_patch_defers_removal_of_rescaling(measure_effect):
    rescaling = "    x = (x - x.mean(axis=0)) / x.std(axis=0)\n"
    source = inject_faults(ARGMIN, ("    labels = ", f"{rescaling}    labels = "))
    assert decide_value_patch(measure_effect(source, rescaling, "")) is Decision.REMOVES_RESCALING


def test_decide_value_patch_rejects_deleted_definition(measure_effect):
    source = inject_faults(("np.mean(y == c)", "np.mean(y=c)"))
    definition = source[source.index("    priors = ") : source.index("    predictions = []")]
    assert decide_value_patch(measure_effect(source, definition, "")) is Decision.ADDS_EXCEPTION


@pytest.mark.parametrize(
    ("replacement", "applicability", "expected"),
    [
        ("y", Applicability.EVIDENT, Decision.PASSES),
        ("y", Applicability.REQUIRES_VALIDATION, Decision.REMOVES_ERROR),
        ("(truth)", Applicability.EVIDENT, Decision.ERROR_REMAINS),
        ("x[:, 99]", Applicability.REQUIRES_VALIDATION, Decision.NOT_VALIDATED),
    ],
)
def test_decide_error_patch_gives_reason(measure_effect, replacement, applicability, expected):
    source = inject_faults(("np.mean(y ==", "np.mean(truth =="))
    patch, before, after = measure_effect(source, "truth", replacement, applicability=applicability)
    remaining = [after.exception] if after.exception else []
    assert decide_error_patch(patch, before.exception, remaining, before, after) is expected


def test_decide_error_patch_accepts_same_error_on_later_line():
    patch = apply_edit("a = b\nc = b\n", "b", "1", Applicability.EVIDENT)
    first, second = (ExceptionInfo("NameError", "name 'b' is not defined", line) for line in (1, 2))
    assert decide_error_patch(patch, first, [second], None, None) is Decision.REMOVES_ERROR


@pytest.mark.parametrize(
    ("edit", "expected"),
    [(("1e-9", "1e-8"), Decision.PASSES), (ARGMIN, Decision.CHANGES_NOMINAL_RESULTS)],
)
def test_decide_edge_case_patch_requires_same_nominal_results(measure_effect, edit, expected):
    effect = measure_effect(CORRECT, *edit)
    assert decide_edge_case_patch(effect.after, effect) is expected


def test_is_confirmed_accepts_corrected_means(measure_effect):
    assert is_confirmed(
        measure_effect(inject_faults(MEDIAN, ARGMIN), *MEDIAN[::-1]), ends_mistake=False
    )


def test_is_confirmed_rejects_patch_that_leaves_value_unused(measure_effect):
    effect = measure_effect(inject_faults(MEDIAN), " - exponents", "")
    assert not is_confirmed(effect, ends_mistake=True)


def test_is_confirmed_rejects_patch_that_only_removes_failing_code(measure_effect):
    source = inject_faults(ARGMIN, ("    priors = ", "    np.sum(x, axis=5)\n    priors = "))
    assert not is_confirmed(measure_effect(source, "np.sum(x, axis=5)", "pass"), ends_mistake=False)


def search_with_decisions(decisions):
    candidates = [apply_edit("a = 0\n", "0", str(index + 1)) for index in range(len(decisions))]
    by_source = {patch.after.source: decision for patch, decision in zip(candidates, decisions)}
    return search_candidates(
        candidates, lambda patch: Assessment(patch, by_source[patch.after.source])
    )


def test_search_candidates_stops_at_conclusive_decision():
    result = search_with_decisions([Decision.NO_PROGRESS, Decision.PASSES, Decision.PASSES])
    assert [item.patch.after.source for item in result] == ["a = 2\n"]


def test_search_candidates_limits_candidates_after_accept(monkeypatch):
    monkeypatch.setattr(SEARCH_CONFIG, "max_candidates_after_accept", 2)
    assert len(search_with_decisions([Decision.GAINS_CHECKPOINT] * 9)) == 3


@pytest.mark.parametrize(
    "edit",
    [
        ("return self.prior", "return self.prior * 1"),
        ("import numpy as np", "import numpy as np\nimport collections"),
        ("(x - m) ** 2", "np.pow(x - m, 2)"),
    ],
    ids=["starter code", "forbidden import", "newer NumPy"],
)
def test_search_candidates_rejects_new_violation(edit):
    candidate = apply_edit(build_attempt("numpy"), *edit)
    assert not search_candidates([candidate], lambda patch: Assessment(patch, Decision.PASSES))


def test_search_candidates_logs_each_decision(monkeypatch, capfd):
    monkeypatch.setenv("NBKIT_DEBUG", "1")
    search_with_decisions([Decision.NO_PROGRESS])
    expected = f"{VALUE_OPERATOR.name} line 1 cost 0.00: reject, makes nothing more correct"
    assert capfd.readouterr().err.splitlines() == [expected]
