import math
import numpy as np

def solution(x_train, y_train, x_test):
    a = np.array(x_train)
    b = np.array(y_train)
    stats = []
    for c in sorted(set(y_train)):
        g = a[b == c]
        stats.append([c, len(g) // len(a), g.mean(axis=0), g.var(axis=0) + 1e-9])
    guesses = []
    for q in x_test:
        hi, who = -math.inf, stats[0][0]
        for c, p, m, v in stats:
            w = np.log(p) - 0.5 * np.sum(np.log(2 * math.pi * v) + (q - m) ** 2 / v)
            if w > hi:
                hi, who = w, c
    guesses.append(who)
    return guesses
