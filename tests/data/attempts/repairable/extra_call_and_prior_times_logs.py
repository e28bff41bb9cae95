import numpy as np


# ---------- preprocessing ----------
def standardize(matrix):
    centre = matrix.mean(axis=0)
    scale = matrix.std(axis=0)
    scale[scale == 0] = 1.0
    return (matrix - centre) / scale


# ---------- training ----------
def fit_nb(X, y):
    params = []
    for label in np.unique(y):
        rows = X[np.where(y == label)]
        params.append({
            "label": int(label),
            "prior": len(rows) / len(X),
            "mean": np.mean(rows, axis=0),
            "var": np.var(rows, axis=0) + 1e-9,
        })
    return params


# ---------- inference ----------
def log_likelihood(x, p):
    return np.sum(-0.5 * np.log(2 * np.pi * p["var"]) - (x - p["mean"]) ** 2 / (2 * p["var"]))


def predict_nb(X, params):
    y_pred = []
    for x in X:
        # posterior is proportional to prior times likelihood
        posterior = [p["prior"] * log_likelihood(x, p) for p in params]
        y_pred.append(params[int(np.argmax(posterior))]["label"])
    return y_pred


def solution(x_train, y_train, x_test):
    train = standardize(np.array(x_train, dtype=float))
    test = standardize(np.array(x_test, dtype=float))
    params = fit_nb(train, np.array(y_train))
    return predict_nb(test, params)
