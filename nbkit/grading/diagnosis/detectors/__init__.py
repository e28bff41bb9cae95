"""Detectors for the mistakes that no mutant of the formula reproduces.

Most are metamorphic tests: they compare the program with itself on two related inputs, not with
the oracle, so that a mistake in its formula does not affect the result.
"""
