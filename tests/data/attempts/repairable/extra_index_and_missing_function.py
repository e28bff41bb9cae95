"""
Lab 4 - Naive Bayes (first written for the diabetes data)
"""
import math


def column(data, j):
    return [row[j] for row in data]


def mean_and_var(values):
    mu = sum(values) / len(values)
    var = sum((v - mu) ** 2 for v in values) / len(values)
    return mu, var + 1e-9


def log_normpdf(x, mu, sigma):
    return -math.log(sigma * math.sqrt(2 * math.pi)) - (x - mu) ** 2 / (2 * sigma ** 2)


def learn(data, labels, wanted):
    rows = [data[i] for i in range(len(data)) if labels[i] == wanted]
    stats = [mean_and_var(column(rows, j)) for j in range(len(data[0]))]
    return len(rows) / len(data), stats


def evaluate(sample, model):
    prior, stats = model
    result = math.log(prior)
    for j in range(len(sample)):
        mu, var = stats[j]
        result += log_normpdf(sample[j], mu, var)
    return result


def solution(x_train, y_train, x_test):
    outcomes = sorted(set(y_train))[:2]  # negative, positive
    models = {o: learn(x_train, y_train, o) for o in outcomes}

    answers = []
    for sample in x_test:
        answer = outcomes[-1]
        for other in reversed(outcomes[:-1]):
            if evaluate(sample, models[other]) > evaluate(sample, models[answer]):
                answer = other
        answers.append(answer)
    return answers
