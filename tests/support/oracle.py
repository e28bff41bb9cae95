"""The contract of `solution` in exact arithmetic. It shares no code with solution.py."""

import statistics
from decimal import Decimal
from fractions import Fraction


def compute_exact_scores(x_train, y_train, x):
    """Return each label's joint log likelihood for the row `x`, up to a shared constant.

    The scores are exact fractions, except that logarithms are rounded to 28 digits.
    """
    scores = {
        label: _compute_log(Fraction(y_train.count(label), len(y_train)))
        for label in sorted(set(y_train))
    }
    for feature_index, value in enumerate(x):
        column = [Fraction(row[feature_index]) for row in x_train]
        overall_variance = _compute_variance(column)
        if overall_variance == 0:
            continue
        for label in scores:
            class_values = [item for item, y in zip(column, y_train) if y == label]
            variance = _compute_variance(class_values) or overall_variance / 10**6
            distance = Fraction(value) - statistics.mean(class_values)
            scores[label] -= _compute_log(variance) / 2 + distance**2 / (2 * variance)
    return scores


def compute_exact_labels(x_train, y_train, x_test):
    """Return the label with the highest exact score for each row of `x_test`."""
    all_scores = [compute_exact_scores(x_train, y_train, x) for x in x_test]
    return [max(scores, key=scores.get) for scores in all_scores]


def compute_margin(x_train, y_train, x):
    """Return the highest score minus the second highest, and the highest score's magnitude."""
    scores = sorted(compute_exact_scores(x_train, y_train, x).values(), reverse=True)
    margin = scores[0] - scores[1] if len(scores) > 1 else float("inf")
    return margin, abs(scores[0])


def _compute_variance(values):
    """Return the population variance, or 0 if `values` differ only by rounding error."""
    are_integers = all(value.denominator == 1 and abs(value) <= 2**53 for value in values)
    are_close = max(values) - min(values) <= abs(max(values)) * 4 / 10**15
    if (are_close and not are_integers) or _is_rounding_residue(values):
        return 0
    return statistics.pvariance(values)


def _is_rounding_residue(values):
    """Return whether `values` are tiny and are 16-bit multiples of one power of two."""
    magnitude = max(map(abs, values))
    common_denominator = max(value.denominator for value in values)
    return 1e-30 < magnitude < 1e-10 and magnitude * common_denominator < 2**16


def _compute_log(fraction):
    return Fraction((Decimal(fraction.numerator) / fraction.denominator).ln())
