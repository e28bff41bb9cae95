"""A finding names its bug, quotes its line and marks only its own step."""

import pytest

from nbkit.grading.report import StepStatus
from tests.support.attempt_builder import (
    NUMPY_DENSITY,
    NUMPY_LOG_DENSITY,
    NUMPY_SCORE,
    PLAIN_VARIANCE,
    apply_replacements,
    build_attempt,
    convert_to_free_form,
)
from tests.support.corpus import build_mutated_attempt, read_attempt

pytestmark = pytest.mark.slow

VECTORIZED_SOURCE = """import numpy as np
def solution(x_train, y_train, x_test):
    x, y, queries = np.array(x_train, float), np.array(y_train), np.array(x_test, float)
    classes, scores = sorted(set(y_train)), []
    for label in classes:
        rows = x[y == label]
        var = rows.var(axis=0) + 1e-9
        logs = -np.log(2 * np.pi * var) / 2 - (queries - rows.mean(axis=0)) ** 2 / (2 * var)
        scores.append(np.log(len(rows) / len(x)) + logs.sum(axis=1))
    return [classes[i] for i in np.argmax(scores, axis=0)]
"""


def build_free_form(*replacements):
    """Return the NumPy attempt outside the skeleton, with `replacements` applied."""
    return convert_to_free_form(build_attempt("numpy", *replacements))


def get_quoted_code(source, *findings):
    """Return the lines of `source` that `findings` report, joined by newlines."""
    lines = source.split("\n")
    return "\n".join(lines[line - 1] for finding in findings for line in finding.lines)


def has_hidden_faults_note(report):
    """Return whether `report` says that an unrepaired fault may hide others."""
    return any("may hide" in note for note in report.notes)


def test_patched_fault_takes_title_of_patch(grade_verified):
    from nbkit.grading.repair.operators.registry import OPERATORS

    source = build_attempt("plain", "sum(values) / len(values)", "sum(values) * len(values)")
    (finding,) = grade_verified(source).findings
    assert finding.mistake_key is None
    assert "operator" in finding.title or finding.title in {op.title for op in OPERATORS}


def test_error_patch_has_title_and_explanation(grade_verified):
    (finding,) = grade_verified(build_attempt("numpy", "np.log(self", "np.ln(self")).findings
    assert finding.title
    assert "np.ln" in finding.explanation[0]


def test_repaired_faults_get_no_hidden_faults_note(grade_verified):
    assert not has_hidden_faults_note(grade_verified(build_attempt("numpy", "argmax", "argmin")))


def test_unrepaired_exception_has_type_message_and_note(grade_verified, without_patches):
    report = grade_verified(read_attempt("patches/hidden_faults"))
    assert report.findings[0].title.startswith("AttributeError: module 'numpy' has no attribute")
    assert report.findings[0].lines == (7,)
    assert has_hidden_faults_note(report)


def test_verdict_reports_exception_with_line(verdict):
    source = build_attempt("plain", "scores = []", "scores = [1 / 0]")
    (finding,) = verdict(source).findings
    assert finding.title.startswith("ZeroDivisionError: ")
    assert "1 / 0" in get_quoted_code(source, finding)


def test_load_exception_fails_although_all_tests_pass(grade_verified, without_patches):
    report = grade_verified(VECTORIZED_SOURCE + "print(1 / 0)\n")
    assert all(count.passed == count.total for count in report.pass_counts)
    assert [finding.lines for finding in report.findings] == [(11,)]
    assert any("while it is loaded" in note for note in report.notes)


def test_blocked_write_is_reported_at_its_line(grade, without_patches, tmp_path):
    target = tmp_path / "results.txt"
    source = f"open({str(target)!r}, 'w').close()\n{VECTORIZED_SOURCE}"
    (finding,) = grade(source).findings
    assert "blocked write" in finding.title
    assert finding.lines == (1,)
    assert not target.exists()


@pytest.mark.parametrize(("name", "line"), [("distance_not_scaled", 12), ("missing_prior", 22)])
def test_unrepaired_fault_has_its_line(name, line, grade_verified, without_patches):
    report = grade_verified(read_attempt(f"patches/{name}"))
    assert (line,) in [finding.lines for finding in report.findings]


def test_hard_coded_class_count_has_its_line(grade_verified):
    report = grade_verified(read_attempt("patches/fixed_class_count"))
    assert (5,) in [finding.lines for finding in report.findings]


