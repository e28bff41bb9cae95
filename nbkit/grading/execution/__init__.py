"""Run one program on one input."""
