import numpy as np


def fit_model(features, labels):
    model = []
    for label in np.unique(labels):
        members = features[labels == label]
        model.append({
            "label": int(label),
            "prior": len(members) / len(features),
            "mean": np.mean(members, axis=0),
            "var": np.var(features, axis=0) + 1e-9,
        })
    return model


def compute_log_posterior(entry, x):
    normalizer = np.log(2 * np.pi * entry["var"]).sum()
    distance = ((x - entry["mean"]) ** 2 / entry["var"]).sum()
    return np.log(entry["prior"]) - 0.5 * (normalizer + distance)


def solution(x_train, y_train, x_test):
    model = fit_model(np.array(x_train), np.array(y_train))
    output = []
    for x in np.array(x_test):
        output.append(max(model, key=lambda e: compute_log_posterior(e, x))["label"])
    return output
