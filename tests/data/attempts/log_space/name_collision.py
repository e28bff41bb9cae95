import math


def pdf(x, mean, var):
    return math.exp(-(x - mean) ** 2 / (2 * var)) / math.sqrt(2 * math.pi * var)


def log_pdf(x, mean, var):
    return math.log(pdf(x, mean, var))


def solution(x_train, y_train, x_test):
    def score(label, row):
        members = [r for r, y in zip(x_train, y_train) if y == label]
        total = math.log(len(members) / len(x_train))
        for x, column in zip(row, zip(*members)):
            mean = sum(column) / len(column)
            var = sum((v - mean) ** 2 for v in column) / len(column) + 1e-9
            total += log_pdf(x, mean, var)
        return total

    return [max(sorted(set(y_train)), key=lambda label: score(label, row)) for row in x_test]
