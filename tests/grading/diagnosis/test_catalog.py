"""Test that every mistake is detectable, documented, and exposed by a built-in case."""

import re

import pytest

from nbkit.cases.loader import load_bundled_cases
from nbkit.grading import mistakes
from nbkit.grading.mistakes import MISTAKES, Mistake
from nbkit.paths import PROJECT_ROOT
from tests.support.attempt_builder import load_solution_function
from tests.support.corpus import load_known_mistakes

np = pytest.importorskip("numpy")
mutants = pytest.importorskip("nbkit.grading.diagnosis.mutants")
diagnose_module = pytest.importorskip("nbkit.grading.diagnosis.diagnose")

KNOWN_MISTAKES = load_known_mistakes()


def test_mistake_keys_are_unique():
    constants = [value for value in vars(mistakes).values() if isinstance(value, Mistake)]
    assert list(MISTAKES.values()) == constants


def test_every_mistake_has_mutation_or_detector():
    mutated = {mutation.mistake for site in mutants.MUTATIONS.values() for mutation in site}
    undetected = set(MISTAKES.values()) - mutated - diagnose_module.DETECTORS.keys()
    # These two are diagnosed from the values of the priors.
    assert {mistake.key for mistake in undetected} == {"equal-priors", "prior-not-a-share"}


def test_every_mistake_has_example_attempt():
    example_keys = {attempt.mistake_key for attempt in KNOWN_MISTAKES.values()}
    # This one changes no prediction, so test_diagnose.py tests it separately, in the skeleton.
    assert MISTAKES.keys() - example_keys == {"prior-not-a-share"}


def test_docs_list_every_key_in_order():
    page = (PROJECT_ROOT / "docs" / "mistakes.md").read_text(encoding="utf-8")
    assert re.findall(r"^\| `([\w-]+)` \|", page, re.MULTILINE) == list(MISTAKES)


def test_basic_cases_kill_every_listed_single_mutant():
    table = mutants.build_mutant_table(mutants.OUTPUT_SITES)
    is_listed = ~mutants.has_mistake(table, mutants.UNLISTED)
    table = table[is_listed & (mutants.count_mistakes(table) == 1)]
    assert len(table) > 30
    is_killed = np.zeros(len(table), bool)
    for case in load_bundled_cases(("basic",)):
        with np.errstate(all="ignore"):
            class_indices = mutants.compute_decision_scores(table, case).argmax(axis=-1)
        is_killed |= (np.unique(case.y_train)[class_indices] != case.predict_labels()).any(axis=1)
    assert table[~is_killed].tolist() == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [name for name, item in KNOWN_MISTAKES.items() if item.mistake_key != "class-order"]
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_built_in_cases_fail_known_mistake(name):
    solution = load_solution_function(KNOWN_MISTAKES[name].source)

    def is_failing_case(case):
        try:
            actual = solution(case.x_train, case.y_train, case.x_test)
            return bool(actual != (case.expected or case.predict_labels()))
        except ValueError, ArithmeticError, TypeError, IndexError:
            return True

    assert any(map(is_failing_case, load_bundled_cases(("basic", "edge"))))
