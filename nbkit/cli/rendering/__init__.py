"""Format results as terminal output."""
