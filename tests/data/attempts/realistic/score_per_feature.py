
import numpy as np

class Model:
    def fit(self, X, y):
        self.own = {c: X[y == c] for c in np.unique(y)}

    def predict(self, X):
        out = []
        for x in X:
            best, label = -np.inf, None
            for c, g in self.own.items():
                v = g.var(0, ddof=1) + 1e-9
                logs = -np.log(2 * np.pi * v) / 2 - (x - g.mean(0)) ** 2 / (2 * v)
                score = np.log(len(g) / sum(map(len, self.own.values()))) + logs
                if score > best:
                    best, label = score, c
            out.append(label)
        return out
