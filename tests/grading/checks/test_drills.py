"""A step gets the same result in a one-step drill as beside the reference solution's steps."""

import difflib
import itertools
import tomllib

import pytest

from nbkit.grading.report import SKELETON_STEPS, Step, StepStatus
from nbkit.reference.source import EXCLUDED_MARKER, build_skeleton, build_step_body
from tests.support.attempt_builder import (
    NUMPY_STEP_BODIES,
    PLAIN_DENSITY,
    PLAIN_LOG_DENSITY,
    PLAIN_STEP_BODIES,
    apply_replacements,
    fill_skeleton,
)
from tests.support.corpus import ATTEMPTS_DIRECTORY, read_attempt

# The patch search follows traced values within a fixed budget, and the reference steps of a
# one-step drill are not traced. For these mistakes it finds its patch in only one of the drills.
TRACE_DEPENDENT_MISTAKES = ("pooled-variance", "transposed")


def load_single_step_mistakes():
    """Yield (step, drill source, numpy) for each known mistake that lies in one step."""
    text = (ATTEMPTS_DIRECTORY / "known_mistakes.toml").read_text(encoding="utf-8")
    for name, entry in tomllib.loads(text)["known"].items():
        step, numpy = entry["step"], entry["variant"] == "numpy"
        body = (NUMPY_STEP_BODIES if numpy else PLAIN_STEP_BODIES)[step - 1]
        source = build_drill(step, body, numpy)
        if entry["replacements"][0][0] in source and all(
            old in source + "".join(new for _, new in entry["replacements"])
            for old, _ in entry["replacements"]
        ):
            source = apply_replacements(source, *itertools.chain(*entry["replacements"]))
            yield pytest.param(step, source, numpy, id=name)


def build_drill(step, body, numpy=False):
    return fill_skeleton([body], skeleton=build_skeleton(numpy, step))


def fill_excluded_steps(source, step, numpy):
    """Return the one-step drill `source` with the reference code in all steps but `step`."""
    for other_step in SKELETON_STEPS:
        if other_step != step:
            body = build_step_body(other_step, numpy).strip().replace("\n", "\n" + " " * 8)
            source = source.replace(EXCLUDED_MARKER, body, 1)
    return source


def list_quoted_lines(report, source):
    return [source.split("\n")[number - 1] for number in report.findings[0].lines]


def list_patch_lines(report, source):
    diff = difflib.ndiff(source.split("\n"), (report.patched_source or source).split("\n"))
    return [line for line in diff if line[0] in "+-"]


@pytest.mark.slow
@pytest.mark.parametrize(("step", "source", "numpy"), list(load_single_step_mistakes()))
def test_one_step_drill_gives_finding_of_full_drill(grade, step, source, numpy):
    full_source = fill_excluded_steps(source, step, numpy)
    expected = grade(full_source, in_drill=True)
    actual = grade(source, in_drill=True, drill_step=step)
    assert actual.step_statuses == {step: StepStatus.FAILED}
    assert actual.findings[0].mistake_key == expected.findings[0].mistake_key
    if expected.findings[0].mistake_key not in TRACE_DEPENDENT_MISTAKES:
        assert list_quoted_lines(actual, source) == list_quoted_lines(expected, full_source)
        assert list_patch_lines(actual, source) == list_patch_lines(expected, full_source)


@pytest.mark.parametrize(("name", "step"), [("without_epsilon", 1), ("without_logs", 3)])
def test_one_step_drill_fails_step_that_breaks_reference_steps(verdict, name, step):
    pytest.importorskip("numpy")
    report = verdict(read_attempt(f"drills/step_{step}_{name}"), in_drill=True, drill_step=step)
    assert not report.passed
    assert report.step_statuses == {step: StepStatus.FAILED}


@pytest.mark.slow
def test_one_step_drill_converts_densities_to_logs(grade):
    source = build_drill(3, PLAIN_STEP_BODIES[2].replace(PLAIN_LOG_DENSITY, PLAIN_DENSITY))
    patched_source = grade(source, in_drill=True, drill_step=3).patched_source
    assert "math.exp" not in patched_source
    assert grade(patched_source, in_drill=True, drill_step=3).passed


@pytest.mark.slow
@pytest.mark.parametrize("numpy", [False, True])
@pytest.mark.parametrize("step", SKELETON_STEPS)
def test_one_step_drill_checks_only_requested_step(verdict, step, numpy):
    pytest.importorskip("numpy")
    learner_body = (NUMPY_STEP_BODIES if numpy else PLAIN_STEP_BODIES)[step - 1]
    statuses = {
        "": StepStatus.UNIMPLEMENTED,
        build_step_body(step): StepStatus.PASSED,
        learner_body: StepStatus.PASSED,
        "return oops": StepStatus.FAILED,
    }
    for body, status in statuses.items():
        report = verdict(build_drill(step, body, numpy), in_drill=True, drill_step=step)
        assert report.step_statuses == {step: status}
        assert report.passed == (status == StepStatus.PASSED)


@pytest.mark.parametrize(
    ("step", "body"),
    [
        (
            1,
            PLAIN_STEP_BODIES[0]
            + "self.mean = dict(zip(self.classes, self.mean))\n"
            + "self.variance = dict(zip(self.classes, self.variance))",
        ),
        (2, "self.prior = {c: y_train.count(c) / len(y_train) for c in self.classes}"),
        (2, "self.prior = [math.log(y_train.count(c) / len(y_train)) for c in self.classes]"),
        (3, PLAIN_STEP_BODIES[2].replace("return out", "return sum(out)")),
    ],
    ids=["statistics_by_label", "priors_by_label", "log_priors", "summed_densities"],
)
def test_one_step_drill_accepts_other_representation(verdict, step, body):
    assert verdict(build_drill(step, body), in_drill=True, drill_step=step).passed


def test_one_step_drill_ignores_extreme_cases_that_reference_steps_fail(verdict):
    source = build_drill(2, PLAIN_STEP_BODIES[1])
    assert verdict(source, in_drill=True, drill_step=2, strict=True).passed


def test_one_step_drill_checks_other_implemented_steps(verdict):
    source = build_drill(2, PLAIN_STEP_BODIES[1]).replace(EXCLUDED_MARKER, "self.mean = oops", 1)
    report = verdict(source, in_drill=True, drill_step=2)
    assert report.step_statuses == {
        Step.STATISTICS: StepStatus.FAILED,
        Step.PRIORS: StepStatus.PASSED,
    }
