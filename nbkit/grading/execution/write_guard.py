"""Block an attempt's side effects outside one directory. This stops accidents, not attacks.

`isolation/driver.py` loads this file in another interpreter, so it imports only the standard
library and stays valid on Python 3.9.
"""

import contextlib
import functools
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# For each audit event that modifies files, the indices of the arguments that are modified paths.
_MODIFIED_PATH_INDICES = {
    "_winapi.CopyFile2": (1,),
    "open": (0,),
    "os.chflags": (0,),
    "os.chmod": (0,),
    "os.chown": (0,),
    "os.link": (0, 1),
    "os.mkdir": (0,),
    "os.remove": (0,),
    "os.removexattr": (0,),
    "os.rename": (0, 1),
    "os.rmdir": (0,),
    "os.setxattr": (0,),
    "os.symlink": (1,),
    "os.truncate": (0,),
    "os.utime": (0,),
    "shutil.rmtree": (0,),
    "sqlite3.connect": (0,),
}
_PROCESS_AND_NETWORK_EVENTS = {
    "_posixsubprocess.fork_exec",
    "_winapi.CreateProcess",
    "os.exec",
    "os.fork",
    "os.forkpty",
    "os.kill",
    "os.killpg",
    "os.posix_spawn",
    "os.spawn",
    "os.startfile",
    "os.system",
    "socket.__new__",
    "subprocess.Popen",
}
_BYTECODE_WRITER_FILENAME = "<frozen importlib._bootstrap_external>"

# One entry for each active `restrict_side_effects`. The last one applies, to all threads.
_writable_directories: list[Path] = []


class SideEffectBlockedError(PermissionError):
    """An attempt tried to write outside its directory, start a process or open a socket."""


@contextlib.contextmanager
def restrict_side_effects(directory: Path) -> Iterator[None]:
    """Block new processes, signals, sockets and writes outside `directory` in the `with` block.

    A blocked operation, in any thread, raises `SideEffectBlockedError`.
    """
    _install_audit_hook()
    _writable_directories.append(directory)
    try:
        yield
    finally:
        _writable_directories.pop()


@functools.cache
def _install_audit_hook() -> None:
    """Install the hook once, because an audit hook cannot be removed."""
    sys.addaudithook(_validate_event)


def _validate_event(event: str, arguments: tuple[Any, ...]) -> None:
    """Raise `SideEffectBlockedError` if the audit `event` with `arguments` is blocked.

    Inside `restrict_side_effects`, process and network events are blocked, and so are changes to
    files outside the writable directory, except Python's bytecode cache.
    """
    if not _writable_directories or (event == "open" and not arguments[2] & _WRITE_FLAGS):
        return
    if event in _PROCESS_AND_NETWORK_EVENTS:
        raise SideEffectBlockedError(f"{event} is not allowed during grading.")
    for index in _MODIFIED_PATH_INDICES.get(event, ()):
        path = arguments[index]
        is_bytecode_cache = sys._getframe(1).f_code.co_filename == _BYTECODE_WRITER_FILENAME
        if not is_bytecode_cache and not _is_writable(path):
            raise SideEffectBlockedError(f"{event} tried to modify {os.fsdecode(path)}")


def _is_writable(path: Any) -> bool:
    """Return whether `path` is a file descriptor, the null device or in the writable directory."""
    if isinstance(path, int) or path == os.devnull:
        return True
    # SQLite also accepts a file: URI.
    resolved = Path(os.fsdecode(path).removeprefix("file:")).resolve()
    is_inside = resolved.is_relative_to(_writable_directories[-1].resolve())
    return is_inside or resolved == Path(os.devnull)
