"""The recommendation of the next drill."""

import pytest

from nbkit.practice.history import Drill, get_current_time
from nbkit.practice.recommendation import recommend_drill


@pytest.mark.parametrize(
    ("drill_fields", "expected_command"),
    [
        ([{}], "nbkit check"),
        ([{"failed_steps": [2, 3]}, {"hinted_steps": [3]}], "nbkit drill --step 3 --lists"),
        ([{"failed_steps": [3]}, {"step": 3, "seconds_to_pass": 60}], "nbkit drill --lists"),
        ([{"seconds_to_pass": 901}], "nbkit drill --lists"),
        ([{"seconds_to_pass": 600}], "nbkit drill"),
        ([{"seconds_to_pass": 600, "uses_arrays": True}], "nbkit drill --minutes 9"),
    ],
)
def test_recommend_drill_command(drill_fields, expected_command):
    drills = [
        Drill(get_current_time(), passed="seconds_to_pass" in fields, **fields)
        for fields in drill_fields
    ]
    command, _ = recommend_drill(drills)
    assert command == expected_command
