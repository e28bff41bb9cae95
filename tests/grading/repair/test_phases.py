"""Faults get their lines and their patches, and no patch makes a program worse."""

import re

import pytest

from nbkit.grading import pipeline
from nbkit.grading.execution.results import INFINITE_LOOP
from nbkit.grading.report import Step
from nbkit.grading.source.revision import Revision
from tests.support.attempt_builder import (
    NUMPY_LOG_DENSITY,
    build_attempt,
    convert_to_free_form,
    find_changed_lines,
)
from tests.support.corpus import (
    build_mutated_attempt,
    load_attempts,
    load_known_mistakes,
    load_mutations,
    read_attempt,
)

pytest.importorskip("numpy")

from nbkit.grading.repair.phases import repair_program
from nbkit.grading.repair.search import PatchSearch

REPAIRABLE = load_attempts("repairable")


def collect_reported_lines(report):
    return {line for finding in report.findings for line in finding.lines}


def collect_comments(source):
    return sorted(re.findall(r"#.*", source))


@pytest.mark.slow
@pytest.mark.full_suite
@pytest.mark.parametrize("name", REPAIRABLE)
def test_repairable_attempt_is_patched_at_its_faults(name, grade, verdict, monkeypatch):
    results = []
    monkeypatch.setattr(
        pipeline,
        "repair_program",
        lambda *args: results.append(repair_program(*args)) or results[-1],
    )
    attempt = REPAIRABLE[name]
    report = grade(attempt.source)
    assert not report.replaced_steps
    assert verdict(report.patched_source).passed
    assert set(collect_comments(attempt.source)) <= set(collect_comments(report.patched_source))
    assert collect_reported_lines(report) <= set().union(*attempt.faults)
    used_operators = {patch.operator.name for fault in results[0].faults for patch in fault.patches}
    assert set(attempt.operators) <= used_operators


@pytest.mark.slow
@pytest.mark.parametrize("style", load_mutations())
def test_mutations_of_one_style_are_located(style, grade):
    correct, missed = read_attempt(f"correct/{style}"), []
    for mutation in load_mutations()[style]:
        source = build_mutated_attempt(style, mutation)
        # A missing line is reported where it is needed, which may be the next line.
        lines = {line + offset for line in find_changed_lines(correct, source) for offset in (0, 1)}
        if lines.isdisjoint(collect_reported_lines(grade(source))):
            missed.append(mutation)
    assert len(missed) <= 1, missed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("style", "first", "second"),
    [
        ("preallocated_arrays", "divide_by_column_count", "missing_minus"),
        ("while_loops", "divide_by_total_row_count", "maximum_not_updated"),
        ("numpy_dicts_by_label", "mean_of_all_rows", "multiply_by_log_prior"),
        ("one_hot_matrices", "first_class_mean", "wrong_argmax_axis"),
        ("small_functions", "return_inside_loop", "multiply_log_densities"),
        ("estimator_class", "huge_epsilon", "argmin"),
        ("index_loops", "aliased_rows", "append_outside_loop"),
        ("comprehensions", "multiply_by_epsilon", "lowest_score"),
        ("feature_objects", "statistics_of_all_rows", "append_last_label"),
        ("masks_and_softmax", "inverted_class_mask", "swapped_arguments"),
    ],
)
def test_two_mutations_are_reverted_exactly(style, first, second, grade):
    assert grade(build_mutated_attempt(style, first, second)).patched_source == read_attempt(
        f"correct/{style}"
    )


@pytest.mark.parametrize(
    "replacements",
    [
        [" + 1e-9", ""],
        ["self.classes[np.argmax(", "np.argmax(", "axis=1))])", "axis=1)))"],
        pytest.param(["np.log(self.prior) + ", ""], marks=pytest.mark.slow),
        pytest.param(["var(axis=0)", "var(axis=0) ** 0.5"], marks=pytest.mark.slow),
        pytest.param(
            ["np.unique(y_train)", "np.arange(len(set(y_train)))"], marks=pytest.mark.slow
        ),
    ],
    ids=["no epsilon", "index for label", "no prior", "extra root", "labels from 0"],
)
def test_common_fault_is_reverted_exactly(replacements, grade):
    report = grade(build_attempt("numpy", *replacements))
    assert report.patched_source == build_attempt("numpy")
    assert len(report.findings) == 1


@pytest.mark.slow
def test_missing_root_is_added_without_dropping_two_pi(grade):
    log_density = "-np.log(np.sqrt(v) * (2 * np.pi)) - (x - m) ** 2 / (2 * v)"
    assert (
        "np.sqrt(2 * np.pi)"
        in grade(build_attempt("numpy", NUMPY_LOG_DENSITY, log_density)).patched_source
    )


