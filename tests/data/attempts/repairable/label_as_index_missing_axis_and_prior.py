import numpy as np

def solution(x_train, y_train, x_test):
    data = np.array(x_train, dtype=float)
    target = np.array(y_train)
    test = np.array(x_test, dtype=float)
    labels = sorted(set(y_train))

    means = {}
    variances = {}
    priors = {}
    for l in labels:
        d = data[target == l]
        means[l] = np.mean(d)
        variances[l] = np.var(d, axis=0) + 1e-9
        priors[l] = d.shape[0] / data.shape[0]

    scores = np.zeros((len(test), len(labels)))
    for i, l in enumerate(labels):
        a = np.log(2 * np.pi * variances[l])
        b = (test - means[l]) ** 2 / variances[l]
        scores[:, i] = -0.5 * (a + b).sum(axis=1)
    return [labels[i] for i in scores.argmax(axis=1)]
