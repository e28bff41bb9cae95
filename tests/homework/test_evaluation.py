"""The train/test split and the documented `train_and_evaluate` function."""

import math

import pytest

np = pytest.importorskip("numpy")

from nbkit.homework.evaluation import split_rows, train_and_evaluate  # noqa: E402

FEATURES = [[0.0], [10.0], [2.0], [14.0], [1.0], [11.0], [12.0]]
LABELS = ["a", "b", "a", "b", "a", "a", "c"]


def test_split_rows_defaults_to_first_six_sevenths():
    split = split_rows([1, 2] * 7, None)
    assert list(split.train) == list(range(12))
    assert list(split.test) == [12, 13]
    assert not split.is_stratified


def test_split_rows_stratifies_sorted_labels():
    split = split_rows([1] * 7 + [2] * 2 + [3], None)
    assert split.train == [0, 1, 2, 3, 4, 5, 7, 9]
    assert split.test == [6, 8]
    assert split.is_stratified


@pytest.mark.parametrize("labels", [[1], [1, 2, 3]])
def test_split_rows_rejects_single_row_classes(labels):
    with pytest.raises(ValueError, match="every class has only one row"):
        split_rows(labels, None)


@pytest.mark.parametrize(
    "container", ["list", "array", pytest.param("pandas", marks=pytest.mark.slow)]
)
def test_train_and_evaluate_returns_parameters_and_matrices(container):
    features, labels = FEATURES, LABELS
    if container == "array":
        features, labels = np.array(FEATURES, np.uint8), np.array(LABELS)
    elif container == "pandas":
        pd = pytest.importorskip("pandas")
        features, labels = pd.DataFrame(FEATURES), pd.Series(LABELS, index=range(7, 0, -1))
    result = train_and_evaluate(features, labels, train_size=4)
    assert result.model.mean == [[1], [12]]
    assert result.standard_deviations == [[1], [2]]
    assert result.model.prior == [0.5, 0.5]
    assert result.model.predict([[13.0]]) == ["b"]
    assert repr(result.labels) == "['a', 'b', 'c']"
    assert result.confusion_matrices == {
        "Training": [[2, 0, 0], [0, 2, 0], [0, 0, 0]],
        "Test": [[1, 0, 0], [1, 0, 1], [0, 0, 0]],
    }


def test_train_and_evaluate_reports_progress_for_every_row():
    row_counts = []
    train_and_evaluate(FEATURES, LABELS, 4, row_counts.append)
    assert sum(row_counts) == 7


@pytest.mark.parametrize(
    ("features", "labels", "message"),
    [
        (FEATURES, LABELS[1:], r"labels has shape \(6,\)"),
        (FEATURES, [[label] for label in LABELS], r"labels has shape \(7, 1\)"),
        ([1.0, 2.0], [0, 1], r"features has shape \(2,\)"),
        ([[], []], [0, 1], r"features has shape \(2, 0\)"),
        ([[1.0], [math.nan]], [0, 1], "finite real numbers"),
        ([[1.0], [-math.inf]], [0, 1], "finite real numbers"),
        ([["1"], ["2"]], [0, 1], "finite real numbers"),
        ([[1.0], [2.0]], [0, math.nan], "missing value"),
        ([[1.0], [2.0]], [0, None], "missing value"),
    ],
)
def test_train_and_evaluate_rejects_invalid_input(features, labels, message):
    with pytest.raises(ValueError, match=message):
        train_and_evaluate(features, labels, 1)
