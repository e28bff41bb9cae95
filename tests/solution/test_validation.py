"""Invalid input raises a ValueError that names the argument, the location and the cause."""

import math
from decimal import Decimal
from fractions import Fraction

import pytest

from naive_bayes_math import fitted, log_scores, posteriors
from solution import solution

X_TRAIN = [[0, 1], [2, 4], [9, 8], [7, 9]]
Y_TRAIN = [0, 0, 1, 1]
X_TEST = [[8, 8], [1, 2]]
NAN, INF = math.nan, math.inf

PREDICT_FUNCTIONS = [
    pytest.param(lambda x_train, x_test: solution(x_train, Y_TRAIN, x_test), id="solution"),
    pytest.param(lambda x_train, x_test: fitted(x_train, Y_TRAIN).predict(x_test), id="predict"),
]
ROW_FUNCTIONS = [
    pytest.param(lambda model, x: model.get_prediction(x), id="get_prediction"),
    pytest.param(lambda model, x: model.gaussian_density(0, x), id="gaussian_density"),
    log_scores,
    posteriors,
]


@pytest.fixture
def pd():
    return pytest.importorskip("pandas")


def assert_rejected(message, x_train=X_TRAIN, y_train=Y_TRAIN, x_test=X_TEST):
    with pytest.raises(ValueError, match=message):
        solution(x_train, y_train, x_test)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"x_train": [], "y_train": []}, "x_train has no rows"),
        ({"x_train": [[]] * 4}, "x_train row 0 has no features"),
        ({"y_train": [0, 1]}, "x_train and y_train must have the same length, got 4 and 2"),
        ({"y_train": [0] * 5}, "same length, got 4 and 5"),
        ({"x_train": [*X_TRAIN[:3], [1]]}, "x_train row 3 has length 1, but expected 2"),
        ({"x_test": [[1, 2, 3]]}, "x_test row 0 has length 3, but expected 2"),
        ({"y_train": "0011"}, "y_train must be a list, tuple or array, got str"),
        ({"x_train": None}, "x_train must be a list, tuple or array, got NoneType"),
        ({"x_train": [1, 2, 3, 4]}, "x_train row 0 must be a list"),
        ({"x_test": [1.0, 2.0]}, "x_test row 0 must be a list"),
        ({"x_test": [{0: 1, 1: 2}]}, "x_test row 0 must be a list, tuple or array, got dict"),
        ({"x_test": [b"12"]}, "x_test row 0 must be a list"),
        ({"x_test": iter(X_TEST)}, "x_test must be a list"),
    ],
)
def test_solution_rejects_wrong_shape(arguments, message):
    assert_rejected(message, **arguments)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"x_train": [*X_TRAIN[:3], [1, NAN]]}, "x_train row 3, column 1 .*nan is not a finite"),
        ({"x_train": [[1, NAN], *X_TRAIN[1:]]}, "x_train row 0, column 1 .*nan is not a finite"),
        ({"x_test": [[1, 1], [-INF, INF]]}, "x_test row 1, column 0 .*inf is not a finite"),
        ({"x_test": [[1, "2"]]}, "x_test row 0, column 1 .*'2' is not a real number"),
        ({"x_test": [[None, 2]]}, "column 0 .*None is not a real number"),
        ({"x_test": [[1j, 2]]}, "column 0 .*1j is not a real number"),
        ({"x_test": [[[1], [2]]]}, r"column 0 .*\[1\] is not a real number"),
        ({"x_test": [[Decimal("sNaN"), 2]]}, "column 0 .* is not a real number"),
        ({"x_test": [[10**400, -(10**400)]]}, "column 0 .*leave the float range"),
        ({"x_train": [[1e308, -1e308], [1.5e308, -1.5e308]] * 2}, "row 0, .*the float range"),
        ({"x_test": [[2e300, 1]]}, "x_test row 0, column 0 .*leave the float range"),
        ({"x_test": [[9e299, Fraction(1)]]}, "x_test has a row so far from every class"),
        ({"x_test": [[1e200, 1]]}, r"x_test .*leave the float range: \[1e\+200, 1\]"),
    ],
)
def test_solution_rejects_invalid_feature_value(arguments, message):
    assert_rejected(message, **arguments)


@pytest.mark.parametrize("type_name", ["complex64", "complex128", "clongdouble", "str_", "array"])
def test_solution_rejects_non_real_numpy_value(type_name):
    np = pytest.importorskip("numpy")
    value = getattr(np, type_name)([1] if type_name == "array" else 1)
    assert_rejected("column 0 .* is not a real number", x_test=[[value, 1.0]])


def test_solution_rejects_pandas_missing_value(pd):
    assert_rejected("x_test row 0, column 1", x_test=pd.DataFrame([[1, None]], dtype="Float64"))


@pytest.mark.parametrize(
    "column",
    [
        [0, 2e160, 9e160, 7e160],
        [0, 2e-170, 9e-170, 7e-170],
        [0, 2e-155, 9e-155, 7e-155],
        [1e-144 + value for value in (0, 2e-156, 9e-156, 7e-156)],
        pytest.param([-9e153, 9e153, -1e150, 1e150], id="normalizer_overflows"),
    ],
)
def test_solution_rejects_variance_outside_float_range(column):
    x_train = [[value, 1] for value in column]
    assert_rejected("x_train has a feature whose variance would leave the float range", x_train)


