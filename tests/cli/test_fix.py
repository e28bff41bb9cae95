"""`nbkit fix`."""

from pathlib import Path

import pytest

from nbkit.grading.isolation import supervisor
from nbkit.grading.mistakes import MISTAKES
from nbkit.grading.report import Finding, Report, StepStatus, Violation
from nbkit.practice import history
from nbkit.practice.workspace import ATTEMPT_PATH
from tests.support.attempt_builder import (
    NUMPY_LOG_DENSITY,
    PLAIN_STEP_BODIES,
    apply_replacements,
    build_attempt,
    fill_skeleton,
)
from tests.support.corpus import load_attempts

SOURCE, PATCHED_SOURCE = "a = 1\nb = 2\n", "a = 0\nb = 2\n"
REPAIRED = Finding("wrong constant", (1,), lines=(1,), has_patch=True, patch_note="Edit line 7.")
UNREPAIRED = Finding("wrong variance", (3,), "n-minus-1", lines=(2,))
REPORT = Report((REPAIRED,), patched_source=PATCHED_SOURCE)
PASSING_REPORT = Report()


@pytest.fixture
def fix_report(run_cli, monkeypatch):
    """Return a function that runs `nbkit fix` given the reports before and after the patch."""
    ATTEMPT_PATH.write_text(SOURCE)

    def run_fix(report, *options, patched_report=PASSING_REPORT):
        monkeypatch.setattr(
            supervisor,
            "grade_attempt",
            lambda request, *_: patched_report if request.is_patched else report,
        )
        result = run_cli("fix", *options)
        return result._replace(stderr=" ".join(result.stderr.split()))

    return run_fix


@pytest.mark.slow
def test_fix_prints_only_diff_and_counts_as_hint(run_cli, in_process):
    run_cli("drill", "--lists")
    source = fill_skeleton(PLAIN_STEP_BODIES, skeleton=ATTEMPT_PATH.read_text())
    source = apply_replacements(source, "max(scores)", "min(scores)")
    ATTEMPT_PATH.write_text(source)
    result = run_cli("fix")
    assert result.exit_code == 0
    assert [line for line in result.stdout.splitlines() if line[0] not in " @"] == [
        "--- attempt.py",
        "+++ attempt.py",
        "-        return self.classes[scores.index(min(scores))]",
        "+        return self.classes[scores.index(max(scores))]",
    ]
    assert "passes the check" in result.stderr
    assert ATTEMPT_PATH.read_text() == source
    assert history.read_history().current.hinted_steps == [4]
    assert history.read_history().current.was_solution_shown


def test_fix_passing_attempt(fix_report):
    result = fix_report(PASSING_REPORT)
    assert result.exit_code == 0
    assert result.stdout == ""
    assert "nothing to fix" in result.stderr


def test_fix_prints_patch_note_once(fix_report):
    result = fix_report(REPORT._replace(findings=(REPAIRED, REPAIRED._replace(lines=(2,)))))
    assert result.stderr.count("Edit line 7.") == 1


def test_fix_without_patch_shows_advice(fix_report):
    result = fix_report(Report((UNREPAIRED,)))
    assert result.exit_code == 1
    assert result.stdout == ""
    assert "attempt.py:2: b = 2" in result.stderr
    assert MISTAKES["n-minus-1"].advice in result.stderr
    assert result.stderr.endswith("nbkit show 3")


def test_fix_partial_patch_lists_what_remains(fix_report):
    violations = (Violation("Corrected import."), Violation("Remaining import."))
    result = fix_report(
        REPORT._replace(findings=(REPAIRED, UNREPAIRED), violations=violations),
        patched_report=Report((), {4: StepStatus.UNIMPLEMENTED}, violations=violations[1:]),
    )
    remaining = result.stderr.partition("This patch is partial")[2]
    assert result.exit_code == 1
    assert "wrong variance" in remaining
    assert "step 4: unimplemented" in remaining
    assert "Remaining import." in remaining
    assert "may hide other bugs" in remaining
    assert "wrong constant" not in remaining
    assert "Corrected import." not in remaining


