"""Run the pipeline in a subprocess with time and memory limits."""
