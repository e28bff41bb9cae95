import numpy as np


def solution(x_train, y_train, x_test):
    data = np.asarray(x_train, dtype=float)
    queries = np.asarray(x_test, dtype=float)
    classes, codes = np.unique(y_train, return_inverse=True)
    member = np.eye(len(classes))[codes]
    counts = member.sum(axis=0)
    means = member.T @ data / counts[:, None]
    residuals = data - means[codes]
    variances = member.T @ residuals**2 / counts[:, None] + 1e-9
    log_prior = np.log(counts / len(data))
    gaps = queries[:, None, :] - means[None, :, :]
    quad = (gaps**2 / variances).sum(axis=2)
    log_det = np.log(2 * np.pi * variances).sum(axis=1)
    joint = log_prior - 0.5 * log_det - 0.5 * quad
    return classes[joint.argmax(axis=1)].tolist()
