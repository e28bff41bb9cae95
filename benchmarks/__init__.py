"""Benchmarks for nbkit. Run them with `python -m benchmarks`; see docs/performance.md."""
