import math


def summarize(rows):
    means = [sum(column) / len(rows) for column in zip(*rows)]
    variances = [
        sum((v - mean) ** 2 for v in column) / len(rows) + 1e-9
        for column, mean in zip(zip(*rows), means)
    ]
    return means, variances


def densities(row, means, variances):
    """Return the density of each feature."""
    return [
        math.exp(-(x - mean) ** 2 / (2 * var)) / math.sqrt(2 * math.pi * var)
        for x, mean, var in zip(row, means, variances)
    ]


def classify(x_train, y_train, row):
    """Return the most probable label and its posterior probability."""
    labels = sorted(set(y_train))
    joint = []
    for label in labels:
        members = [r for r, y in zip(x_train, y_train) if y == label]
        prior = len(members) / len(x_train)
        joint.append(prior * math.prod(densities(row, *summarize(members))))
    total = sum(joint)
    posteriors = [p / total for p in joint]
    index = posteriors.index(max(posteriors))
    return labels[index], posteriors[index]


def solution(x_train, y_train, x_test):
    return [classify(x_train, y_train, row)[0] for row in x_test]


if __name__ == "__main__":
    print(densities([0.0], [0.0], [1.0]))
