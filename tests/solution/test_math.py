"""The public functions of naive_bayes_math."""

import math
import statistics

import pytest

import naive_bayes_math as nb
from nbkit.cases.loader import load_case, read_case_file
from nbkit.paths import OFFICIAL_EXAMPLE_PATH

# The tutorial prints this density of N(3.2, 5.5**2) at point 10 of linspace(-5, 5, 100).
TUTORIAL_DENSITY = pytest.approx(0.030864654760573856, rel=1e-15, abs=0)
REAL_DTYPES = ["?", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8", "g", "O"]
LABELS = [0, 0, 1, 1]


def fit_pairs(values):
    return nb.fitted([values[:2], values[1:3], values[2:], values[::3]], LABELS)


# Each function receives four positive numbers, the first smaller than the second.
CALLS = {
    "accuracy": lambda values: nb.accuracy([values[:2], values[2:]]),
    "bell_curve": lambda values: nb.bell_curve(values[1]),
    "confusion_matrix": lambda values: nb.confusion_matrix(values, values[::-1]),
    "fitted": lambda values: fit_pairs(values).variance,
    "gaussian": lambda values: [nb.gaussian(x, values[1], values[2]) for x in values],
    "log_gaussian": lambda values: nb.log_gaussian(values[0], values[1], values[2]),
    "log_scores": lambda values: nb.log_scores(fit_pairs(values), values[:2]),
    "mean": nb.mean,
    "posteriors": lambda values: nb.posteriors(fit_pairs(values), values[:2]),
    "priors": nb.priors,
    "standard_deviation": nb.standard_deviation,
    "variance": nb.variance,
    "variance_floor": nb.variance_floor,
}


@pytest.fixture
def np():
    return pytest.importorskip("numpy")


def build_large_values(np, dtype):
    """Return an array of four values whose sums and squares overflow in a small `dtype`."""
    if dtype == "?":
        return np.array([False, True, True, False])
    if dtype == "O":
        return np.array([np.uint8(value) for value in (30, 220, 200, 140)], dtype=object)
    is_integer = dtype[0] in "ui"
    limit = np.iinfo(dtype).max if is_integer else min(float(np.finfo(dtype).max), 1e100)
    return (np.array([0.1, 0.9, 0.8, 0.55]) * limit).astype(dtype)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", nb.__all__)
def test_public_function_gives_python_float_result_for_numpy_input(np, name):
    for dtype in REAL_DTYPES:
        array = build_large_values(np, dtype)
        # repr() also distinguishes a NumPy scalar from a Python float.
        expected = repr(CALLS[name](list(map(float, array))))
        assert repr(CALLS[name](array)) == expected, dtype
        assert repr(CALLS[name](list(array))) == expected, dtype


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("function", [nb.gaussian, nb.log_gaussian])
def test_density_of_array_is_float64_array(np, function):
    for dtype in REAL_DTYPES:
        array = build_large_values(np, dtype)
        actual = function(array, array[1], array[2])
        expected = [function(float(x), float(array[1]), float(array[2])) for x in array]
        assert actual.dtype == np.float64, dtype
        assert actual.tolist() == pytest.approx(expected, rel=1e-14, abs=0), dtype


def test_log_gaussian_does_not_wrap_uint8(np):
    expected = math.log(statistics.NormalDist(220, 10).pdf(30))
    assert nb.log_gaussian(np.uint8(30), np.uint8(220), 100) == pytest.approx(expected)


def test_accuracy_does_not_wrap_uint8(np):
    assert nb.accuracy(np.array([[200, 100], [0, 100]], dtype="uint8")) == 0.75


@pytest.mark.parametrize("dtype", ["c8", "G", "U", "S", "T"])
def test_formulas_reject_non_real_dtype(np, dtype):
    array = np.array([1, 2]).astype(dtype)
    with pytest.raises(TypeError, match="values must contain only real numbers"):
        nb.variance(array)
    with pytest.raises(TypeError, match="x must contain only real numbers"):
        nb.gaussian(array, 0, 1)


def test_gaussian_of_list_matches_tutorial():
    densities = nb.gaussian([-5 + 10 * i / 99 for i in range(100)], 3.2, 5.5)
    assert len(densities) == 100
    assert densities[10] == TUTORIAL_DENSITY


def test_gaussian_of_array_matches_tutorial(np):
    densities = nb.gaussian(np.linspace(-5, 5, 100), 3.2, 5.5)
    assert densities.shape == (100,)
    assert densities[10] == TUTORIAL_DENSITY


def test_gaussian_underflows_to_zero_for_outlier():
    assert nb.gaussian(1e200, 0, 1e-200) == 0


@pytest.mark.parametrize("std", [0, -1, math.inf, math.nan])
def test_gaussian_rejects_invalid_std(std):
    with pytest.raises(ValueError, match="standard deviation must be finite and positive"):
        nb.gaussian(0, 0, std)


def test_gaussian_rejects_non_finite_mean():
    with pytest.raises(ValueError, match="mean must be finite, got nan"):
        nb.gaussian(0, math.nan, 1)


@pytest.mark.parametrize(
    ("function", "baseline"),
    [
        (nb.mean, statistics.fmean),
        (nb.variance, statistics.pvariance),
        (nb.standard_deviation, statistics.pstdev),
        (nb.variance_floor, lambda values: statistics.pvariance(values) / 10**6),
    ],
)
def test_statistic_matches_standard_library(function, baseline):
    values = [1e9 + value for value in (0.5, -3.25, 8.0, 0.5)]
    assert function(values) == pytest.approx(baseline(values), rel=1e-15, abs=0)


@pytest.mark.parametrize("function", [nb.variance, nb.standard_deviation])
def test_statistic_propagates_nan(function):
    assert math.isnan(function((1.0, math.nan, 3.0)))


@pytest.mark.parametrize("function", [nb.mean, nb.variance, nb.variance_floor])
def test_statistic_rejects_empty_input(function):
    with pytest.raises(ValueError, match="is empty"):
        function([])


def test_log_gaussian_matches_standard_library():
    expected = math.log(statistics.NormalDist(3, 2).pdf(6))
    assert nb.log_gaussian(x=6, mu=3, var=4.0) == pytest.approx(expected)


def test_bell_curve_reproduces_log_density():
    peak, scale = nb.bell_curve(4.0)
    expected = math.log(statistics.NormalDist(3, 2).pdf(6))
    assert peak - ((6 - 3) * scale) ** 2 == pytest.approx(expected)


def test_log_scores_equal_log_of_prior_times_likelihood():
    model = nb.fitted([[1.0], [3.0], [4.0], [8.0], [4.0], [8.0]], [0, 0, 1, 1, 1, 1])
    joint = [statistics.NormalDist(2, 1).pdf(5) / 3, statistics.NormalDist(6, 2).pdf(5) * 2 / 3]
    assert nb.log_scores(model, [5.0]) == pytest.approx(list(map(math.log, joint)))


def test_posteriors_match_scikit_learn_on_official_example():
    case = read_case_file(OFFICIAL_EXAMPLE_PATH)
    model = nb.fitted(case.x_train, case.y_train)
    assert [[round(p, 6) for p in nb.posteriors(model, x)] for x in case.x_test] == [
        [0.000041, 0.856259, 0.143699],
        [0.725294, 0.054375, 0.220331],
        [0.000135, 0.926970, 0.072895],
    ]


def test_posteriors_cancel_large_shared_term():
    case = load_case("shared_feature_far_query")
    densities = [statistics.NormalDist(mu, (0.32 / 3) ** 0.5).pdf(3.05) for mu in (0.5, 5.5)]
    expected = [density / sum(densities) for density in densities]
    model = nb.fitted(case.x_train, case.y_train)
    assert nb.posteriors(model, [1e12, 3.05]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("predicted", "truth", "labels", "expected"),
    [
        (["b", "b", "a"], ["a", "c", "a"], None, [[1, 0, 0], [1, 0, 1], [0, 0, 0]]),
        ([1, 1], [1, 1], None, [[2]]),
        ([1], [2], [3, 2, 1], [[0, 0, 0], [0, 0, 0], [0, 1, 0]]),
    ],
)
def test_confusion_matrix_has_predictions_as_rows(predicted, truth, labels, expected):
    assert nb.confusion_matrix(predicted, truth, labels) == expected


def test_confusion_matrix_rejects_different_lengths():
    with pytest.raises(ValueError, match="same length, got 1 and 2"):
        nb.confusion_matrix([1], [1, 2])


@pytest.mark.parametrize("labels", [[1], [1, 1, 2]])
def test_confusion_matrix_rejects_missing_or_duplicate_label(labels):
    with pytest.raises(ValueError, match=r"labels must contain each of \[1, 2\] once"):
        nb.confusion_matrix([1], [2], labels=labels)


def test_accuracy_is_diagonal_fraction():
    assert nb.accuracy([[1, 0, 0], [1, 0, 1], [0, 0, 0]]) == 1 / 3


@pytest.mark.parametrize("matrix", [[], [[0]]])
def test_accuracy_rejects_matrix_without_counts(matrix):
    with pytest.raises(ValueError, match="empty or all zeros"):
        nb.accuracy(matrix)
