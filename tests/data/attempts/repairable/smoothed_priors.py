import numpy as np

def solution(x_train, y_train, x_test):
    """Gaussian NB."""
    X = np.array(x_train, dtype=float)
    y = np.array(y_train)
    labels = set(y_train)

    def log_joint(x, c):
        pts = X[y == c]
        prior = (len(pts) + 1) / (len(X) + len(labels))
        v = pts.var(axis=0) + 1e-9
        return np.log(prior) - np.sum(np.log(2 * np.pi * v) + (x - pts.mean(axis=0)) ** 2 / v) / 2

    return [max((log_joint(x, c), c) for c in labels)[1] for x in x_test]
