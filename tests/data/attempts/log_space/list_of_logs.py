# Uses the log of each density.
import math


def solution(x_train, y_train, x_test):
    predictions = []
    for row in x_test:
        scores = {}
        for label in sorted(set(y_train)):
            members = [r for r, y in zip(x_train, y_train) if y == label]
            probs = []
            for x, column in zip(row, zip(*members)):
                mean = sum(column) / len(column)
                var = sum((v - mean) ** 2 for v in column) / len(column) + 1e-9
                prob = math.exp(-(x - mean) ** 2 / (2 * var)) / math.sqrt(2 * math.pi * var)
                probs.append(max(prob, 1e-300))
            scores[label] = math.log(len(members) / len(x_train)) + sum(math.log(p) for p in probs)
        predictions.append(sorted(scores.items(), key=lambda item: item[1])[-1][0])
    return predictions
