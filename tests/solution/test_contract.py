"""The numerical rules and the accepted input types of `solution`, as in docs/contract.md."""

import math
import random
import statistics
from decimal import Decimal
from fractions import Fraction

import pytest

from naive_bayes_math import fitted
from nbkit.cases.loader import read_case_file
from nbkit.paths import OFFICIAL_EXAMPLE_PATH
from solution import mean, solution, variance_floor
from tests.support.oracle import compute_exact_labels

X_TRAIN = [[0, 1], [2, 4], [9, 8], [7, 9]]
Y_TRAIN = [0, 0, 1, 1]
X_TEST = [[8, 8], [1, 2]]
RESIDUE = 0.1 + 0.2 - 0.3


def append_column(rows, column):
    return [[*row, value] for row, value in zip(rows, column, strict=True)]


def scale_rows(rows, factor):
    return [[value * factor for value in row] for row in rows]


def compute_proportion_total(rng):
    """Return the sum of five proportions, which is 1 except for rounding error."""
    parts = [rng.random() for _ in range(5)]
    return sum(part / sum(parts) for part in parts)


def compute_price_residue(rng, max_price):
    """Return the sum of two prices minus their rounded total."""
    first, second = (round(rng.uniform(0, max_price), 2) for _ in range(2))
    return first + second - round(first + second, 2)


# Parameters


def test_fit_official_example_matches_scikit_learn_parameters():
    case = read_case_file(OFFICIAL_EXAMPLE_PATH)
    model = fitted(case.x_train, case.y_train)
    assert model.classes == [0, 1, 2]
    assert model.prior == pytest.approx([6 / 14, 4 / 14, 4 / 14])
    assert model.mean[0] == pytest.approx([-0.23333333, -0.63333333, -0.18333333, 0.2])
    assert model.variance[2] == pytest.approx([8.486875, 0.326875, 1.18, 1.161875])


def test_fit_replaces_previous_parameters():
    model = fitted(X_TRAIN, Y_TRAIN)
    assert model.predict(X_TEST) == [1, 0]
    model.fit([[0, 0], [90, 90], [8, 7], [9, 9]], [5, 5, 6, 6])
    assert model.predict(X_TEST) == [6, 5]


def test_gaussian_density_returns_log_densities():
    densities = [statistics.NormalDist(1, 1).pdf(3), statistics.NormalDist(2.5, 1.5).pdf(-1)]
    actual = fitted(X_TRAIN, Y_TRAIN).gaussian_density(0, [3, -1])
    assert actual == pytest.approx(list(map(math.log, densities)))


def test_mean_keeps_small_terms():
    assert mean((1e16, 1.0, -1e16)) == 1 / 3


@pytest.mark.slow
@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
def test_solution_matches_scikit_learn_on_real_data(name):
    datasets = pytest.importorskip("sklearn.datasets")
    naive_bayes = pytest.importorskip("sklearn.naive_bayes")
    x, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    baseline = naive_bayes.GaussianNB(var_smoothing=0).fit(x[::2], y[::2])
    assert solution(x[::2], y[::2], x) == baseline.predict(x).tolist()
    assert fitted(x[::2], y[::2]).variance == pytest.approx(baseline.var_)


# Zero variance and rounding error


def test_fit_replaces_only_zero_variances():
    model = fitted([[0.1, 1], [0.1, 1 + 2**-40], [0.1, 1], [4, 7]], [0, 0, 0, 1])
    floor = statistics.pvariance([0.1, 0.1, 0.1, 4]) / 10**6
    assert model.mean[0][0] == pytest.approx(0.1, rel=1e-15)
    assert model.variance[0] == pytest.approx([floor, 2**-80 * 2 / 9], rel=1e-6, abs=0)


@pytest.mark.parametrize("class_index", [0, 1])
def test_fit_ignores_constant_feature(class_index):
    model = fitted(append_column(X_TRAIN, [0.1] * 4), Y_TRAIN)
    assert model.variance[class_index][2] == 0
    assert model.gaussian_density(class_index, [0, 0, 55])[2] == 0


def test_fit_ignores_feature_in_all_classes_or_none():
    # Class 0 has distinct integers, but the whole column is within the rounding tolerance.
    x_train = [[2e15, 0], [2e15 + 1, 1], [2e15 + 0.5, 5], [2e15 + 0.5, 6]]
    assert [variances[0] for variances in fitted(x_train, Y_TRAIN).variance] == [0, 0]


