import math
import numpy as np

class GNB:
    def __init__(self, smoothing=1e-9):
        self.smoothing = smoothing
        self.table = {}

    def train(self, data, target):
        data, target = np.array(data), np.array(target)
        for k in np.unique(target):
            sel = data[target == k]
            self.table[int(k)] = {
                "mu": sel.mean(axis=0),
                "var": sel.var(axis=0) + self.smoothing,
                "p": len(sel) / len(data),
            }
        return self

    def score(k, vec):
        e = self.table[k]
        dist = np.square(vec - e["mu"]) / e["var"]
        norm = np.log(2 * math.pi * e["var"])
        return math.log(e["p"]) - (dist + norm).sum() / 2

def solution(x_train, y_train, x_test):
    clf = GNB().train(x_train, y_train)
    preds = []
    for vec in x_test:
        preds.append(max(clf.table, key=lambda k: clf.score(k, vec)))
    return preds
