"""`nbkit hint`."""

from pathlib import Path

import pytest

from nbkit.grading.report import Finding, Report, StepStatus, StyleProfile, Violation
from nbkit.practice import hints, history
from nbkit.practice.workspace import ATTEMPT_PATH
from tests.support.attempt_builder import build_attempt, convert_to_free_form

FAILED_STEPS = dict.fromkeys((1, 2, 3, 4), StepStatus.FAILED)


def request_hints(run_cli, count, *arguments):
    """Return the output of `count` consecutive hints."""
    return [run_cli("hint", *arguments).stdout for _ in range(count)]


@pytest.mark.slow
def test_hint_levels_advance_and_restart_for_next_fault(run_cli, in_process):
    source = convert_to_free_form(build_attempt("numpy", "/ (2 * v)", "/ v"))
    Path("other.py").write_text(source.replace(".mean(", ".sum("))
    location, formula, patch, repeated_patch = request_hints(run_cli, 4, "other.py")
    assert location.startswith("Hint 1 of 3: the location\n")
    assert "other.py:9: self.mean = " in location
    assert "mean = sum(x) / n" in formula
    assert ".mean(" not in location + formula
    assert "+         self.mean = np.array([x_train[y_train == c].mean(axis=0)" in patch
    assert repeated_patch == patch

    Path("other.py").write_text(source)
    next_location = run_cli("hint", "other.py").stdout
    assert next_location.startswith("Hint 1 of 3")
    assert "** 2 / v" in next_location


def test_hint_for_error_skips_formula(run_cli, stub_grader):
    ATTEMPT_PATH.write_text("np.ln(x)\n")
    finding = Finding(
        "unknown name",
        lines=(1,),
        formula_step=4,
        is_error=True,
        patched_source="np.log(x)\n",
        patch_note="A note on the patch.",
    )
    stub_grader(Report((finding,)))
    location, patch = request_hints(run_cli, 2)
    assert "attempt.py:1: np.ln(x)" in location
    assert "+ np.log(x)" in patch
    assert "A note on the patch." in patch


def test_hint_without_patch_shows_reference_code_in_same_variant(run_cli, stub_grader):
    ATTEMPT_PATH.touch()
    finding = Finding("wrong densities", steps=(3,), formula_step=3)
    stub_grader(Report((finding,), FAILED_STEPS, style_profile=StyleProfile(uses_numpy=True)))
    *_, code = request_hints(run_cli, 3)
    assert run_cli("show", 3, "--numpy").stdout in code
    assert run_cli("show", 3).stdout not in code


@pytest.mark.slow
def test_hint_for_empty_skeleton_shows_both_variants(run_cli, in_process):
    run_cli("drill")
    approach, _, code = request_hints(run_cli, 3)
    assert approach.startswith("Hint 1 of 3: the approach (step 1, get_descriptives)")
    assert run_cli("show", 1).stdout in code
    assert run_cli("show", 1, "--numpy").stdout in code


@pytest.mark.parametrize(
    ("report", "expected_text"),
    [
        (Report(), "passes"),
        (Report(violations=(Violation("Do not import os."),)), "Do not import os."),
        (Report((Finding("SyntaxError", lines=(2,)),)), "attempt.py:2:"),
    ],
)
def test_hint_without_step_is_not_recorded(run_cli, stub_grader, report, expected_text):
    ATTEMPT_PATH.write_text("def solution(")
    stub_grader(report)
    assert expected_text in run_cli("hint").stdout
    assert not history.HISTORY_PATH.exists()


def test_hint_rejects_missing_attempt(run_cli_expecting_error):
    assert "nbkit drill" in run_cli_expecting_error("hint")


@pytest.mark.parametrize(("graded_steps", "expected"), [((1, 2, 3, 4), [3, 4]), ((3,), [3])])
def test_list_steps_to_change_for_underflow(graded_steps, expected):
    report = Report(step_statuses=dict.fromkeys(graded_steps, StepStatus.FAILED))
    assert hints.list_steps_to_change(report, 3, "log-after-exp") == expected


@pytest.mark.parametrize(
    ("style", "expected_conflict", "expected_commands"),
    [
        ({"uses_dicts": True}, "dicts keyed by label", "nbkit show 1, nbkit show 2, nbkit show 3"),
        ({"stores_log_priors": True}, "log priors", "nbkit show 2"),
        ({"lacks_sorted_classes": True}, "sorted labels", "nbkit show 1, nbkit show 2"),
        ({"returns_log_densities": False}, "uses densities", "nbkit show 3"),
    ],
)
def test_compatibility_warning_names_dependent_steps(style, expected_conflict, expected_commands):
    report = Report((), FAILED_STEPS, style_profile=StyleProfile(uses_skeleton=True, **style))
    _, warning = hints.list_compatibility_warnings(report, [4])
    assert expected_conflict in warning
    assert warning.endswith(f": {expected_commands}")
