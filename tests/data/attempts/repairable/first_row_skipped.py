import math

def solution(x_train, y_train, x_test):
    # split by label
    data = {}
    for i in range(len(x_train)):
        if y_train[i] in data:
            data[y_train[i]].append(x_train[i])
        else:
            data[y_train[i]] = []

    # mean + var
    summary = {}
    for label in data:
        summary[label] = []
        for j in range(len(x_train[0])):
            vals = [r[j] for r in data[label]]
            m = sum(vals) / len(vals)
            v = sum([(q - m) ** 2 for q in vals]) / len(vals) + 1e-9
            summary[label].append([m, v])

    # predict
    final = []
    for r in x_test:
        options = []
        for label in data:
            p = math.log(len(data[label]) / len(x_train))
            for j, (m, v) in enumerate(summary[label]):
                p += -0.5 * math.log(2 * math.pi * v) - (r[j] - m) ** 2 / (2 * v)
            options.append((p, label))
        options.sort()
        final.append(options[0][1])
    return final
