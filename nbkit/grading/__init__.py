"""Grade an attempt: run, check, diagnose, repair and report. Start reading at pipeline.py."""