def test_fix_replacement_lists_findings_of_replaced_steps(fix_report):
    result = fix_report(REPORT._replace(findings=(REPAIRED, UNREPAIRED), replaced_steps=(1, 3)))
    assert result.exit_code == 0
    assert "replaces steps 1 and 3 with the reference solution, because" in result.stderr
    assert "wrong constant" in result.stderr
    assert "wrong variance" in result.stderr
    # The note concerns a patch that the replacement discards.
    assert "Edit line 7." not in result.stderr


def test_fix_replaces_unimplemented_step(fix_report):
    statuses = {2: StepStatus.UNIMPLEMENTED}
    result = fix_report(Report((), statuses, patched_source=PATCHED_SOURCE, replaced_steps=(2,)))
    assert "replaces step 2 with the reference solution. step 2: unimplemented" in result.stderr


def test_fix_patch_without_finding(fix_report):
    report = Report(violations=(Violation("Do not import os."),), patched_source=PATCHED_SOURCE)
    result = fix_report(report)
    assert result.exit_code == 0
    assert "corrects this problem: Do not import os." in result.stderr


def test_fix_apply_preserves_format_and_mode_and_keeps_backup(fix_report):
    content = b"# coding: cp1252\r\na = 1  # \xb5\r\n"
    path = Path("my work", "other.py").resolve()
    path.parent.mkdir()
    path.write_bytes(content)
    path.chmod(0o700)
    mode = path.stat().st_mode
    report = REPORT._replace(patched_source="# coding: cp1252\na = 0  # \u00b5\n")
    with pytest.MonkeyPatch.context() as monkeypatch:
        # The diff is in the file's encoding, which the capture fixture cannot decode.
        monkeypatch.setattr("nbkit.practice.patch.format_unified_diff", lambda *_: b"")
        result = fix_report(report, path, "--apply")
    (backup_path,) = Path(".nbkit/attempts").iterdir()
    assert path.read_bytes() == b"# coding: cp1252\r\na = 0  # \xb5\r\n"
    assert path.stat().st_mode == mode
    assert backup_path.read_bytes() == content
    assert str(backup_path) in result.stderr


def test_fix_apply_rejects_unencodable_patch(fix_report):
    ATTEMPT_PATH.write_text("# coding: ascii\n")
    result = fix_report(REPORT._replace(patched_source="# coding: ascii\n# \u00b5\n"), "--apply")
    assert result.exit_code == 2
    assert ATTEMPT_PATH.read_text() == "# coding: ascii\n"


def test_fix_apply_rejects_file_saved_during_search(run_cli, monkeypatch):
    def save_and_grade(request, *_):
        ATTEMPT_PATH.write_text("newer work")
        return REPORT

    ATTEMPT_PATH.write_text(SOURCE)
    monkeypatch.setattr(supervisor, "grade_attempt", save_and_grade)
    result = run_cli("fix", "--apply")
    assert result.exit_code == 2
    assert "has changed since" in result.stderr
    assert ATTEMPT_PATH.read_text() == "newer work"


def test_fix_apply_writes_nothing_if_backup_fails(fix_report):
    Path(".nbkit").write_text("This file prevents the creation of the state directory.")
    assert fix_report(REPORT, "--apply").exit_code == 2
    assert ATTEMPT_PATH.read_text() == SOURCE


@pytest.mark.slow
def test_fix_apply_replaces_step_without_small_patch(run_cli, in_process, small_search_budget):
    ATTEMPT_PATH.write_text(build_attempt("numpy", NUMPY_LOG_DENSITY, "np.tanh(x)"))
    assert "replaces step 3" in run_cli("fix", "--apply").stderr
    assert run_cli("check").exit_code == 0


@pytest.mark.slow
def test_fix_apply_restores_starter_code_in_drill(run_cli, in_process, small_search_budget):
    run_cli("drill", "--lists")
    source = fill_skeleton(PLAIN_STEP_BODIES, skeleton=ATTEMPT_PATH.read_text())
    ATTEMPT_PATH.write_text(apply_replacements(source, "l.predict(x_test)", "l.predict(x_train)"))
    assert run_cli("fix", "--apply").exit_code == 0
    assert ATTEMPT_PATH.read_text() == source


@pytest.mark.slow
def test_fix_replaces_step_with_infinite_loop(run_cli):
    pytest.importorskip("numpy")
    pytest.importorskip("psutil")
    result = run_cli("fix", load_attempts("drills")["output_before_timeout"].path)
    assert result.exit_code == 0
    assert "-        while i < len(self.prior):" in result.stdout
