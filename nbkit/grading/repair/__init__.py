"""Generate and validate patches. The entry point is `phases.repair_program`."""
