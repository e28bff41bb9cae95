import math


def train_model(data, targets):
    model = {}
    for label in sorted(set(targets)):
        subset = [data[i] for i in range(len(data)) if targets[i] == label]
        n = len(subset)
        means = [sum(col) / n for col in zip(*subset)]
        variances = [sum((v - m) ** 2 for v in col) / n + 1e-9 for col, m in zip(zip(*subset), means)]
        model[label] = (n / len(data), means, variances)
    return model


def classify_sample(model, sample):
    best_label, best_score = None, -1
    for label, (prior, means, variances) in model.items():
        score = math.log(prior)
        for x, m, v in zip(sample, means, variances):
            score += -0.5 * math.log(2 * math.pi * v) - (x - m) ** 2 / (2 * v)
        if score > best_score:
            best_label, best_score = label, score
    return best_label


def solution(x_train, y_train, x_test):
    model = train_model(x_train, y_train)
    return [classify_sample(model, s) for s in x_test]
