"""Properties of `solution` that hold for every input."""

import copy
import math

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from naive_bayes_math import fitted, posteriors
from solution import solution
from tests.support.oracle import compute_exact_labels, compute_margin
from tests.support.strategies import classification_cases


def drop_near_ties(case):
    """Return `case` without the test rows whose label could depend on rounding error."""
    x_train, y_train, x_test = case
    margins = [compute_margin(x_train, y_train, x) for x in x_test]
    x_test = [
        x for x, (margin, magnitude) in zip(x_test, margins) if margin > (1 + magnitude) / 10**7
    ]
    assume(x_test)
    return x_train, y_train, x_test


def transform_rows(case, transform):
    """Return `case` with `transform` applied to each training row and each test row."""
    x_train, y_train, x_test = case
    return list(map(transform, x_train)), y_train, list(map(transform, x_test))


unambiguous_cases = classification_cases().map(drop_near_ties)


@given(unambiguous_cases)
def test_solution_matches_exact_arithmetic(case):
    assert solution(*case) == compute_exact_labels(*case)


@given(
    st.lists(st.integers(-9, 9), min_size=1, max_size=4),
    st.lists(st.integers(-50, 50), min_size=2, max_size=4, unique=True),
    st.integers(3, 145),
    st.sampled_from([-1, 1]),
)
def test_solution_assigns_outlier_to_nearest_class_if_variances_are_equal(
    values, shifts, exponent, sign
):
    x_train = [[float(value + shift)] for shift in shifts for value in values]
    y_train = [shift for shift in shifts for _ in values]
    nearest_label = max(shifts, key=lambda shift: sign * shift)
    outlier = [sign * 10.0**exponent]
    assert solution(x_train, y_train, [outlier]) == [nearest_label]
    if exponent > 5:
        model = fitted(x_train, y_train)
        assert posteriors(model, outlier) == [label == nearest_label for label in model.classes]


@given(classification_cases(), st.randoms(use_true_random=True))
def test_solution_is_invariant_to_row_order(case, rng):
    x_train, y_train, x_test = case
    samples = list(zip(x_train, y_train))
    rng.shuffle(samples)
    assert solution(*zip(*samples), x_test) == solution(*case)


@given(classification_cases(), st.randoms(use_true_random=True))
def test_solution_is_invariant_to_feature_order(case, rng):
    feature_count = len(case[0][0])
    order = rng.sample(range(feature_count), feature_count)
    assert solution(*transform_rows(case, lambda x: [x[j] for j in order])) == solution(*case)


@given(unambiguous_cases, st.permutations(["oak", "elm", "ash", "yew"]))
def test_solution_is_equivariant_to_relabeling(case, names):
    x_train, y_train, x_test = case
    actual = solution(x_train, [names[y] for y in y_train], x_test)
    assert actual == [names[y] for y in solution(*case)]


@given(unambiguous_cases, st.integers(-(10**5), 10**5))
def test_solution_is_invariant_to_feature_shift(case, shift):
    shifted_case = transform_rows(case, lambda x: [x[0] + shift, *x[1:]])
    assert solution(*shifted_case) == solution(*case)


@given(unambiguous_cases, st.integers(-140, 140), st.sampled_from([1, -3.7]))
def test_solution_is_invariant_to_feature_scale(case, exponent, factor):
    scaled_case = transform_rows(case, lambda x: [x[0] * factor * 10.0**exponent, *x[1:]])
    assert solution(*scaled_case) == solution(*case)


@given(classification_cases(), st.floats(-1e153, 1e153), st.floats(-1e153, 1e153))
def test_solution_ignores_constant_feature(case, train_value, test_value):
    x_train, y_train, x_test = case
    actual = solution(
        [[*x, train_value] for x in x_train], y_train, [[*x, test_value] for x in x_test]
    )
    assert actual == solution(*case)


@given(classification_cases())
def test_solution_ignores_rounding_residue_feature(case):
    # The new feature is 0 in exact arithmetic.
    extended_case = transform_rows(case, lambda x: [*x, x[0] + 0.1 - round(x[0] + 0.1, 1)])
    assert solution(*extended_case) == solution(*case)


@given(classification_cases(), st.integers(-320, 306), st.integers(-320, 306))
def test_solution_is_exact_or_raises_at_any_magnitude(case, train_exponent, test_exponent):
    x_train, y_train, (x, *_) = case
    x_train = [[row[0] * 10.0**train_exponent, *row[1:]] for row in x_train]
    case = drop_near_ties((x_train, y_train, [[x[0] * 10.0**test_exponent, *x[1:]]]))
    is_near_float_limit = (
        abs(train_exponent) > 145 or test_exponent > 295 or test_exponent - train_exponent > 145
    )
    try:
        actual = solution(*case)
    except ValueError as error:
        if not (is_near_float_limit and "leave the float range" in str(error)):
            raise
    else:
        assert actual == compute_exact_labels(*case)


@given(classification_cases())
def test_probabilities_sum_to_one_and_agree_with_prediction(case):
    x_train, y_train, x_test = case
    model = fitted(x_train, y_train)
    assert math.fsum(model.prior) == pytest.approx(1)
    for x in x_test:
        probabilities = posteriors(model, x)
        assert math.fsum(probabilities) == pytest.approx(1)
        assert probabilities[model.classes.index(model.get_prediction(x))] == max(probabilities)


@given(classification_cases(), classification_cases())
def test_solution_has_no_side_effects(case, other_case):
    original_case = copy.deepcopy(case)
    first_result = solution(*case)
    solution(*other_case)
    assert case == original_case
    assert solution(*case) == first_result
