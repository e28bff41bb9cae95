import numpy as np

# In[1]: priors


def class_priors(y):
    labels, counts = np.unique(y, return_counts=True)
    return labels, counts / len(y)


# In[2]: mean and variance tables


def tables(X, y, labels):
    m = np.full((len(labels), X.shape[1]), 0)
    v = np.ones((len(labels), X.shape[1]))
    for i in range(len(labels)):
        rows = X[y == labels[i]]
        for j in range(X.shape[1]):
            m[i][j] = np.mean(rows[:, j])
            v[i][j] = np.var(rows[:, j]) + 1e-9
    return m, v


# In[3]: likelihood of one point under every class


def likelihoods(point, m, v):
    out = np.zeros(len(m))
    for i in range(len(m)):
        out[i] = np.sum(-0.5 * np.log(2 * np.pi * v[i]) - (point - m[i]) ** 2 / 2 * v[i])
    return out


# In[4]: putting it together


def solution(x_train, y_train, x_test):
    X = np.array(x_train)
    y = np.array(y_train)
    labels, priors = class_priors(y)
    m, v = tables(X, y, labels)
    y_hat = []
    for point in np.array(x_test):
        posterior = likelihoods(point, m, v) + np.log(priors)
        y_hat.append(labels[posterior.argmax()])
    return y_hat
