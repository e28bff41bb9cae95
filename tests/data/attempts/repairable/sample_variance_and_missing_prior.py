import math


def splitByOutcome(records, outcomes):
    byOutcome = {}
    for record, outcome in zip(records, outcomes):
        byOutcome.setdefault(outcome, []).append(record)
    return byOutcome


def getMean(values):
    return sum(values) / float(len(values))


def getVariance(values):
    if len(values) < 2:
        return 1e-9
    m = getMean(values)
    return sum([pow(v - m, 2) for v in values]) / float(len(values) - 1) + 1e-9


def buildModel(records, outcomes):
    model = {}
    for outcome, instances in splitByOutcome(records, outcomes).items():
        model[outcome] = [(getMean(a), getVariance(a)) for a in zip(*instances)]
    return model


def logLikelihood(attributes, inputVector):
    total = 0.0
    for i in range(len(attributes)):
        m, v = attributes[i]
        total += -0.5 * math.log(2 * math.pi * v) - math.pow(inputVector[i] - m, 2) / (2 * v)
    return total


def solution(x_train, y_train, x_test):
    model = buildModel(x_train, y_train)
    predictions = []
    for inputVector in x_test:
        bestOutcome, bestScore = None, None
        for outcome in model:
            score = logLikelihood(model[outcome], inputVector)
            if bestOutcome is None or score > bestScore:
                bestOutcome, bestScore = outcome, score
        predictions.append(bestOutcome)
    return predictions
