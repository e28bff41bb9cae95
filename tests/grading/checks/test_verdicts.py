"""Every correct attempt passes, and an incorrect one fails at the step that contains the fault."""

import itertools

import pytest

from nbkit.grading.report import SKELETON_STEPS, StepStatus
from nbkit.reference.source import build_skeleton, build_step_body, read_solution_module
from tests.support.attempt_builder import (
    NUMPY_SCORE,
    NUMPY_STEP_BODIES,
    PLAIN_STEP_BODIES,
    build_attempt,
    fill_skeleton,
)
from tests.support.corpus import load_attempts, load_unlisted_mistakes, read_attempt
from tests.support.mutations import generate_attempt

pytest.importorskip("numpy")

CORRECT_ATTEMPTS = load_attempts("correct")
UNLISTED_MISTAKES = load_unlisted_mistakes()
ALL_PASSED = dict.fromkeys(SKELETON_STEPS, StepStatus.PASSED)
ALL_UNIMPLEMENTED = dict.fromkeys(SKELETON_STEPS, StepStatus.UNIMPLEMENTED)
# Replacements after which step 1 stores standard deviations and step 3 squares them.
STORED_STD = (".var(", ".std(", "variance[class_idx]", "variance[class_idx] ** 2")
# Replacements after which the grader cannot see the results of step 1.
HIDDEN_STATISTICS = (
    *("return self.mean, self.variance", ""),
    *("self.mean", "self.m"),
    *("self.variance", "self.v"),
)


@pytest.mark.slow
@pytest.mark.full_suite
@pytest.mark.parametrize("name", CORRECT_ATTEMPTS)
def test_verdict_passes_correct_attempt(verdict, name):
    report = verdict(CORRECT_ATTEMPTS[name].source)
    assert report.passed, report.findings


@pytest.mark.parametrize("numpy", [False, True])
def test_verdict_reports_empty_skeleton_as_unimplemented(verdict, numpy):
    report = verdict(build_skeleton(numpy), in_drill=True)
    assert not report.passed
    assert report.step_statuses == ALL_UNIMPLEMENTED


@pytest.mark.slow
@pytest.mark.parametrize("variants", list(itertools.product([False, True], repeat=4)), ids=str)
def test_verdict_passes_mixed_reference_variants(verdict, variants):
    source = fill_skeleton(map(build_step_body, SKELETON_STEPS, variants), numpy=True)
    report = verdict(source, in_drill=True)
    assert report.passed
    assert report.notes == ()


@pytest.mark.slow
@pytest.mark.parametrize("step", SKELETON_STEPS)
def test_verdict_passes_reference_steps_mixed_with_learner_steps(verdict, step):
    reference_bodies = list(map(build_step_body, SKELETON_STEPS))
    for base, other in itertools.permutations([reference_bodies, PLAIN_STEP_BODIES]):
        assert verdict(fill_skeleton([*base[: step - 1], other[step - 1], *base[step:]])).passed


@pytest.mark.parametrize("step", SKELETON_STEPS)
def test_verdict_passes_only_implemented_step(verdict, step):
    bodies = [body if index == step else "" for index, body in enumerate(NUMPY_STEP_BODIES, 1)]
    report = verdict(fill_skeleton(bodies, numpy=True))
    assert report.step_statuses == ALL_UNIMPLEMENTED | {step: StepStatus.PASSED}


@pytest.mark.slow
@pytest.mark.full_suite
@pytest.mark.parametrize("name", UNLISTED_MISTAKES)
def test_verdict_fails_step_with_unlisted_mistake(verdict, name):
    source, step, _ = UNLISTED_MISTAKES[name]
    report = verdict(source)
    assert report.failed_steps == [step]
    assert any(count.passed < count.total for count in report.pass_counts)


def test_verdict_fails_unused_step_3(verdict):
    source = read_attempt("correct/densities_in_step_3").replace("** 2) / (2 * v)", "** 2) / v")
    assert verdict(source).step_statuses == ALL_PASSED | {3: StepStatus.FAILED}


@pytest.mark.parametrize(
    ("step", "old", "new"), [(2, " / len(y_train)", ""), (3, "2 * math", "math")]
)
def test_verdict_fails_wrong_step_despite_correct_predictions(verdict, step, old, new):
    report = verdict(build_attempt("plain", old, new))
    assert report.failed_steps == [step]
    assert "predictions are correct" in report.notes[0]


