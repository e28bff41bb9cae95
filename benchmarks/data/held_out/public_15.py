import numpy as np


def standardize_features(data):
    data = np.asarray(data, dtype=float)
    scale = data.std(axis=0)
    scale[scale == 0] = 1.0
    return (data - data.mean(axis=0)) / scale


def solution(x_train, y_train, x_test):
    # ---- preprocessing ----
    train = standardize_features(x_train)
    test = standardize_features(x_test)
    target = np.asarray(y_train)

    # ---- fit and score ----
    classes = np.unique(target)
    columns = []
    for c in classes:
        part = train[target == c]
        mean, var = part.mean(axis=0), part.var(axis=0) + 1e-9
        ll = -0.5 * (np.log(2 * np.pi * var) + (test - mean) ** 2 / var)
        columns.append(ll.sum(axis=1) + np.log(len(part) / len(train)))

    # ---- decision ----
    return classes[np.column_stack(columns).argmax(axis=1)].tolist()
