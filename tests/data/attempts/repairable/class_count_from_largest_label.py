# CS 4375 Assignment 3
# Gaussian Naive Bayes
import math


def getMean(values):
    total = 0.0
    for v in values:
        total += v
    return total / len(values)


def getVariance(values):
    m = getMean(values)
    total = 0.0
    for v in values:
        total += (v - m) * (v - m)
    return total / (len(values) - 1)


def normalDist(x, m, var):
    return (1.0 / math.sqrt(2.0 * math.pi * var)) * math.exp(-1.0 * (x - m) * (x - m) / (2.0 * var))


def solution(x_train, y_train, x_test):
    numClasses = max(y_train) + 1
    numAttributes = len(x_train[0])
    means = [[] for _ in range(numClasses)]
    variances = [[] for _ in range(numClasses)]
    for c in range(numClasses):
        for a in range(numAttributes):
            values = [x_train[i][a] for i in range(len(x_train)) if y_train[i] == c]
            means[c].append(getMean(values))
            variances[c].append(getVariance(values))

    output = []
    for instance in x_test:
        probs = []
        for c in range(numClasses):
            p = y_train.count(c) / len(y_train)
            for a in range(numAttributes):
                p = p * normalDist(instance[a], means[c][a], variances[c][a])
            probs.append(p)
        output.append(probs.index(max(probs)))
    return output