@pytest.mark.parametrize(
    ("y_train", "message"),
    [
        ([0, 0, NAN, 1], "y_train row 2 is nan, but a label must be hashable and not missing"),
        ([NAN] * 4, "y_train row 0 is nan"),
        ([None] * 4, "y_train row 0 is None"),
        ([0, [0], 1, 1], r"y_train row 1 is \[0\]"),
        ([0, 0, "a", "a"], r"cannot be sorted together \(types: int, str\)"),
        ([frozenset([y]) for y in Y_TRAIN], "cannot be sorted together"),
        (list(map(frozenset, ["a", "b", "ab", "abc"])), "cannot be sorted together"),
    ],
)
def test_solution_rejects_invalid_labels(y_train, message):
    assert_rejected(message, y_train=y_train)


@pytest.mark.parametrize(
    ("row", "message"), [([1.0], "has length 1"), ([1, NAN], "not a finite number")]
)
class TestInvalidRow:
    def test_predict_rejects_invalid_row(self, row, message):
        with pytest.raises(ValueError, match=f"^x_test row 0.*{message}"):
            fitted(X_TRAIN, Y_TRAIN).predict([row])

    @pytest.mark.parametrize("function", ROW_FUNCTIONS)
    def test_row_function_rejects_invalid_row(self, function, row, message):
        with pytest.raises(ValueError, match=rf"^x\b.*{message}"):
            function(fitted(X_TRAIN, Y_TRAIN), row)


@pytest.mark.parametrize("predict", PREDICT_FUNCTIONS)
@pytest.mark.parametrize(
    ("train_names", "test_names", "message"),
    [
        (["a", "b"], ["b", "a"], "Column 0 .* is 'b', but expected 'a'"),
        (["a", "b"], ["a", "c"], "Column 1 .* is 'c', but expected 'b'"),
        ([0, 1], [1, 0], "Column 0 .* is '1', but expected '0'"),
        ([1, 0], [0, 1], "Column 0 .* is '0', but expected '1'"),
        ([2020, 2021], [2021, 2022], "Column 0 .* is '2021', but expected '2020'"),
        ([("a", 1), ("a", 2)], [("a", 2), ("a", 1)], "Column 0"),
    ],
)
def test_predict_rejects_different_column_names(pd, predict, train_names, test_names, message):
    x_train = pd.DataFrame(X_TRAIN, columns=train_names)
    with pytest.raises(ValueError, match=f"^x_test must have the same feature names.*{message}"):
        predict(x_train, pd.DataFrame(X_TEST, columns=test_names))


@pytest.mark.parametrize("test_names", [["a"], ["a", "b", "c"]])
def test_solution_rejects_missing_or_extra_last_column(pd, test_names):
    x_train = pd.DataFrame(X_TRAIN, columns=["a", "b"])
    x_test = pd.DataFrame(1.0, index=[0], columns=test_names)
    assert_rejected(f"has length {len(test_names)}, but expected 2", x_train, x_test=x_test)


@pytest.mark.parametrize("predict", PREDICT_FUNCTIONS)
@pytest.mark.parametrize(
    ("train_names", "test_names"),
    [
        (["a", "b"], ["a", "b"]),
        (["a", "b"], None),
        (None, ["a", "b"]),
        ([1, 2], None),
        ([NAN, 1.5], [NAN, 1.5]),
    ],
)
def test_predict_accepts_equal_or_default_column_names(pd, predict, train_names, test_names):
    x_train = pd.DataFrame(X_TRAIN, columns=train_names)
    assert predict(x_train, pd.DataFrame(X_TEST, columns=test_names)) == [1, 0]


@pytest.mark.parametrize("predict", PREDICT_FUNCTIONS)
def test_predict_matches_by_position_if_one_argument_has_no_names(pd, predict):
    x_train = pd.DataFrame(X_TRAIN, columns=["a", "b"])
    assert predict(x_train, X_TEST) == [1, 0]
    assert predict(x_train, [pd.Series(row) for row in X_TEST]) == [1, 0]
    assert predict(X_TRAIN, pd.DataFrame(X_TEST, columns=["b", "a"])) == [1, 0]


@pytest.mark.parametrize("predict", PREDICT_FUNCTIONS)
def test_predict_validates_index_of_each_series_row(pd, predict):
    x_train = [pd.Series(row, ["a", "b"]) for row in X_TRAIN]
    reordered_row = x_train[1][["b", "a"]]
    assert predict(x_train, x_train) == Y_TRAIN
    with pytest.raises(ValueError, match=r"^x_test row 1 must have the same feature names"):
        predict(x_train, [x_train[0], reordered_row])
    with pytest.raises(ValueError, match=r"^x_train row 3 must have the same feature names"):
        predict([*x_train[:3], reordered_row], X_TEST)


@pytest.mark.parametrize("function", ROW_FUNCTIONS)
def test_row_function_validates_series_index(pd, function):
    x_train = pd.DataFrame(X_TRAIN, columns=["a", "b"])
    model = fitted(x_train, Y_TRAIN)
    assert function(model, x_train.iloc[1]) == function(model, X_TRAIN[1])
    with pytest.raises(ValueError, match=r"^x must have the same feature names"):
        function(model, x_train[["b", "a"]].iloc[1])


def test_fit_replaces_previous_feature_names(pd):
    model = fitted(pd.DataFrame(X_TRAIN, columns=["a", "b"]), Y_TRAIN)
    model.fit(X_TRAIN, Y_TRAIN)
    assert model.predict(pd.DataFrame(X_TEST, columns=["c", "d"])) == [1, 0]
