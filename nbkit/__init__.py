"""Gaussian naive Bayes from scratch: the reference solution, a grader and drills."""

__version__ = "0.5.0"
