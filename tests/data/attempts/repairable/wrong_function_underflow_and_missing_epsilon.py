# %% [markdown]
# # Naive Bayes from scratch
# We need three things: priors, class statistics and the normal density.

# %%
import numpy as np


# %%
def prior_table(y):
    values, counts = np.unique(y, return_counts=True)
    return dict(zip(values.tolist(), counts / len(y)))


# %%
def stats_table(X, y):
    table = {}
    for value in np.unique(y).tolist():
        group = X[y == value, :]
        table[value] = (group.mean(axis=0), group.var(axis=0))
    return table


# %%
def class_conditional(x, mean, var):
    exponent = -0.5 * (x - mean) ** 2 / var
    normaliser = np.sqrt(2 * np.pi * var)
    densities = np.exp(exponent) / normaliser
    return np.log(np.sum(densities))


# %%
def predict_row(x, priors, stats):
    names = list(priors)
    posterior = [np.log(priors[n]) + class_conditional(x, *stats[n]) for n in names]
    return names[np.argmax(posterior)]


# %%
def solution(x_train, y_train, x_test):
    X, y = np.array(x_train), np.array(y_train)
    priors = prior_table(y)
    stats = stats_table(X, y)
    preds = [predict_row(x, priors, stats) for x in np.array(x_test)]
    return np.array(preds)
