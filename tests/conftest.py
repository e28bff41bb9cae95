"""Fixtures that several test directories share."""

import functools
import gc

import pytest
from hypothesis import HealthCheck, settings

from nbkit.cli.main import main
from nbkit.grading import pipeline
from nbkit.grading.execution.options import Environment
from nbkit.grading.inputs import suite
from nbkit.grading.isolation import supervisor
from nbkit.grading.isolation.worker import GC_THRESHOLD
from nbkit.grading.report import GradingRequest, Report
from tests.support.cli import CliResult

REDUCED_GENERATED_CASE_COUNT = 8

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=100,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=5000)
settings.load_profile("seeded")
# Many tests do the worker's job in this process, so they need its setting too.
gc.set_threshold(GC_THRESHOLD)


@pytest.fixture
def run_cli(tmp_path, monkeypatch, capsys):
    """Return a function that runs the command line in an empty directory."""
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments):
        exit_code = main([str(argument) for argument in arguments])
        return CliResult(exit_code, *capsys.readouterr())

    return run_command


@pytest.fixture
def run_cli_expecting_error(run_cli):
    """Return a function that runs a command, asserts a usage error and returns its message."""

    def run_command(*arguments):
        result = run_cli(*arguments)
        assert result.exit_code == 2, result.stderr
        assert result.stdout == ""
        assert result.stderr.startswith("nbkit: ")
        return result.stderr

    return run_command


@pytest.fixture
def environment(tmp_path_factory):
    """Return an execution environment with an empty scratch directory."""
    return Environment(tmp_path_factory.mktemp("scratch"))


@pytest.fixture
def reduced_suite(monkeypatch, request):
    """Keep only the first generated cases of the suite, unless the test is marked `full_suite`."""
    if not request.node.get_closest_marker("full_suite"):
        build_suite = suite.build_suite
        end = REDUCED_GENERATED_CASE_COUNT - len(suite.generate_cases())
        monkeypatch.setattr(suite, "build_suite", lambda strict: build_suite(strict)[:end])


@pytest.fixture
def grade(environment, reduced_suite):
    """Return a function that grades a source in this process and returns the full report."""
    pytest.importorskip("numpy")

    def grade_source(source, **options):
        *_, report = pipeline.grade_source(GradingRequest(source, **options), environment)
        return report

    return grade_source


@pytest.fixture
def verdict(environment, reduced_suite):
    """Return a function that returns only the verdict on a source, without the repair."""

    def get_verdict(source, **options):
        return next(pipeline.grade_source(GradingRequest(source, **options), environment))

    return get_verdict


@pytest.fixture
def in_process(monkeypatch, environment, reduced_suite):
    """Make commands grade in this process, which is enough for attempts that terminate."""
    pytest.importorskip("numpy")

    @functools.cache
    def grade_request(request):
        return list(pipeline.grade_source(request, environment))[-1]

    def run_request(request, *_):
        return list(pipeline.compare_run(request, environment))[-1]

    monkeypatch.setattr(supervisor, "grade_attempt", lambda request, *_: grade_request(request))
    monkeypatch.setattr(supervisor, "run_attempt", run_request)


@pytest.fixture
def stub_grader(monkeypatch):
    """Return a function that sets the report on the learner's file. Patched sources pass."""

    def set_report(report):
        monkeypatch.setattr(
            supervisor,
            "grade_attempt",
            lambda request, *_: Report() if request.is_patched else report,
        )

    return set_report


@pytest.fixture
def small_search_budget(monkeypatch):
    """Stop the patch search early, for tests in which it finds nothing or does not matter."""
    pytest.importorskip("numpy")
    from nbkit.grading.repair.config import SEARCH_CONFIG

    monkeypatch.setattr(SEARCH_CONFIG, "max_total_work", 300_000)
