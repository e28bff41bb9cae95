"""Load test cases from JSON files and pasted text."""
