"""Write attempt.py and the files in the `.nbkit` state directory."""

import itertools
import json
import os
import textwrap
from datetime import datetime
from pathlib import Path

from nbkit import files
from nbkit.cases.model import Case
from nbkit.errors import InputError
from nbkit.grading.report import Step
from nbkit.reference.source import build_skeleton

ATTEMPT_PATH = Path("attempt.py")
STATE_DIRECTORY = Path(".nbkit")

_HEADER_WIDTH = 92
# What the reference stubs provide to the step of a one-step drill.
_PROVIDED_ATTRIBUTES: dict[int | None, str] = {
    Step.PRIORS: "self.classes, self.mean and self.variance",
    Step.DENSITY: "self.classes, self.mean, self.variance (never 0) and self.prior",
    Step.PREDICTION: "self.classes, self.mean, self.variance, self.prior and "
    "self.gaussian_density, which returns log densities",
}


def ensure_state_directory() -> Path:
    """Create the state directory and its .gitignore if they are missing, and return its path."""
    STATE_DIRECTORY.mkdir(exist_ok=True)
    if not (STATE_DIRECTORY / ".gitignore").exists():
        (STATE_DIRECTORY / ".gitignore").write_text("*\n", encoding="utf-8")
    return STATE_DIRECTORY


def archive_attempt() -> Path | None:
    """Move attempt.py to the archive and return its new path, or None if it does not exist.

    Raise `InputError` if attempt.py is a directory.
    """
    if ATTEMPT_PATH.is_dir():
        raise InputError(f"{ATTEMPT_PATH} is a directory; expected a file. Rename or move it.")
    return ATTEMPT_PATH.rename(_find_unused_archive_path()) if ATTEMPT_PATH.exists() else None


def replace_attempt(path: Path, old_content: bytes, new_content: bytes) -> Path:
    """Write `new_content` to `path`, and return the path of a backup of `old_content`.

    Raises:
        InputError: The file is read-only or no longer contains `old_content`. It is not changed.
    """
    if not os.access(path, os.W_OK):
        raise InputError(f"{path} is read-only, so the patch was not applied.")
    backup_path = _find_unused_archive_path()
    files.write_file_atomically(backup_path, old_content)
    # This comparison comes last because an editor may save the file at any time.
    if path.read_bytes() != old_content:
        backup_path.unlink()
        raise InputError(f"{path} has changed since it was read, so the patch was not applied.")
    files.write_file_atomically(path, new_content)
    return backup_path


def save_failing_case(case: Case) -> Path:
    """Write `case` to .nbkit/failing_case.json, replacing any earlier one, and return that path."""
    path = ensure_state_directory() / "failing_case.json"
    path.write_text(json.dumps(case.to_json() | {"level": case.level}) + "\n", encoding="utf-8")
    return path


def write_skeleton(uses_arrays: bool, step: int | None) -> None:
    """Create attempt.py with the instructions and the starter code of a drill.

    The steps receive NumPy arrays if `uses_arrays`, and otherwise lists. `step` is the one step
    to implement, or None for all four. Raise FileExistsError if attempt.py exists.
    """
    paragraphs = [
        "Gaussian naive Bayes from scratch. x_train has rows of floats, and y_train has one label "
        "for each row. solution returns the most probable label for each row of x_test.",
        f"Implement {f'step {step}' if step else 'the four steps'}. Write only below the "
        "'implement this' comments, and do not change the starter code. Import only math or NumPy.",
        "As on the platform, the steps receive NumPy arrays, and math is not imported for you."
        if uses_arrays
        else "The steps receive plain lists. For NumPy arrays, as on the platform: nbkit drill",
        "Run your code with `nbkit run`, and grade it with `nbkit check`.",
    ]
    if step in _PROVIDED_ATTRIBUTES:
        paragraphs.append(f"The check provides {_PROVIDED_ATTRIBUTES[step]}.")
    wrapper = textwrap.TextWrapper(_HEADER_WIDTH, initial_indent="# ", subsequent_indent="# ")
    header = "\n".join(map(wrapper.fill, paragraphs))
    with ATTEMPT_PATH.open("x", encoding="utf-8") as file:
        file.write(f"{header}\n\n{build_skeleton(uses_arrays, step)}")


def _find_unused_archive_path() -> Path:
    """Return an unused timestamped path in the archive directory, which is created if missing."""
    directory = ensure_state_directory() / "attempts"
    directory.mkdir(exist_ok=True)
    timestamp = datetime.now().strftime("%Y-%m-%d_%H%M%S")
    paths = (directory / f"{timestamp}_{number}.py" for number in itertools.count(1))
    return next(path for path in paths if not path.exists())
