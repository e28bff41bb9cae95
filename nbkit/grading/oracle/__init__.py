"""The values that a correct solution may compute."""
