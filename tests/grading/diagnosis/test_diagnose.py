"""Test which mistakes are diagnosed, without the grading suite or the repair."""

import pytest

from nbkit.grading.report import Step
from nbkit.reference.source import IMPLEMENT_MARKER
from tests.support.attempt_builder import (
    NUMPY_SCORE,
    NUMPY_STEP_BODIES,
    PLAIN_STEP_BODIES,
    build_attempt,
    convert_to_free_form,
    fill_skeleton,
)
from tests.support.corpus import (
    build_mutated_attempt,
    load_attempts,
    load_known_mistakes,
    load_unlisted_mistakes,
    read_attempt,
)
from tests.support.mutations import generate_attempt, sample_mistake_combinations

KNOWN_MISTAKES = load_known_mistakes()
UNLISTED_MISTAKES = load_unlisted_mistakes()
REALISTIC_ATTEMPTS = load_attempts("realistic")
MEDIAN_REPLACEMENT = [
    "x_train[y_train == c].mean(axis=0)",
    "np.median(x_train[y_train == c], axis=0)",
]


@pytest.mark.slow
@pytest.mark.parametrize("name", KNOWN_MISTAKES)
def test_known_mistake_in_free_form(name, diagnose):
    attempt = KNOWN_MISTAKES[name]
    assert diagnose(convert_to_free_form(attempt.source)).keys() == {attempt.mistake_key}


@pytest.mark.slow
@pytest.mark.parametrize("name", KNOWN_MISTAKES)
def test_known_mistake_in_skeleton(name, diagnose):
    attempt = KNOWN_MISTAKES[name]
    assert diagnose(attempt.source).keys() == {attempt.mistake_key}


@pytest.mark.slow
@pytest.mark.parametrize("name", UNLISTED_MISTAKES)
def test_unlisted_mistake_has_no_key(name, diagnose):
    assert diagnose(convert_to_free_form(UNLISTED_MISTAKES[name].source)) == {}


@pytest.mark.slow
@pytest.mark.parametrize("name", REALISTIC_ATTEMPTS)
def test_realistic_attempt_has_its_labeled_mistakes(name, diagnose):
    attempt = REALISTIC_ATTEMPTS[name]
    assert diagnose(attempt.source).keys() == attempt.mistake_keys


@pytest.mark.slow
def test_combined_mistakes_have_no_false_key_and_few_misses(diagnose, pytestconfig):
    count = 1500 if pytestconfig.getoption("hypothesis_profile") == "thorough" else 100
    mistake_count, missed = 0, []
    for keys, variant, structure in sample_mistake_combinations(count, seed=1):
        found = diagnose(generate_attempt(keys, variant, structure)).keys()
        assert found <= set(keys), (keys, variant, structure)
        mistake_count += len(keys)
        missed += [(key, keys, variant, structure) for key in set(keys) - found]
    assert len(missed) <= 0.02 * mistake_count, missed


def test_listed_mistake_beside_unlisted_one_in_skeleton(diagnose):
    source = build_attempt("numpy", *MEDIAN_REPLACEMENT, "argmax", "argmin")
    assert diagnose(source).keys() == {"argmin"}


def test_edge_case_mistake_beside_unlisted_one_in_free_form(diagnose):
    source = convert_to_free_form(build_attempt("numpy", *MEDIAN_REPLACEMENT, " + 1e-9", ""))
    assert diagnose(source).keys() == {"zero-variance"}


def test_detector_reports_step_only_in_skeleton(diagnose):
    source = build_attempt("plain", " + 1e-9", "")
    assert diagnose(source)["zero-variance"].step == Step.DENSITY
    assert diagnose(convert_to_free_form(source))["zero-variance"].step is None


def test_misordered_priors_that_do_not_sum_to_one(diagnose):
    source = build_attempt("plain", "len(y_train) for c in self.classes", "2 for c in set(y_train)")
    assert diagnose(source).keys() == {"class-order", "prior-not-a-share"}


@pytest.mark.slow
@pytest.mark.parametrize("step", [1, 2, 3])
@pytest.mark.parametrize(
    "name",
    [
        "epsilon_in_step_3",
        "unsorted_renamed_classes",
        "plain_dicts_by_label",
        "summed_in_step_3_without_2_pi",
    ],
)
def test_exception_in_one_step_causes_no_diagnosis(name, step, diagnose):
    sections = read_attempt(f"correct/{name}").split(IMPLEMENT_MARKER)
    sections[step] = "\n        undefined_name" + sections[step]
    assert diagnose(IMPLEMENT_MARKER.join(sections)) == {}


def test_step_3_is_diagnosed_after_negative_variances(diagnose):
    source = build_attempt("numpy", "+ 1e-9", "* -1", "/ (2 * v)", "/ v")
    assert diagnose(source).keys() == {"two-dropped"}


def test_reduction_is_not_diagnosed_while_step_3_is_unimplemented(diagnose):
    step_4 = NUMPY_STEP_BODIES[3].replace(NUMPY_SCORE, "self.prior * np.exp(logs).sum(axis=1)")
    assert diagnose(fill_skeleton([*NUMPY_STEP_BODIES[:2], "", step_4], numpy=True)) == {}


def test_prior_added_to_list_is_uncombined_features(diagnose):
    assert diagnose(build_attempt("plain", "sum(logs)", "logs")).keys() == {"features-uncombined"}


def test_features_are_not_uncombined_if_step_3_raises(diagnose):
    source = build_attempt("plain", "sum(logs)", "logs", "return out", "return sum(uot)")
    assert diagnose(source) == {}


def test_returned_index_is_diagnosed_with_first_class_only(diagnose):
    source = build_attempt(
        "plain",
        "return self.classes[scores.index(max(scores))]",
        "    return scores.index(max(scores))",
    )
    assert diagnose(source).keys() == {"first-class-only", "index-for-label"}


def test_class_order_is_diagnosed_without_step_4(diagnose):
    step_2 = PLAIN_STEP_BODIES[1].replace("self.classes", "dict.fromkeys(y_train)")
    assert diagnose(fill_skeleton([PLAIN_STEP_BODIES[0], step_2, "", ""])).keys() == {"class-order"}


def test_sum_of_labels_as_prior_is_not_label_as_index(diagnose):
    source = build_mutated_attempt("numpy_dicts_by_label", "sum_of_labels")
    assert diagnose(source).keys() == {"equal-priors"}
