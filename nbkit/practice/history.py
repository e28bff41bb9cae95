"""Read and append to the drill history, a JSON Lines file. docs/contributing.md has the format."""

import json
import math
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from nbkit.grading.report import SKELETON_STEPS, Report
from nbkit.practice import workspace

FORMAT_VERSION = 1
HISTORY_PATH = workspace.STATE_DIRECTORY / "history.jsonl"
# The number of hints on one topic. The last one shows the solution.
HINT_LEVEL_COUNT = 3
# The `source_line` of the hint that `nbkit fix` records.
FIX_MARKER = "(nbkit fix)"


class HintTopic(NamedTuple):
    """The fault or unimplemented step that a hint is about. Each topic has its own hint level."""

    step: int | None
    mistake_key: str | None = None
    # The text of the faulty line. Its number would change when lines are added above it.
    source_line: str | None = None
    # None for attempt.py.
    file: str | None = None

    def to_json(self) -> dict[str, Any]:
        """Return the fields that a hint record stores for this topic."""
        return {
            "file": self.file,
            "step": self.step,
            "mistake": self.mistake_key,
            "line": self.source_line,
        }


@dataclass
class Drill:
    """The settings of one drill, and a summary of its records."""

    # None for the placeholder drill that holds the hints given outside any drill.
    started: datetime | None
    # None for all four steps.
    step: int | None = None
    uses_arrays: bool = False
    minutes: float = 15

    # These fields cover the records up to the first passing check.
    check_count: int = 0
    hinted_steps: list[int] = field(default_factory=list)
    failed_steps: list[int] = field(default_factory=list)
    mistake_keys: list[str] = field(default_factory=list)
    # By `nbkit fix` or by the last hint level.
    was_solution_shown: bool = False
    passed: bool = False
    # None if the drill has not passed, or if the system clock was set back during it.
    seconds_to_pass: float | None = None

    # These fields cover all records.
    hint_topics: list[HintTopic] = field(default_factory=list)
    latest_record_time: datetime | None = None

    @property
    def passed_unassisted(self) -> bool:
        """Whether the drill passed within its target time and without a hint."""
        is_in_time = self.seconds_to_pass is not None and self.seconds_to_pass <= 60 * self.minutes
        return is_in_time and not (self.hinted_steps or self.was_solution_shown)

    def compute_elapsed_seconds(self, time: datetime) -> float | None:
        """Return the seconds from the start of the drill to `time`.

        Return None for the placeholder drill, or if `time` precedes the start or the latest record,
        which means that the system clock was set back.
        """
        if not self.started or time < max(self.started, self.latest_record_time or self.started):
            return None
        return (time - self.started).total_seconds()

    def to_json(self) -> dict[str, Any]:
        """Return the settings of this drill as every record stores them."""
        return {
            "started": self.started and self.started.isoformat(),
            "step": self.step,
            "numpy": self.uses_arrays,
            "minutes": self.minutes,
        }


class History(NamedTuple):
    """The content of the history file."""

    # Oldest first.
    drills: list[Drill]
    # Not a real drill. It holds the hints given before the first drill, or about another file.
    placeholder_drill: Drill
    invalid_line_numbers: list[int]

    @property
    def current(self) -> Drill:
        """The latest drill or, if none has been started, `placeholder_drill`."""
        return self.drills[-1] if self.drills else self.placeholder_drill


def get_current_time() -> datetime:
    """Return the local time with its UTC offset."""
    return datetime.now().astimezone()


def append_record(drill: Drill, event: str, **fields: object) -> None:
    """Append a record of `event` ("start", "check" or "hint") in `drill`, with extra `fields`.

    Every record repeats the settings of its drill, so a corrupt line affects no other record.
    """
    record = {
        "version": FORMAT_VERSION,
        "event": event,
        "at": get_current_time().isoformat(),
        "drill": drill.to_json(),
        **fields,
    }
    workspace.ensure_state_directory()
    with HISTORY_PATH.open("a+b") as file:
        # An interrupted write leaves a line without its newline.
        file.seek(max(file.tell() - 1, 0))
        separator = b"" if file.read(1) in (b"", b"\n") else b"\n"
        file.write(separator + json.dumps(record).encode() + b"\n")


