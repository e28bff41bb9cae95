"""Turn results into findings and text."""
