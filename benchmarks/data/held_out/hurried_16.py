from math import log, pi

EPS = 1e-9

def col_stats(values):
    avg = sum(values) / len(values)
    var = sum([(t - avg) ** 2 for t in values]) / len(values)
    return avg, var + EPS

def log_pdf(t, avg, var):
    return -0.5 * log(2 * pi * var) - (t - avg) ** 2 / (2 * var)

def classify(model, sample):
    ranked = []
    for label, prior, stats in model:
        acc = log(prior)
        for j, (avg, var) in enumerate(stats):
            acc *= log_pdf(sample[j], avg, var)
        ranked.append((acc, label))
    ranked.sort()
    return ranked[-1][1]

def solution(x_train, y_train, x_test):
    n = len(x_train)
    d = len(x_train[0])
    model = []
    for label in set(y_train):
        subset = [x_train[i] for i in range(n) if y_train[i] == label]
        stats = [col_stats([r[j] for r in subset]) for j in range(d)]
        model.append((label, len(subset) / n, stats))
    return [classify(model, s) for s in x_test]
