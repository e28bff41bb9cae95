import numpy as np


def log_gaussian(x, mean, var):
    return np.sum(-0.5 * np.log(2 * np.pi * var) - 0.5 * (x - mean) ** 2 / var)


def compute_accuracy(y_true, y_pred):
    return np.mean(np.array(y_true) == np.array(y_pred))


def solution(x_train, y_train, x_test):
    X, y = np.array(x_train), np.array(y_train)
    neg, pos = X[y == 0], X[y == 1]

    # class statistics
    p_neg, p_pos = len(neg) / len(X), len(pos) / len(X)
    mean_neg, mean_pos = neg.mean(axis=0), pos.mean(axis=0)
    var_neg, var_pos = neg.var(axis=0), pos.var(axis=0)

    y_pred = []
    for x in np.array(x_test):
        s_neg = np.log(p_neg) + log_gaussian(x, mean_neg, var_neg)
        s_pos = np.log(p_pos) + log_gaussian(x, mean_pos, var_pos)
        y_pred.append(1 if s_pos > s_neg else 0)
    return y_pred