@pytest.mark.slow
def test_unrepaired_step_does_not_hide_later_fault(load_programs, small_search_budget):
    percentile = "x_train[y_train == c].mean(axis=0)", "np.percentile(x_train[y_train == c], 40, 0)"
    result = repair_program(load_programs(build_attempt("numpy", *percentile, "argmax", "argmin")))
    assert result.safe_revision.source == build_attempt("numpy", *percentile)
    assert result.replacement.steps == (Step.STATISTICS,)


@pytest.mark.slow
def test_patch_that_only_avoids_exception_is_not_offered(grade, small_search_budget):
    # Dropping `variances +` would remove the exception by leaving the variances out.
    source = build_attempt("plain", " + 1e-9", "", "append(variances)", "append(variances + 1e-9)")
    assert grade(convert_to_free_form(source)).patched_source is None


@pytest.mark.slow
def test_uninitialized_prior_changes_only_step_2(grade):
    source = read_attempt("defaults/prior_not_initialized")
    report = grade(source, in_drill=True)
    expected = source.replace("y_train.count", "list(y_train).count").replace(
        "        for c in self.classes:\n",
        "        self.prior = []\n        for c in self.classes:\n",
    )
    assert report.patched_source == expected
    assert report.failed_steps == [Step.PRIORS]


@pytest.mark.slow
def test_undefined_name_is_replaced_by_best_candidate(grade):
    report = grade(read_attempt("patches/undefined_name"))
    assert "members = np.sum(y_train == tags[j])" in report.patched_source
    assert "shares[j] = members / len(x_train)" in report.patched_source


@pytest.mark.slow
def test_removed_alias_is_repaired_before_other_faults(grade, verdict):
    report = grade(read_attempt("patches/removed_alias"))
    assert report.mistake_keys == ["n-minus-1", "zero-variance", "product-underflows"]
    assert verdict(report.patched_source).passed


@pytest.mark.slow
def test_mistake_introduced_by_patch_is_not_reported(grade):
    # Turning the sum into a product introduces an underflow, which the learner's code lacks.
    known = next(
        item for item in load_known_mistakes().values() if item.mistake_key == "densities-summed"
    )
    assert grade(known.source).mistake_keys == ["densities-summed"]


def test_newer_name_is_replaced_by_portable_one(grade):
    report = grade(convert_to_free_form(build_attempt("numpy", "(x - m) ** 2", "np.pow(x - m, 2)")))
    assert "np.power(x - m, 2)" in report.patched_source


@pytest.mark.slow
def test_missing_opening_parenthesis_is_restored_not_balanced_by_deletion(grade):
    report = grade(build_attempt("numpy", "/ (2 * v)", "/ 2 * v)"))
    assert report.patched_source == build_attempt("numpy")
    assert report.mistake_keys == []


def test_candidate_with_huge_array_is_stopped_without_recording_it(load_programs):
    source = build_attempt("numpy")
    search = PatchSearch(load_programs(source), Revision.from_source(source))
    evaluation = search.evaluate_candidate(
        source.replace(" + 1e-9", " + np.zeros(10**7)[0]"), search.nominal
    )
    assert evaluation.exception.type_name == INFINITE_LOOP
    assert len(evaluation.trace.numbers) < 10**5


@pytest.mark.slow
def test_missing_items_call_is_patched_although_next_line_raises(grade):
    source = (
        "def solution(x_train, y_train, x_test):\n"
        "    counts = {label: 1 for label in y_train}\n"
        "    for label, count in counts:\n"
        "        raise ValueError(label, count)\n"
    )
    assert "in counts.items():" in grade(source).patched_source


@pytest.mark.slow
def test_same_deletion_on_two_lines_is_one_finding(grade):
    assert len(grade(read_attempt("patches/standardized_separately")).findings) == 1


@pytest.mark.slow
def test_epsilon_is_not_added_to_mean_with_same_text(grade):
    report = grade(read_attempt("repairable/class_count_from_largest_label"))
    assert report.patched_source.count("1e-9") == 1


@pytest.mark.slow
def test_label_mistake_is_located_at_assumption(grade):
    report = grade(read_attempt("repairable/labels_counted_with_bincount"))
    assert collect_reported_lines(report) == {8}


@pytest.mark.slow
def test_assigned_sort_result_becomes_sorted_call(grade):
    assert "= sorted(" in grade(read_attempt("repairable/sort_result_assigned")).patched_source


def test_comment_with_outdated_assumption_is_quoted(grade):
    source = read_attempt("repairable/priors_parameter_unused")
    source = source.replace("len(numbers) - 1)", "len(numbers) - 1)  # unbiased estimate")
    assert '"unbiased estimate"' in grade(source).findings[0].patch_note
