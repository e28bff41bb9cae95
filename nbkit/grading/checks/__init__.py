"""Compare a run with the oracle."""