def append_check(drill: Drill, report: Report) -> None:
    """Append the record of a check in `drill` whose result is `report`."""
    append_record(
        drill,
        "check",
        passed=report.passed,
        step=next(iter(report.failed_steps), None),
        mistake=next(iter(report.mistake_keys), None),
        steps=report.failed_steps,
        mistakes=report.mistake_keys,
    )


def read_history() -> History:
    """Parse the history file of the working directory, and return its drills.

    A missing file gives an empty history. Invalid lines are skipped, and their numbers are listed
    in the result.
    """
    drills_by_start: dict[datetime | None, Drill] = {}
    invalid_line_numbers = []
    lines = HISTORY_PATH.read_bytes().splitlines() if HISTORY_PATH.is_file() else []
    for line_number, line in enumerate(lines, 1):
        try:
            if line.strip():
                _apply_record(json.loads(line), drills_by_start)
        except ValueError, KeyError, TypeError, OverflowError, RecursionError:
            invalid_line_numbers.append(line_number)
    placeholder_drill = drills_by_start.pop(None, Drill(None))
    return History(list(drills_by_start.values()), placeholder_drill, invalid_line_numbers)


def _apply_record(record: dict[str, Any], drills_by_start: dict[datetime | None, Drill]) -> None:
    """Update the drill of `record` in `drills_by_start`, and add that drill if it is new.

    A hint adds its topic. Until the drill has passed, a hint also updates the hinted steps and
    whether the solution was shown, and a check updates the check count, the result, the time to
    pass, the failed steps and the mistakes.

    Raises:
        ValueError, KeyError, TypeError: `record` is invalid. No drill is changed.
    """
    settings, event, time = record["drill"], record["event"], _parse_timestamp(record["at"])
    started = None if settings["started"] is None else _parse_timestamp(settings["started"])
    topic = HintTopic(
        record.get("step"), record.get("mistake"), record.get("line"), record.get("file")
    )
    steps = [topic.step, *record.get("steps", [])]
    mistake_keys = [topic.mistake_key, *record.get("mistakes", [])]
    if not (
        record["version"] == FORMAT_VERSION
        and event in ("start", "check", "hint")
        and all(step in (None, *SKELETON_STEPS) for step in [settings["step"], *steps])
        and 0 < settings["minutes"] < math.inf
        and (event != "check" or isinstance(record["passed"], bool))
        and all(isinstance(key, str | None) for key in mistake_keys)
    ):
        raise ValueError(f"The record does not follow version {FORMAT_VERSION} of the format.")
    drill = drills_by_start.setdefault(
        started, Drill(started, settings["step"], bool(settings["numpy"]), settings["minutes"])
    )
    if event == "hint":
        drill.hint_topics.append(topic)
    if event == "hint" and not drill.passed:
        drill.hinted_steps += [topic.step] if topic.step else []
        is_last_level = drill.hint_topics.count(topic) >= HINT_LEVEL_COUNT
        drill.was_solution_shown |= is_last_level or topic.source_line == FIX_MARKER
    elif event == "check" and not drill.passed:
        drill.check_count += 1
        drill.passed = record["passed"]
        drill.seconds_to_pass = drill.compute_elapsed_seconds(time) if drill.passed else None
        drill.failed_steps = list(filter(None, dict.fromkeys([*drill.failed_steps, *steps])))
        drill.mistake_keys = list(filter(None, dict.fromkeys([*drill.mistake_keys, *mistake_keys])))
    drill.latest_record_time = max(drill.latest_record_time or time, time)


def _parse_timestamp(text: str) -> datetime:
    """Parse the ISO 8601 timestamp `text`. Raise ValueError if it has no UTC offset."""
    time = datetime.fromisoformat(text)
    if time.tzinfo is None:
        raise ValueError(f"The timestamp {text!r} has no UTC offset.")
    return time
