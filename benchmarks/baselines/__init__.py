"""Other implementations of the same tasks, against which nbkit is timed."""