@pytest.mark.parametrize(
    ("name", "mutation"),
    [
        ("preallocated_arrays", "inverted_class_mask"),
        ("small_functions", "rows_instead_of_columns"),
        ("index_loops", "class_index_as_feature_index"),
    ],
)
def test_line_that_inherits_wrong_value_is_not_quoted(name, mutation, grade, without_patches):
    assert grade(build_mutated_attempt(name, mutation)).findings[0].lines == ()


@pytest.mark.parametrize(
    "score", ["self.prior * logs.prod(1)", "np.log(self.prior * logs.prod(1))"]
)
def test_underflow_fails_one_step(score, grade_verified):
    source = build_attempt("numpy", NUMPY_LOG_DENSITY, NUMPY_DENSITY, NUMPY_SCORE, score)
    assert len(grade_verified(source).failed_steps) == 1


def test_underflow_without_patch_has_its_line(grade_verified, without_patches):
    score = "self.prior * logs.prod(1)"
    source = build_free_form(NUMPY_LOG_DENSITY, NUMPY_DENSITY, NUMPY_SCORE, score)
    (finding,) = grade_verified(source).findings
    assert not finding.has_patch
    assert finding.lines


@pytest.mark.parametrize(
    ("replacements", "expected_keys"),
    [
        (["/ (2 * v)", "* (2 * v)"], []),
        (["+ 1e-9", "* 1e-9"], []),
        (["+ 1e-9", "- 1e-9"], []),
        (["+ 1e-9", "+ self.eps"], []),
        (["+ 1e-9", "+ TINY"], []),
        (["y_train == c].var", "y_train == self.c].var"], []),
        (["np.log(self.prior)", "np.log(self.prior[0])"], []),
        (["np.argmax(", "np.argmax(-1 * (", "axis=1))]", "axis=1)))]"], []),
        (["sum(axis=1)", "sum(axis=0)"], []),
        (["var(axis=0)", "var()", "1e-9", "1"], ["epsilon-too-large"]),
    ],
    ids=str,
)
def test_similar_predictions_get_no_mistake_key(replacements, expected_keys, grade_verified):
    assert sorted(grade_verified(build_free_form(*replacements)).mistake_keys) == expected_keys


@pytest.mark.parametrize("convert", [str, convert_to_free_form])
def test_subtracted_epsilon_has_its_line(convert, grade_verified):
    source = convert(build_attempt("numpy", "+ 1e-9", "- 1e-9"))
    (finding,) = grade_verified(source).findings
    assert "- 1e-9" in get_quoted_code(source, finding)


def test_labels_stored_as_priors_get_no_mistake_key(grade_verified):
    report = grade_verified(build_attempt("numpy", "counts=True)[1]", "counts=True)[0]"))
    assert report.failed_steps == [2]
    assert report.mistake_keys == []


def test_transposed_tables_that_step_3_expects_do_not_fail_step_1(grade_verified):
    source = build_attempt(
        "numpy",
        *("+ 1e-9", "+ 1e-9; self.mean, self.variance = self.mean.T, self.variance.T"),
        *("mean[class_idx]", "mean[:, class_idx]"),
        *("variance[class_idx]", "variance[:, class_idx]"),
        *("/ (2 * v)", "/ v"),
    )
    report = grade_verified(source)
    assert report.failed_steps == [3]
    assert report.mistake_keys == ["two-dropped"]


def test_prior_in_step_3_is_not_reported_as_dropped(grade_verified, small_search_budget):
    score = f"np.log(self.prior[class_idx]) + np.sum({NUMPY_LOG_DENSITY})"
    report = grade_verified(build_attempt("numpy", NUMPY_LOG_DENSITY, score, NUMPY_SCORE, "logs"))
    assert report.mistake_keys == []
    assert report.step_statuses[4] == StepStatus.PASSED


def test_feature_skipped_in_one_class_is_zero_variance(grade_verified):
    filtered_sum = "[row[var > 1e-9].sum() for row, var in zip(logs, self.variance)]"
    report = grade_verified(build_free_form("logs.sum(axis=1)", filtered_sum))
    assert report.mistake_keys == ["zero-variance"]