@pytest.mark.parametrize("pi", ["3.14", "3.14159", "22 / 7"])
def test_verdict_accepts_rounded_pi(verdict, pi):
    report = verdict(build_attempt("plain", "math.pi", pi))
    assert report.passed
    assert report.notes == ()


def test_verdict_passes_compensating_steps_with_note(verdict):
    report = verdict(build_attempt("numpy", *STORED_STD))
    assert report.passed
    assert report.notes[0].startswith("Steps 1 and 3 return values that differ")


def test_verdict_passes_data_rescaled_before_steps(verdict):
    scaling = ("(x_train)\n", "(x_train) * 2\n", "(x_test)\n    m", "(x_test) * 2\n    m")
    assert verdict(build_attempt("numpy", *scaling)).passed


def test_verdict_checks_only_predictions_if_statistics_are_hidden(verdict):
    assert verdict(build_attempt("plain", *HIDDEN_STATISTICS)).passed
    report = verdict(build_attempt("plain", *HIDDEN_STATISTICS, "max(scores)", "min(scores)"))
    assert not report.passed
    assert report.step_statuses == {}


def test_verdict_passes_estimator_class(verdict):
    assert verdict(generate_attempt([], "numpy", "class")).passed


def test_verdict_passes_numpy_labels_with_note(verdict):
    report = verdict(build_attempt("numpy", "return int(", "return ("))
    assert report.passed
    assert any("numpy.int64" in note for note in report.notes)


def test_verdict_fails_exception_during_load(verdict):
    assert not verdict(build_attempt("plain") + "\nopen('missing.csv')").passed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("definition", "passes"),
    [
        ("def f(a: List[float]): ...", False),
        ("def f(*, a) -> Tuple: ...", False),
        ("class A:\n    def f(self) -> A: ...", False),
        ("class A:\n    rows: List", False),
        ("ROWS: List = []", False),
        ("def f(a: 'List[float]') -> list[float]:\n    b: List = a\nf(1)", True),
        ("from __future__ import annotations\ndef f(a: List[float]): ...", True),
    ],
)
def test_verdict_evaluates_annotations_as_older_python_does(verdict, definition, passes):
    assert verdict(f"{definition}\n{build_attempt('plain')}").passed == passes


@pytest.mark.parametrize("output", ["None", "[]", "[1, 0, 1]", "iter(x)", "[[0]] * len(x)"])
def test_verdict_fails_output_that_is_not_label_list(verdict, output):
    assert not verdict(f"def solution(x_train, y_train, x): return {output}").passed


@pytest.mark.slow
@pytest.mark.full_suite
def test_verdict_includes_extreme_cases_if_strict(verdict):
    assert not verdict(build_attempt("numpy"), strict=True).passed
    assert verdict(read_solution_module(), strict=True, in_drill=True).passed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variant", "replacements", "failed_steps"),
    [
        ("numpy", ("/ (2 * v)", "/ v", "argmax", "argmin"), [3, 4]),
        ("numpy", (*STORED_STD, "argmax", "argmin"), [4]),
        ("numpy", ("np.unique(y_train)", "np.unique(y_train).reshape(99, 99)"), [1]),
        ("numpy", (".var(", ".std(", "-0.5", "oops -0.5", "argmax", "argmin"), [1, 3, 4]),
        ("plain", ("return out", "return uot"), [3]),
        (
            "plain",
            (
                *("set(y_train))", "set(y_train))[::-1]", "self.classes", "self.labels"),
                *("return out", "return iter(out)", "max(scores)", "min(scores)"),
            ),
            [4],
        ),
    ],
)
def test_report_fails_only_steps_with_faults(grade, variant, replacements, failed_steps):
    report = grade(build_attempt(variant, *replacements))
    assert report.step_statuses == ALL_PASSED | dict.fromkeys(failed_steps, StepStatus.FAILED)


@pytest.mark.slow
def test_report_adapts_step_3_stub_to_step_4(grade):
    step_4 = NUMPY_STEP_BODIES[3].replace(NUMPY_SCORE, "self.prior * logs.prod(1)")
    report = grade(fill_skeleton([*NUMPY_STEP_BODIES[:2], "", step_4], numpy=True))
    assert report.mistake_keys == ["product-underflows"]
