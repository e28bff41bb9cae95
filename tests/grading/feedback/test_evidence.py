"""The evidence of a finding is true. `grade_verified` checks it by runs of its own."""

import math
import pickle
import random
import re
import statistics

import pytest

from nbkit.grading.report import Evidence, ExpressionMismatch, LineMessage
from tests.support.attempt_builder import NUMPY_LOG_DENSITY, build_attempt, convert_to_free_form
from tests.support.corpus import load_attempts, load_mutations, read_attempt

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("small_search_budget")]

TOKEN_PATTERN = re.compile(r"\*\*|[-+*/]=?|==|[<>]|[A-Za-z_]\w*|\d+\.?\d*|[():]")
INTERCHANGEABLE_TOKENS = [
    ["+", "-", "*", "/", "**"],
    ["+=", "-=", "*="],
    ["==", "<", ">"],
    ["0", "1", "2", "0.5"],
]


def mutate_random_line(source, rng):
    """Return `source` with one statement deleted, dedented or changed in one token."""
    lines = source.split("\n")
    index = rng.choice([i for i, line in enumerate(lines) if re.match(r" +[a-z].*[=(]", line)])
    line = lines[index]
    token = rng.choice(list(TOKEN_PATTERN.finditer(line)))
    groups = [group for group in INTERCHANGEABLE_TOKENS if token[0] in group]
    replacement = rng.choice(groups[0] if groups else TOKEN_PATTERN.findall(line))
    changed_line = line[: token.start()] + replacement + line[token.end() :]
    lines[index] = rng.choice([changed_line, changed_line, changed_line, line[4:], ""])
    return "\n".join(lines)


def get_first_class_values(case):
    """Return the training values of the smallest label in a `case` with one feature."""
    return [x for (x,), label in zip(case.x_train, case.y_train) if label == min(case.y_train)]


@pytest.mark.parametrize("seed", range(60))
def test_evidence_of_random_mutations(seed, grade_verified):
    rng = random.Random(seed)
    sources = [read_attempt(f"correct/{name}") for name in load_mutations()]
    # A mutated `while` loop may not terminate, and this process has no timeout.
    source = rng.choice([source for source in sources if "while" not in source])
    for _ in range(rng.randint(1, 3)):
        source = mutate_random_line(source, rng)
    report = grade_verified(source)
    assert report.passed or report.findings or not report.pass_counts


@pytest.mark.parametrize("name", sorted(load_attempts("realistic").keys() - {"random_predictions"}))
def test_evidence_of_realistic_attempts(name, grade_verified):
    assert grade_verified(read_attempt(f"realistic/{name}")).findings


@pytest.mark.parametrize(
    "false_evidence",
    [
        Evidence(mismatch=ExpressionMismatch("rows.std(axis=0)", [7.0], [2.25])),
        Evidence(mismatch=ExpressionMismatch("x_train[y_train == c].std(axis=0)", [7.0], [2.25])),
        Evidence(mismatch=ExpressionMismatch("self.variance", [[0.5]], [[0.25]], 0, True)),
        Evidence(exception=LineMessage(10, "ZeroDivisionError: division by zero")),
        Evidence(warning=LineMessage(10, "divide by zero")),
        Evidence(predictions=([7], [0])),
        Evidence(printed_lines=("7",)),
        Evidence(correct_quantities=("log scores",)),
        Evidence(missing_quantity=("priors", [0.5, 0.5])),
    ],
)
def test_verifier_rejects_false_evidence(false_evidence, grade_verified):
    from tests.support.report_verifier import verify_report

    source = build_attempt("numpy", ".var(", ".std(")
    report = grade_verified(source)
    finding = report.findings[0]._replace(evidence=false_evidence)
    with pytest.raises(AssertionError):
        verify_report(source, report._replace(findings=(finding,)))


def test_mismatch_expects_the_correct_mean(grade_verified):
    source = build_attempt("plain", "m = sum(values) /", "m = 2 * sum(values) /")
    (finding,) = grade_verified(convert_to_free_form(source)).findings
    mean = statistics.fmean(get_first_class_values(finding.case))
    assert finding.evidence.mismatch.actual == 2 * mean
    assert finding.evidence.mismatch.expected == mean


def test_mismatch_omits_target_of_failed_unpacking(grade_verified):
    counts = "self.prior = np.unique(y_train, return_counts=True)[1]"
    source = build_attempt("numpy", counts, "_, n = np.unique(y_train)\n        self.prior = n")
    mismatch = grade_verified(source).findings[0].evidence.mismatch
    assert mismatch is None or mismatch.expression == "np.unique(y_train)"


def test_mismatch_does_not_expect_a_negative_square(grade_verified):
    density = "np.exp((x - m) ** 2 / (2 * v)) / np.sqrt(2 * np.pi * v)"
    source = build_attempt("numpy", NUMPY_LOG_DENSITY, f"np.log({density})")
    assert grade_verified(source).findings[0].evidence.mismatch.expression != "(x - m) ** 2"


def test_mismatch_expects_log_density_although_actual_is_positive(grade_verified):
    source = build_attempt("numpy", NUMPY_LOG_DENSITY, "np.cosh(x - m)")
    (finding,) = grade_verified(source).findings
    values = get_first_class_values(finding.case)
    distribution = statistics.NormalDist(statistics.fmean(values), statistics.pstdev(values))
    log_density = math.log(distribution.pdf(finding.case.x_test[0][0]))
    assert finding.evidence.mismatch.expected == pytest.approx([log_density])


def test_unrepaired_fault_lists_correct_quantities(grade_verified):
    source = convert_to_free_form(build_attempt("numpy", NUMPY_LOG_DENSITY, "np.cosh(x - m)"))
    (finding,) = grade_verified(source).findings
    assert finding.evidence.correct_quantities == ("means", "variances", "priors")


def test_leaked_state_has_setup_case(grade_verified):
    source = read_attempt("repairable/mutable_default_argument")
    assert grade_verified(source).findings[0].evidence.setup_case is not None


def test_product_underflow_has_no_underflowing_density(grade_verified):
    source = read_attempt("repairable/product_of_densities")
    finding = grade_verified(source).findings[0]
    assert finding.mistake_key == "product-underflows"
    assert len(finding.case.x_test[0]) >= 2
    for rows in finding.case.group_by_class():
        for value, column in zip(finding.case.x_test[0], zip(*rows)):
            distribution = statistics.NormalDist(
                statistics.fmean(column), statistics.pstdev(column)
            )
            assert distribution.pdf(value) > 0


def test_prediction_of_custom_type_can_be_pickled(grade):
    source = "class Label(int): ...\ndef solution(x, y, rows):\n    return [Label(9) for _ in rows]"
    evidence = pickle.loads(pickle.dumps(grade(source))).findings[0].evidence
    assert repr(evidence.predictions[0][0]) == "9"
