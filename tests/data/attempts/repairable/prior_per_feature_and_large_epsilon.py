import math

def solution(x_train, y_train, x_test):
    kinds = sorted(set(y_train))
    dims = len(x_train[0])
    gauss = {}
    for kind in kinds:
        for dim in range(dims):
            seen = [row[dim] for row, y in zip(x_train, y_train) if y == kind]
            middle = sum(seen) / len(seen)
            width = sum((s - middle) ** 2 for s in seen) / len(seen)
            gauss[kind, dim] = (middle, width + 1e9)

    picked = []
    for row in x_test:
        totals = []
        for kind in kinds:
            share = y_train.count(kind) / len(y_train)
            total = 0
            for dim in range(dims):
                middle, width = gauss[kind, dim]
                like = -0.5 * math.log(2 * math.pi * width) - (row[dim] - middle) ** 2 / (2 * width)
                total += math.log(share) + like
            totals.append(total)
        picked.append(kinds[totals.index(max(totals))])
    return picked
