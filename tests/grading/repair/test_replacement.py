"""In the skeleton, the repair always ends in a passing file."""

import pytest

from nbkit.reference.source import build_skeleton
from tests.support.attempt_builder import NUMPY_LOG_DENSITY, PLAIN_LOG_DENSITY, build_attempt
from tests.support.corpus import iter_all_attempts

pytest.importorskip("numpy")

from nbkit.grading.repair.replacement import find_step_replacement

PERCENTILE = "x_train[y_train == c].mean(axis=0)", "np.percentile(x_train[y_train == c], 40, 0)"


@pytest.fixture
def replace_steps(load_programs):
    return lambda source, **options: find_step_replacement(load_programs(source, **options), source)


def test_replacement_keeps_correct_steps(replace_steps, verdict):
    replacement = replace_steps(build_attempt("numpy", *PERCENTILE))
    assert replacement.steps == (1,)
    assert NUMPY_LOG_DENSITY in replacement.source
    assert verdict(replacement.source, in_drill=True).passed


def test_replacement_uses_math_for_lists(replace_steps):
    replacement = replace_steps(build_attempt("plain", PLAIN_LOG_DENSITY, "-abs(value - m)"))
    assert replacement.steps == (3,)
    assert "np." not in replacement.source
    assert replacement.source.count("import math") == 1


def test_replacement_handles_syntax_error(replace_steps):
    assert replace_steps(
        build_attempt("numpy", NUMPY_LOG_DENSITY, "the bell curve ? ( ]")
    ).steps == (3,)


def test_replacement_fills_only_step_of_drill(replace_steps):
    assert replace_steps(build_skeleton(only_step=2), in_drill=True, drill_step=2).steps == (2,)


def test_replacement_restores_starter_code(replace_steps):
    correct = build_attempt("numpy")
    replacement = replace_steps(
        correct.replace("        self.get_priors(y_train)\n", ""), in_drill=True
    )
    assert replacement.source == correct


def test_replacement_is_none_for_passing_source(replace_steps):
    assert replace_steps(build_attempt("numpy")) is None


def test_replacement_is_none_outside_skeleton(replace_steps):
    assert replace_steps("def solution(x_train, y_train, x_test):\n    return []\n") is None


SKELETON_ATTEMPTS = {
    name: source
    for name, source in iter_all_attempts()
    if "class NaiveBayesClassifier" in source and "def get_descriptives" in source
    if name.startswith(("unlisted", "patches", "platform", "defaults"))
}


@pytest.mark.slow
@pytest.mark.full_suite
@pytest.mark.parametrize("name", SKELETON_ATTEMPTS)
def test_skeleton_attempt_passes_after_repair(name, grade, verdict):
    source = SKELETON_ATTEMPTS[name]
    assert verdict(grade(source).patched_source or source).passed
