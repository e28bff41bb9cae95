"""Capture a module's output and warnings without changing which calls raise."""

import contextlib
import io
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any

MAX_OUTPUT_BYTES = 100_000
_TRUNCATION_NOTE = f"\n(Output after {MAX_OUTPUT_BYTES:,} bytes is not shown.)\n".encode()
_DEFAULT_NUMPY_ERROR_MODES = {"all": "warn", "under": "ignore"}


class _CallbackWriter(io.BytesIO):
    """A binary stream that passes what is written to `on_write` and stores nothing."""

    def __init__(self, on_write: Callable[[bytes], None]) -> None:
        self._on_write = on_write

    def write(self, data: Any) -> int:
        """Pass the bytes-like `data` to the callback and return its length."""
        self._on_write(bytes(memoryview(data)))
        return len(data)


class OutputCapture:
    """The standard streams and error settings of one loaded module, kept between its calls.

    `on_output`, unless None, receives each chunk of captured output as soon as it is written.
    """

    def __init__(self, on_output: Callable[[bytes], None] | None) -> None:
        self._on_output = on_output
        self._output = bytearray()
        self._keeps_output = False
        # They have the type of Python's own streams, so they accept and reject the same calls.
        self._original_streams = self._streams = [
            io.TextIOWrapper(
                _CallbackWriter(self._append_output), "utf-8", errors, "\n", write_through=True
            )
            for errors in ("strict", "backslashreplace")
        ]
        self._warning_filters: list[Any] = []
        self._numpy_error_modes = _DEFAULT_NUMPY_ERROR_MODES

    def get_output(self) -> str:
        """Return what was printed in the last `capture_call` block, or "" without `keep_output`."""
        return self._output.decode(errors="replace")

    @contextlib.contextmanager
    def capture_call(self, keep_output: bool) -> Iterator[list[warnings.WarningMessage]]:
        """Capture output and warnings in the `with` block, and yield the list of caught warnings.

        The block runs with the streams, warning filters and NumPy error modes that the attempt set
        in earlier blocks. Printed text is stored for `get_output` only if `keep_output` is true.
        """
        self._output, self._keeps_output = bytearray(), keep_output
        numpy = sys.modules.get("numpy")
        with (
            contextlib.redirect_stdout(self._streams[0]),
            contextlib.redirect_stderr(self._streams[1]),
            numpy.errstate(**self._numpy_error_modes) if numpy else contextlib.nullcontext(),
            warnings.catch_warnings(record=True) as caught_warnings,
        ):
            warnings.filters = list(self._warning_filters)
            yield caught_warnings
            self._save_settings(numpy.geterr() if numpy else {})

    def print_values(self, /, *values: object, **options: Any) -> None:
        """Call `print` on behalf of the attempt, whose module gets this method as its `print`.

        If the output is being discarded, numeric arrays are replaced with "", because formatting
        them is slow.
        """
        is_captured = "file" not in options and sys.stdout is self._original_streams[0]
        if is_captured and not self._keeps_output:
            values = tuple("" if _has_only_numeric_arrays(value) else value for value in values)
        print(*values, **options)

    def _save_settings(self, numpy_error_modes: dict[str, str]) -> None:
        """Store the attempt's current streams and error settings, for the next `capture_call`.

        The streams are flushed. Warning filters are stored only if one turns warnings into
        exceptions, and of `numpy_error_modes` only those that raise.
        """
        self._streams = [sys.stdout, sys.stderr]  # type: ignore[list-item]
        for stream in self._streams:
            # The module may have closed a stream, or replaced it with any object.
            with contextlib.suppress(Exception):
                stream.flush()
        # Settings that only hide warnings are dropped, because a report shows those warnings.
        has_error_filter = any(action == "error" for action, *_ in warnings.filters)
        self._warning_filters = list(warnings.filters) if has_error_filter else []
        raising_modes = {name: mode for name, mode in numpy_error_modes.items() if mode == "raise"}
        self._numpy_error_modes = _DEFAULT_NUMPY_ERROR_MODES | raising_modes

    def _append_output(self, chunk: bytes) -> None:
        """Store `chunk` and pass it to `on_output`, unless output is being discarded.

        At a total of `MAX_OUTPUT_BYTES`, the chunk is truncated, a note is added, and later chunks
        are discarded.
        """
        if self._keeps_output:
            capacity = MAX_OUTPUT_BYTES - len(self._output)
            if len(chunk) >= capacity:
                chunk, self._keeps_output = chunk[:capacity] + _TRUNCATION_NOTE, False
            self._output += chunk
            if self._on_output:
                self._on_output(chunk)


def _has_only_numeric_arrays(value: Any) -> bool:
    """Return whether `value` is a numeric NumPy array, or a list or tuple of only such arrays."""
    array_type = getattr(sys.modules.get("numpy"), "ndarray", None)
    items = value if type(value) in (list, tuple) else [value]
    return all(type(item) is array_type and item.dtype.kind in "biuf" for item in items)