def test_masked_feature_is_quoted_instead_of_epsilon(grade_verified):
    source = apply_replacements(VECTORIZED_SOURCE, "logs.sum", "logs[:, rows.var(axis=0) != 0].sum")
    (finding,) = grade_verified(source).findings
    assert finding.lines == (9,)
    assert finding.patched_source == VECTORIZED_SOURCE


def test_large_epsilon_adds_no_other_mistakes(grade_verified):
    report = grade_verified(apply_replacements(VECTORIZED_SOURCE, "1e-9", "1", "(axis=0)", "()"))
    assert report.mistake_keys == ["epsilon-too-large"]
    assert len(report.findings) == 2


def test_constant_prior_is_not_reported_as_dropped(grade_verified):
    # np.where returns a tuple of one array.
    source = apply_replacements(VECTORIZED_SOURCE, "len(rows)", "len(np.where(y == label))")
    assert grade_verified(source).mistake_keys == ["equal-priors"]


def test_relative_epsilon_gets_no_note_and_fails_no_step(grade_verified):
    source = build_attempt("numpy", "1e-9", "1e-9 * x_train.var(axis=0).max()")
    assert grade_verified(source).notes == ()
    assert grade_verified(source.replace("argmax", "argmin")).failed_steps == [4]


def test_unset_attribute_fails_step_that_should_set_it(grade_verified):
    replacements = ("self.classes = ", "classes = ", "c in self.classes", "c in classes")
    report = grade_verified(build_attempt("numpy", *replacements))
    assert report.failed_steps == [1]
    assert report.unpassed_steps == [1]


def test_missing_import_fails_every_step_that_uses_it(grade_verified):
    source = build_attempt("numpy", "np.pi", "math.pi", "np.argmax(", "np.argmax(math.log(1) + ")
    assert grade_verified(source).failed_steps == [3, 4]


def test_formula_fault_precedes_edge_case_mistakes(grade_verified):
    density = NUMPY_DENSITY.replace("pi * v)", "pi) * np.sqrt(v)")
    score = "self.prior * logs.prod(1)"
    source = build_attempt("numpy", " + 1e-9", "", NUMPY_LOG_DENSITY, density, NUMPY_SCORE, score)
    keys = [finding.mistake_key for finding in grade_verified(source).findings]
    assert keys == [None, "zero-variance", "product-underflows"]


def test_unnamed_fault_does_not_hide_known_mistake(grade_verified):
    variance = f"{PLAIN_VARIANCE} / len(values)"
    source = build_attempt("plain", PLAIN_VARIANCE, variance, "math.log(self.prior[i]) + ", "")
    findings = grade_verified(convert_to_free_form(source)).findings
    assert [finding.mistake_key for finding in findings] == [None, "prior-dropped"]


def test_failed_import_is_reported_instead_of_undefined_name(grade_verified):
    source = "from no_such_module import ordered\n" + build_attempt("plain", "sorted(", "ordered(")
    (finding,) = grade_verified(convert_to_free_form(source)).findings
    assert finding.lines == (1,)
    assert "no_such_module" in repr(finding)


@pytest.mark.parametrize("parameters", ["x_train, y_train, x_test", "x_train, x_test, y_train"])
def test_entry_point_with_other_name_gets_note(parameters, verdict):
    pytest.importorskip("numpy")
    source = VECTORIZED_SOURCE.replace(
        "solution(x_train, y_train, x_test", f"classify({parameters}"
    )
    report = verdict(source + "\ndef density(x, mean, var): ...")
    assert report.passed
    assert "classify" in report.notes[0]
    (finding,) = verdict(source + "\ndef second_candidate(a, b, c): ...").findings
    assert finding.title == "solution is not defined"


def test_feature_scaling_is_not_patched_away(grade_verified):
    scale_function = """def scale(rows, reference):
    return (rows - np.mean(reference, axis=0)) / (np.std(reference, axis=0) + 1e-12)


def solution"""
    source = build_free_form(
        *("def solution", scale_function),
        *("fit(x_train, y", "fit(scale(x_train, x_train), y"),
        *("predict(x_test)", "predict(scale(x_test, x_train))"),
    )
    report = grade_verified(source.replace("scale(x_test, x_train)", "scale(x_test, x_test)"))
    assert len(report.findings) == 1
    assert report.patched_source == source
    assert grade_verified(source.replace("argmax", "argmin")).patched_source == source