@pytest.mark.parametrize("scale", [1, -1, 1e-150])
def test_solution_ignores_feature_constant_except_for_rounding(scale):
    x_train = scale_rows([[0.3], [0.1 + 0.2], [0.3], [0.3]], scale)
    x_train = append_column(x_train, [0, 2, 9, 7])
    assert solution(x_train, Y_TRAIN, [[0.3 * scale, 8]]) == [1]
    assert fitted(x_train, Y_TRAIN).gaussian_density(0, [55, 1])[0] == 0


@pytest.mark.parametrize(
    "generate_value",
    [
        pytest.param(compute_proportion_total, id="proportion_total"),
        pytest.param(lambda rng: compute_proportion_total(rng) - 1, id="proportion_residue"),
        pytest.param(lambda rng: rng.choice([0, 0, 0, RESIDUE]), id="positive_residue"),
        pytest.param(lambda rng: rng.choice([0, 0, 0, -RESIDUE]), id="negative_residue"),
        pytest.param(lambda rng: rng.choice([1, 2, 2]) * RESIDUE, id="residue_without_zeros"),
        pytest.param(lambda rng: compute_price_residue(rng, 10), id="small_price_residue"),
        pytest.param(lambda rng: compute_price_residue(rng, 1e5), id="large_price_residue"),
    ],
)
def test_solution_ignores_generated_rounding_error_column(generate_value):
    rng = random.Random(3)
    rows, y_train = [[rng.gauss(i % 3, 1)] for i in range(120)], [0, 1, 2] * 15
    column = [generate_value(rng) for _ in rows]
    assert len(set(column[:45])) > 1
    extended_rows = append_column(rows, column)
    actual = solution(extended_rows[:45], y_train, extended_rows[45:])
    assert actual == solution(rows[:45], y_train, rows[45:])


@pytest.mark.parametrize("test_value", [0, RESIDUE, -1e-9, 5.0, 1e200])
def test_solution_ignores_residue_column_for_any_test_value(test_value):
    x_train = append_column(X_TRAIN, [0, RESIDUE, 0, 0])
    assert solution(x_train, Y_TRAIN, append_column(X_TEST, [test_value] * 2)) == [1, 0]


def test_solution_treats_residue_in_one_class_as_zero_variance():
    x_train = [[0], [RESIDUE], [1], [3]]
    expected_variance = statistics.pvariance([0, 0, 1, 3]) / 10**6
    assert fitted(x_train, Y_TRAIN).variance[0] == pytest.approx([expected_variance])
    assert solution(x_train, Y_TRAIN, [[0], [4 * RESIDUE], [1e-6], [1]]) == [0, 0, 0, 1]


@pytest.mark.parametrize("unit", [1e-12, 1e-15, 5e-17, 1.602176634e-19, 2.0**-30, 2.0**-110])
@pytest.mark.parametrize("multiples", [(0, 0, 1, 1), (0, 1, 4, 5), (-8, -4, 4, 8)])
def test_solution_uses_integer_multiples_of_tiny_unit(unit, multiples):
    x_train = [[multiple * unit] for multiple in multiples]
    assert solution(x_train, Y_TRAIN, x_train) == Y_TRAIN


@pytest.mark.parametrize(
    ("column", "is_residue"),
    [
        ([0, 2.0**-34], True),
        ([0, 2.0**-33], False),
        ([0, 2.0**-99], True),
        ([0, 2.0**-100], False),
        ([2.0**-60, -(2.0**-45)], True),
        ([2.0**-60, -(2.0**-44)], False),
    ],
)
def test_variance_floor_applies_residue_limits(column, is_residue):
    expected = 0 if is_residue else statistics.pvariance(column) / 10**6
    assert variance_floor(column) == pytest.approx(expected, abs=0, rel=1e-12)


@pytest.mark.parametrize(
    ("start", "unit"), [(1_700_000_000_000_000, 1), (1.7e15, 1.0), (-1.7e15, 1.0), (1.7e9, 1e-6)]
)
@pytest.mark.parametrize("distance", [20, 1000])
def test_solution_distinguishes_close_timestamps(start, unit, distance):
    x_train = [[start + unit * offset] for offset in (0, 2, distance, distance + 2)]
    x_test = [[start + unit * offset] for offset in (distance + 1, 1)]
    assert solution(x_train, Y_TRAIN, x_test) == [1, 0]


def test_solution_distinguishes_consecutive_large_integers():
    x_train = [[1.7e15 + offset] for offset in (0, 0, 1, 1)]
    assert solution(x_train, Y_TRAIN, x_train) == Y_TRAIN


# Ties and extreme values


