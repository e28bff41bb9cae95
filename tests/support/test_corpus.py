"""Tests of the loader for tests/data/attempts."""

import pytest

from tests.support import corpus


def test_iter_all_attempts_yields_unique_ids():
    attempt_ids = [attempt_id for attempt_id, _ in corpus.iter_all_attempts()]
    assert "correct/index_loops:aliased_rows" in attempt_ids
    assert len(set(attempt_ids)) == len(attempt_ids)


def test_load_attempts_reads_manifest_and_unlisted_files(tmp_path):
    (tmp_path / "listed.py").write_text("x = 1\n")
    (tmp_path / "unlisted.py").write_text("x = 2\n")
    (tmp_path / "manifest.toml").write_text("[listed]\nfaults = [[1], [2, 3]]\n")
    attempts = corpus.load_attempts(tmp_path)
    assert attempts["listed"].faults == [{1}, {2, 3}]
    assert attempts["unlisted"].source == "x = 2\n"
    assert attempts["unlisted"].faults == []


def test_load_attempts_rejects_manifest_entry_without_file(tmp_path):
    (tmp_path / "present.py").write_text("")
    (tmp_path / "manifest.toml").write_text("[absent]\n")
    with pytest.raises(AssertionError, match=r"no file: \['absent'\]"):
        corpus.load_attempts(tmp_path)
