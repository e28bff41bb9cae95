"""Generate test inputs."""
