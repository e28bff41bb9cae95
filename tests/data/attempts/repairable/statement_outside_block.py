import numpy as np

def solution(x_train, y_train, x_test):
  a = np.array(x_train)
  b = np.array(y_train)
  kinds = np.unique(b)
  means = np.array([a[b == k].mean(axis=0) for k in kinds])
  vars_ = np.array([a[b == k].var(axis=0) for k in kinds]) + 1e-9
  priors = np.array([(b == k).mean() for k in kinds])

  y_pred = []
  for row in x_test:
    logp = -0.5 * np.log(2 * np.pi * vars_) - (row - means) ** 2 / (2 * vars_)
    winner = kinds[np.argmax(logp.sum(axis=1) + np.log(priors))]
  y_pred.append(int(winner))
  return y_pred
