"""The vectorized classifier must agree with `solution`, the exact oracle and scikit-learn."""

import random
import statistics
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nbkit.cases.loader import load_bundled_cases
from nbkit.cases.model import LEVELS
from solution import solution
from tests.support.oracle import compute_exact_labels
from tests.support.strategies import classification_cases

np = pytest.importorskip("numpy")

from nbkit.homework import classifier  # noqa: E402
from nbkit.homework.evaluation import group_indices_by_label  # noqa: E402

RESIDUES = [0.0, 0.1 + 0.2 - 0.3, 0.3 - 0.1 - 0.2, 1.1 + 2.2 - 3.3, 1000.1 + 0.2 - 1000.3]


def fit_table(x_train, y_train, dtype=float):
    groups = group_indices_by_label(y_train, range(len(y_train)))
    return classifier.fit_classifier(np.array(x_train, dtype), groups)


def predict_vectorized(x_train, y_train, x_test, dtype=float):
    model, _ = fit_table(x_train, y_train, dtype)
    table = np.array(x_test, dtype).reshape(len(x_test), len(x_train[0]))
    return classifier.predict_labels(model, table, lambda row_count: None)


@given(classification_cases())
def test_predict_labels_matches_solution(case):
    assert predict_vectorized(*case) == solution(*case)


@pytest.mark.slow
@given(classification_cases(), st.sampled_from(["uint8", "int64", "float16"]))
def test_predict_labels_matches_solution_for_other_dtypes(case, dtype):
    x_train, x_test = ((np.abs(np.round(rows)) * 25).tolist() for rows in case[::2])
    expected = solution(x_train, case[1], x_test)
    assert predict_vectorized(x_train, case[1], x_test, dtype) == expected


@pytest.mark.slow
@pytest.mark.parametrize("case", load_bundled_cases(LEVELS), ids=lambda case: case.name)
def test_predict_labels_matches_oracle_with_tiny_chunks(monkeypatch, case):
    monkeypatch.setattr(classifier, "CHUNK_SIZE", 3)
    assert predict_vectorized(*case[:3]) == compute_exact_labels(*case[:3])


def test_predict_labels_resolves_ties_and_outliers():
    x_train, y_train = [[0.0], [2.0], [10.0], [12.0]], [5, 5, 3, 3]
    assert predict_vectorized(x_train, y_train, [[6.0], [1e30], [-1e30]]) == [3, 3, 5]


@pytest.mark.parametrize(
    "column",
    [
        pytest.param([0, 1, 0, 0, 0, 0], id="one class varies"),
        pytest.param([0, 1, 2, 0, 3, 0], id="both classes vary"),
        pytest.param([1, 1, 1, 0, 0, 0], id="constant within each class"),
        pytest.param([4, 0, 4, 0, 1, 0], id="residue of large operands"),
    ],
)
def test_fit_classifier_ignores_residue_column(column):
    x_train = [[x, RESIDUES[i]] for x, i in zip([1.0, 1.2, 0.8, 9.0, 9.2, 8.8], column)]
    y_train = [0, 0, 0, 1, 1, 1]
    model, stds = fit_table(x_train, y_train)
    assert [row[1] for row in model.variance] == [0, 0]
    assert [row[1] for row in stds] == [0, 0]
    assert predict_vectorized(x_train, y_train, [[9.0, r] for r in RESIDUES]) == [1] * 5


@pytest.mark.parametrize("baseline", ["solution", pytest.param("sklearn", marks=pytest.mark.slow)])
def test_predict_labels_with_residue_column_matches_baseline(baseline):
    rng = random.Random(0)
    y_train = [0, 1, 2] * 5
    for _ in range(50):
        residues = [0.0] * 6 + rng.sample(RESIDUES, 2)
        rows = [[rng.gauss(y, 1), rng.choice(residues), rng.gauss(y, 2)] for y in y_train * 2]
        x_train, x_test = rows[:15], rows[15:]
        if baseline == "solution":
            expected = solution(x_train, y_train, x_test)
        else:
            model = pytest.importorskip("sklearn.naive_bayes").GaussianNB()
            expected = model.fit(x_train, y_train).predict(x_test).tolist()
        assert predict_vectorized(x_train, y_train, x_test) == expected


@pytest.mark.parametrize("unit", [1e-9, 1e-17, 1e-100])
def test_predict_labels_uses_feature_in_tiny_unit(unit):
    x_train = [[value * unit] for value in (1.0, 1.2, 0.8, 9.0, 9.2, 8.8)]
    x_test = [[8.0 * unit], [2.0 * unit]]
    assert predict_vectorized(x_train, [0, 0, 0, 1, 1, 1], x_test) == [1, 0]


@pytest.mark.parametrize("chunk_size", [1, 40, 50_000])
def test_fit_classifier_moments_match_statistics_module(monkeypatch, chunk_size):
    monkeypatch.setattr(classifier, "CHUNK_SIZE", chunk_size)
    rng = random.Random(0)
    rows = [[1e4, 1e5, 0.1]] + [[rng.random(), rng.gauss(1e5, 1), 0.1] for _ in range(200)]
    model, stds = fit_table(rows, [0] * len(rows))
    assert model.mean[0] == pytest.approx(list(map(statistics.mean, zip(*rows))), rel=1e-12)
    expected_stds = list(map(statistics.pstdev, zip(*rows)))
    assert stds[0] == pytest.approx(expected_stds, rel=1e-12, abs=0)


@pytest.mark.slow
def test_predict_labels_bounds_memory_with_many_classes():
    labels = [index % 1000 for index in range(8000)]
    table = np.array([[label + index / 16000] for index, label in enumerate(labels)])
    model, _ = fit_table(table, labels)
    tracemalloc.start()
    y_pred = classifier.predict_labels(model, table, lambda row_count: None)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert y_pred == labels
    assert peak_bytes < 8000 * 1000
