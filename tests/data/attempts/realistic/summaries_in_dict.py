
from math import exp, pi, sqrt

def average(values):
    return sum(values) / float(len(values))

def stdev(values):
    centre = average(values)
    return sqrt(sum((v - centre) ** 2 for v in values) / float(len(values) - 1))

def height(x, centre, sd):
    return (1 / (sqrt(2 * pi) * sd)) * exp(-((x - centre) ** 2 / (2 * sd**2)))

def solution(x_train, y_train, x_test):
    split = {}
    for row, y in zip(x_train, y_train):
        split.setdefault(y, []).append(row)
    summary = {y: [(average(c), stdev(c)) for c in zip(*rows)] for y, rows in split.items()}
    out = []
    for row in x_test:
        best, top = None, -1
        for y, columns in summary.items():
            p = len(split[y]) / len(x_train)
            for x, (centre, sd) in zip(row, columns):
                p *= height(x, centre, sd)
            if best is None or p > top:
                best, top = y, p
        out.append(best)
    return out
