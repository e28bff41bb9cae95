"""The format of the history file."""

import json
from datetime import datetime

import pytest

from nbkit.grading.report import Finding, Report
from nbkit.practice import history
from nbkit.practice.history import HISTORY_PATH, Drill, HintTopic

TIMESTAMP = "2027-01-02T09:00:00+01:00"
DRILL = Drill(datetime.fromisoformat(TIMESTAMP), step=3, uses_arrays=True, minutes=2.5)
COMMON_FIELDS = {
    "version": 1,
    "at": TIMESTAMP,
    "drill": {"started": TIMESTAMP, "step": 3, "numpy": True, "minutes": 2.5},
}
REPORT = Report((Finding("", (1,), "n-minus-1"), Finding("", (4,), "argmin")))


@pytest.fixture(autouse=True)
def empty_directory_and_fixed_time(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(history, "get_current_time", lambda: DRILL.started)


def test_hint_record_has_version_1_keys():
    history.append_record(DRILL, "hint", **HintTopic(3, "argmin", "x = 1", "a.py").to_json())
    hint_fields = {"step": 3, "mistake": "argmin", "line": "x = 1", "file": "a.py"}
    assert json.loads(HISTORY_PATH.read_text()) == COMMON_FIELDS | {"event": "hint"} | hint_fields


def test_check_record_has_version_1_keys():
    history.append_check(DRILL, REPORT)
    assert json.loads(HISTORY_PATH.read_text()) == COMMON_FIELDS | {
        "event": "check",
        "passed": False,
        "step": 1,
        "mistake": "n-minus-1",
        "steps": [1, 4],
        "mistakes": ["n-minus-1", "argmin"],
    }


def test_read_history_keeps_every_mistake_of_a_check():
    history.append_check(DRILL, REPORT)
    drill = history.read_history().current
    assert drill.mistake_keys == ["n-minus-1", "argmin"]
    assert drill.failed_steps == [1, 4]


def test_read_history_separates_hints_outside_drills():
    history.append_record(DRILL, "start")
    history.append_record(Drill(None), "hint", step=2, file="a.py")
    records = history.read_history()
    assert len(records.drills) == 1
    assert records.current.hint_topics == []
    assert records.placeholder_drill.hint_topics == [HintTopic(2, file="a.py")]


@pytest.mark.parametrize(
    "corruption",
    [
        b'{"version": 1, "ev',
        b"\xff\x00\xfe",
        b"[]",
        b"null",
        {"version": 2},
        {"at": 5},
        {"at": "2027-01-02T09:00:00"},
        {"step": []},
        {"event": "check"},
    ],
    ids=repr,
)
def test_read_history_skips_only_invalid_lines(corruption):
    if isinstance(corruption, dict):
        corruption = json.dumps(COMMON_FIELDS | {"event": "start"} | corruption).encode()
    history.append_record(DRILL, "hint", step=3)
    # The start record is lost, and the last write was interrupted before its newline.
    HISTORY_PATH.write_bytes(corruption + b"\n" + HISTORY_PATH.read_bytes() + corruption)
    history.append_check(DRILL, Report())
    records = history.read_history()
    (drill,) = records.drills
    assert drill.step == 3
    assert drill.hinted_steps == [3]
    assert drill.check_count == 1
    assert records.invalid_line_numbers == [1, 3]
