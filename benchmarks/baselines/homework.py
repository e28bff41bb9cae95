"""The pandas and scikit-learn baseline for `nbkit homework`.

Usage: python homework.py IMAGES LABELS
"""

import sys

import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix
from sklearn.naive_bayes import GaussianNB

x = pd.read_csv(sys.argv[1], header=None).to_numpy()
y = pd.read_csv(sys.argv[2], header=None).to_numpy().ravel()
train_size = len(x) * 6 // 7
model = GaussianNB(var_smoothing=0).fit(x[:train_size], y[:train_size])
print(model.theta_, np.sqrt(model.var_), model.class_prior_, sep="\n")

# Replace zero variances as nbkit does, so that the confusion matrices can be compared.
for class_index, feature_index in np.argwhere(model.var_ == 0):
    model.var_[class_index, feature_index] = 1e-6 * x[:train_size, feature_index].var() or 1.0

for split_name, rows in (("Training", slice(train_size)), ("Test", slice(train_size, None))):
    matrix = confusion_matrix(y[rows], model.predict(x[rows])).T
    print(f"{split_name} confusion matrix\n{matrix}")
    print(f"{split_name} accuracy: {matrix.trace() / matrix.sum():.2%}")
