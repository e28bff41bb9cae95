"""The scikit-learn baseline for `nbkit solve`. Usage: python solve.py CASE."""

import json
import sys

from sklearn.naive_bayes import GaussianNB

with open(sys.argv[1], encoding="utf-8") as file:
    case = json.load(file)
print(GaussianNB().fit(case["x_train"], case["y_train"]).predict(case["x_test"]).tolist())
