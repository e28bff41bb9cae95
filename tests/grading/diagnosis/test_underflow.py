"""Test that the two underflow mistakes, and their triggers, are true of the program."""

import math
import statistics

from tests.support.attempt_builder import (
    NUMPY_DENSITY,
    NUMPY_LOG_DENSITY,
    NUMPY_SCORE,
    build_attempt,
    convert_to_free_form,
)
from tests.support.corpus import build_mutated_attempt, read_attempt


def compute_densities(case):
    """Return, for each class, the density of each feature of the first test row."""
    return [
        [
            statistics.NormalDist(statistics.fmean(column), statistics.pstdev(column)).pdf(value)
            for value, column in zip(case.x_test[0], zip(*rows))
        ]
        for rows in case.group_by_class()
    ]


def build_free_form(*replacements):
    return convert_to_free_form(build_attempt("numpy", *replacements))


def test_product_trigger_underflows_only_in_product(diagnose):
    found = diagnose(read_attempt("patches/single_feature_underflow"))
    assert found.keys() == {"product-underflows"}
    for densities in compute_densities(found["product-underflows"].trigger):
        assert min(densities) > 0
        assert math.prod(densities) == 0


def test_product_trigger_underflows_in_exp_if_densities_have_epsilon(diagnose):
    score = "self.prior * (logs + 1e-9).prod(axis=1)"
    found = diagnose(build_free_form(NUMPY_LOG_DENSITY, NUMPY_DENSITY, NUMPY_SCORE, score))
    assert max(map(max, compute_densities(found["product-underflows"].trigger))) == 0


def test_log10_after_exp_is_diagnosed(diagnose):
    score = "np.log10(self.prior) + np.log10(logs).sum(axis=1)"
    found = diagnose(build_free_form(NUMPY_LOG_DENSITY, NUMPY_DENSITY, NUMPY_SCORE, score))
    assert found.keys() == {"log-after-exp"}
    assert max(map(max, compute_densities(found["log-after-exp"].trigger))) == 0


def test_overflowing_normalizer_with_unrelated_exp_is_not_underflow(diagnose):
    # With 400 features, the product of 2 * pi * variance overflows, but no density is computed.
    log_density = "-0.5 * np.log(np.prod(2 * np.pi * v)) - np.sum((x - m) ** 2 / (2 * v))"
    source = build_free_form(NUMPY_LOG_DENSITY, log_density, "logs.sum(axis=1)", "logs")
    assert diagnose(source + "\n\ndef to_probability(score):\n    return np.exp(score)\n") == {}


def test_stable_softmax_with_wrong_variances_is_not_underflow(diagnose):
    assert diagnose(build_mutated_attempt("masks_and_softmax", "inverted_class_mask")) == {}


def test_exp_without_later_log_is_not_log_after_exp(diagnose):
    assert diagnose(build_mutated_attempt("small_functions", "extra_exp")) == {}
