import numpy as np

def predict_all(rows, labels, mu, var, logp, acc=[]):
    for r in rows:
        s = logp - 0.5 * (np.log(2 * np.pi * var) + (r - mu) ** 2 / var).sum(axis=1)
        acc.append(labels[int(s.argmax())])
    return acc

def solution(x_train, y_train, x_test):
    labels = sorted(set(y_train))
    parts = [np.array(x_train)[np.array(y_train) == l] for l in labels]
    mu = np.array([p.mean(axis=0) for p in parts])
    var = np.array([p.var(axis=0) + 1e-9 for p in parts])
    logp = np.log([len(p) / len(x_train) for p in parts])
    return predict_all(np.array(x_test), labels, mu, var, logp)
