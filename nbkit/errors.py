"""Exceptions that the command line reports without a traceback."""


class InputError(Exception):
    """Bad input or usage. Each argument is one line of the message, which names the cause."""
