"""Classify a program's known mistakes. Start at diagnose.py."""