@pytest.mark.parametrize("labels", [[3, 3, 8, 8], [8, 8, 3, 3]])
@pytest.mark.parametrize(
    ("x_train", "x"),
    [
        ([[-3], [-1], [1], [3]], [0]),
        ([[1, 0.1, 7], [2, 0.7, 3], [0.1, 7, 1], [0.7, 3, 2]], [5, 5, 5]),
    ],
)
def test_solution_returns_smallest_label_on_tie(x_train, x, labels):
    assert solution(x_train, labels, [x]) == [3]


def test_solution_resolves_near_tie():
    assert solution([[-3], [-1], [1], [3]], Y_TRAIN, [[1e-13], [-1e-13]]) == [1, 0]


def test_solution_resolves_near_tie_between_distant_classes():
    x_train = [[9], [11], [1e6 + 9], [1e6 + 11]]
    assert solution(x_train, Y_TRAIN, [[500_010 - 1e-7], [500_010 + 1e-7]]) == [0, 1]


def test_solution_resolves_near_tie_with_large_shared_term():
    x_train = [[5, *row] for row in X_TRAIN]
    x_test = [[10 ** (7.5 + i / 100), 4.3 + i % 7 / 20, 6.8 + i % 11 / 10] for i in range(120)]
    expected = compute_exact_labels(x_train, Y_TRAIN, x_test)
    assert set(expected) == {0, 1}
    assert solution(x_train, Y_TRAIN, x_test) == expected


def test_solution_handles_overflowing_square_with_large_variance():
    assert solution([[0], [2e150], [1e150], [9e150]], Y_TRAIN, [[1e200]]) == [1]


@pytest.mark.parametrize("scale", [1e-152, 1e152])
def test_solution_handles_scale_near_float_limits(scale):
    assert solution(scale_rows(X_TRAIN, scale), Y_TRAIN, scale_rows(X_TEST, scale)) == [1, 0]


# Input types


@pytest.mark.parametrize("classes", [("a", "b"), (False, True), (0.5, 1.5), ((0, 1), (1, 0))])
def test_solution_preserves_label_type(classes):
    actual = solution(X_TRAIN, [classes[y] for y in Y_TRAIN], X_TEST)
    assert actual == [classes[1], classes[0]]
    assert set(map(type, actual)) == {type(classes[0])}


@pytest.mark.parametrize("number_type", [int, float, Fraction, Decimal])
def test_solution_accepts_tuples_of_real_numbers(number_type):
    x_train = tuple(tuple(map(number_type, row)) for row in X_TRAIN)
    x_test = tuple(tuple(map(number_type, row)) for row in X_TEST)
    assert solution(x_train, tuple(Y_TRAIN), x_test) == [1, 0]


@pytest.mark.parametrize("dtype", ["u1", "i1", "i8", "f2", "f4", "f8", "g", "?", "O"])
def test_solution_accepts_arrays_of_any_real_dtype(dtype):
    np = pytest.importorskip("numpy")
    rng = np.random.default_rng(0)
    table = rng.integers(0, 2 if dtype == "?" else 127, (48, 5))
    labels = rng.integers(0, 3, 40)
    expected = compute_exact_labels(table[:40].tolist(), labels.tolist(), table[40:].tolist())
    table = table.astype(dtype)
    for rows in (table, list(table), [list(row) for row in table]):
        for y_train in (labels, list(labels)):
            actual = solution(rows[:40], y_train, rows[40:])
            assert actual == expected
            assert set(map(type, actual)) == {int}
    assert solution(table[:40], labels, table[:0]) == []


def test_solution_computes_float32_input_in_double_precision():
    np = pytest.importorskip("numpy")
    x_train = [[np.float32(value)] for value in (0, 2e-30, 3e-29, 4e-29, 5e-29)]
    assert solution(x_train, [0, 0, 1, 1, 1], [[np.float32(1e20)]]) == [1]


@pytest.mark.parametrize("dtype", [None, "category"])
@pytest.mark.parametrize(("labels", "expected"), [(Y_TRAIN, [1, 0]), (list("ppqq"), ["q", "p"])])
def test_solution_accepts_pandas_objects(labels, expected, dtype):
    pd = pytest.importorskip("pandas")
    index = [7, 3, 9, 1]
    x_train = pd.DataFrame(X_TRAIN, index=index, columns=["b", "a"]).astype({"a": float})
    x_test = pd.DataFrame(X_TEST, columns=["b", "a"])
    actual = solution(x_train, pd.Series(labels, index, dtype), x_test)
    assert actual == expected
    assert set(map(type, actual)) == {type(expected[0])}
