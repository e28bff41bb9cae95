import numpy as np


def standardize(matrix):
    """Zero mean and unit variance for every column."""
    centre = matrix.mean(axis=0)
    width = matrix.std(axis=0)
    width[width == 0] = 1.0
    return (matrix - centre) / width


def fit_naive_bayes(X, y):
    model = {}
    labels = np.unique(y)
    for label in labels:
        rows = X[y == label]
        model[int(label)] = {
            "prior": len(rows) / len(X),
            "mu": rows.mean(axis=0),
            "var": rows.var(axis=0) + 1e-9,
        }
    return model


def log_likelihood(x, mu, var):
    return np.sum(-0.5 * np.log(2 * np.pi * var) - 0.5 * (x - mu) ** 2 / var)


def predict_naive_bayes(model, X):
    predictions = []
    for x in X:
        scores = {
            label: np.log(p["prior"]) + log_likelihood(x, p["mu"], p["var"])
            for label, p in model.items()
        }
        predictions.append(max(scores, key=scores.get))
    return predictions


def solution(x_train, y_train, x_test):
    train = np.array(x_train, dtype=float)
    test = np.array(x_test, dtype=float)
    model = fit_naive_bayes(standardize(train), np.array(y_train))
    return predict_naive_bayes(model, standardize(test))
