# Lab 4: generative classifiers
import numpy as np


def estimate_parameters(X, y):
    """Return labels, means, variances and priors."""
    labels, counts = np.unique(y, return_counts=True)
    mu = np.array([X[y == k].mean(axis=0) for k in labels])
    sigma = np.array([X[y == k].std(axis=0) for k in labels]) + 1e-9
    return labels, mu, sigma, counts / len(y)


def compute_log_likelihood(X, mu, sigma):
    """Return an (N,) array of log likelihoods."""
    return -0.5 * np.sum(np.log(2 * np.pi * sigma) + (X - mu) ** 2 / sigma, axis=1)


def solution(x_train, y_train, x_test):
    # Step 1: training
    labels, mu, sigma, prior = estimate_parameters(np.array(x_train), np.array(y_train))
    # Step 2: inference
    X = np.array(x_test)
    scores = np.zeros((len(X), len(labels)))
    for k in range(len(labels)):
        scores[:, k] = prior[k] + compute_log_likelihood(X, mu[k], sigma[k])
    return labels[scores.argmax(axis=1)].tolist()
