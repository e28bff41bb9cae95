"""The log that the environment variable NBKIT_DEBUG turns on."""

import os
import sys


def is_debug_enabled() -> bool:
    """Return whether the environment variable NBKIT_DEBUG is set, and is neither empty nor "0"."""
    return os.environ.get("NBKIT_DEBUG", "") not in ("", "0")


def log_debug(message: str) -> None:
    """Write `message` to the process's standard error if debugging is enabled."""
    # The logging module is not used, because an attempt in the same process may configure it.
    if is_debug_enabled():
        print(message, file=sys.__stderr__, flush=True)
