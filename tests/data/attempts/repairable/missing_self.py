import math


class Classifier:
  def __init__(self):
    self.model = {}
    self.n_rows = 0

  def train(self, xs, ys):
    self.n_rows = len(ys)
    for label in set(ys):
      rows = []
      for i in range(len(ys)):
        if ys[i] == label:
          rows.append(xs[i])
      size = len(rows)
      mus = [sum(col) / size for col in zip(*rows)]
      sig2 = []
      for j in range(len(mus)):
        sq = [(r[j] - mus[j]) ** 2 for r in rows]
        sig2.append(sum(sq) / size + 1e-9)
      self.model[label] = (size, mus, sig2)

  def log_post(self, x, label):
    size, mus, sig2 = self.model[label]
    lp = math.log(size / self.n_rows)
    for xj, mu, s in zip(x, mus, sig2):
      lp += -math.log(math.sqrt(2 * math.pi * s)) - (xj - mu) ** 2 / (2 * s)
    return lp

  def classify(self, x):
    winner, high = None, -math.inf
    for label in self.model:
      lp = log_post(x, label)
      if lp > high:
        winner, high = label, lp
      elif lp == high and label < winner:
        winner = label  # tie -> smaller label
    return winner


def solution(x_train, y_train, x_test):
  clf = Classifier()
  clf.train(x_train, y_train)
  return [clf.classify(x) for x in x_test]
