"""The generated cases of the grading suite."""

from nbkit.grading.inputs.suite import generate_cases
from tests.support.oracle import compute_exact_labels


def test_generate_cases_agrees_with_exact_arithmetic():
    small_cases = [case for case in generate_cases() if len(case.x_train) < 13]
    assert len(small_cases) > 20
    for case in small_cases:
        assert case.expected == compute_exact_labels(case.x_train, case.y_train, case.x_test)
