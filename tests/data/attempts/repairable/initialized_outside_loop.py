import numpy as np

def solution(x_train, y_train, x_test):
    xs, ys = np.array(x_train), np.array(y_train)
    fitted = []
    for c in np.unique(ys):
        sub = xs[ys == c]
        fitted.append((int(c), len(sub) / len(xs), sub.mean(0), sub.var(0) + 1e-9))

    res = []
    best, best_c = -np.inf, None
    for pt in np.array(x_test):
        for c, p, m, v in fitted:
            s = np.log(p) - 0.5 * np.sum(np.log(2 * np.pi * v) + (pt - m) ** 2 / v)
            if s > best:
                best, best_c = s, c
        res.append(best_c)
    return res
