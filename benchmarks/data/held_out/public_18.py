import numpy as np


def calculate_priors(labels):
    counts = {}
    for label in labels:
        counts[label] = counts.get(label, 0) + 1
    return np.array(list(counts.values())) / len(labels)


def calculate_statistics(X, y, classes):
    means = np.array([X[y == c].mean(axis=0) for c in classes])
    variances = np.array([X[y == c].var(axis=0) for c in classes])
    return means, variances + 1e-9


def solution(x_train, y_train, x_test):
    classes = sorted(set(y_train))
    priors = calculate_priors(y_train)
    means, variances = calculate_statistics(np.array(x_train), np.array(y_train), classes)

    predictions = []
    for sample in np.array(x_test):
        # shape: (n_classes, n_features)
        terms = np.log(2 * np.pi * variances) + (sample - means) ** 2 / variances
        posterior = np.log(priors) - 0.5 * terms.sum(axis=1)
        predictions.append(classes[posterior.argmax()])
    return predictions
