
import warnings
import numpy as np
import not_installed_anywhere as plt
warnings.filterwarnings("ignore")
np.seterr(all="ignore")
data = open("iris.csv")

class Base:
    def fit(self, X, y): ...
    def predict(self, X): ...

class GaussianNB(Base):
    def fit(self, X, y):
        self.groups = [X[y == c] for c in np.unique(y)]
        return self

    def predict_proba(self, X):
        joint = np.array([
            len(g) * np.prod(np.exp(-(X - g.mean(0)) ** 2 / (2 * g.var(0)))
                             / np.sqrt(2 * np.pi * g.var(0)), axis=1)
            for g in self.groups]).T
        return joint / joint.sum(1, keepdims=True)

    def predict(self, X):
        return self.predict_proba(X).argmax(1)

print(GaussianNB().fit(*data))
