import numpy as np

def get_params(X, y):
    params = []
    for label in np.unique(y):
        S = X[y == label]
        params.append((label, S.mean(axis=0), max(S.var(axis=0), 1e-9), len(S) / len(X)))
    return params

def log_post(x, mean, var, prior):
    return np.log(prior) - 0.5 * np.sum(np.log(2 * np.pi * var)) - 0.5 * np.sum((x - mean) ** 2 / var)

def solution(x_train, y_train, x_test):
    params = get_params(np.array(x_train), np.array(y_train))
    picks = []
    for x in np.array(x_train):
        vals = [log_post(x, mean, var, prior) for _, mean, var, prior in params]
        picks.append(params[int(np.argmax(vals))][0])
    return picks
