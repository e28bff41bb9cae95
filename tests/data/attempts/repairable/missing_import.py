import math

def fit_class(features, targets, label):
    subset = features[targets == label]
    prior = np.sum(targets == label) / len(targets)
    return prior, np.mean(subset, axis=0), np.var(subset, axis=0) + 1e-9

def solution(x_train, y_train, x_test):
    features = np.array(x_train)
    targets = np.array(y_train)
    test = np.array(x_test)
    label_set = sorted(set(y_train))

    # Step 1: a table of scores, one column per class
    table = np.zeros((len(test), len(label_set)))
    for col, label in enumerate(label_set):
        prior, mean, variance = fit_class(features, targets, label)
        std = np.sqrt(variance)
        z = (test - mean) / std
        log_density = -z**2 / 2 - np.log(std) - math.log(2*math.pi) / 2
        table[:, col] = math.log(prior) + np.sum(log_density,
                                                 axis=1)

    # Step 2: pick the best column in each row
    preds = []
    for scores in table:
        best = 0
        for col in range(len(scores)):
            if col == 0:
                continue
            elif scores[col] > scores[best]:
                best = col
        preds.append(label_set[best])
    return preds
