"""Load and diagnose the original program and each patched one at most once."""

import math

from nbkit.cases.model import Case
from nbkit.grading.checks.constraints import find_load_exception
from nbkit.grading.checks.program import ProgramLoadError, ProgramUnderTest
from nbkit.grading.diagnosis.diagnose import diagnose_program
from nbkit.grading.diagnosis.results import Diagnosis
from nbkit.grading.execution.options import Environment
from nbkit.grading.execution.results import ExceptionInfo
from nbkit.grading.inputs.probes import build_localization_cases
from nbkit.grading.report import GradingRequest


class ProgramCache:
    """The programs of one repair, by source. `original` is None if it could not be loaded."""

    def __init__(
        self, request: GradingRequest, environment: Environment, original: ProgramUnderTest | None
    ) -> None:
        self.request, self.environment = request, environment
        self._programs = {request.source: original} if original else {}
        self._diagnoses: dict[str, Diagnosis] = {}

    def get_program(self, source: str) -> ProgramUnderTest:
        """Return the loaded program for `source`.

        Raises:
            ProgramLoadError: `source` cannot be run.
        """
        if source in self.request.skipped_sources:
            raise ProgramLoadError(None)
        if source not in self._programs:
            request = self.request._replace(source=source, is_patched=source != self.request.source)
            self._programs[source] = ProgramUnderTest(request, self.environment)
        return self._programs[source]

    def find_program(self, source: str) -> ProgramUnderTest | None:
        """Return the loaded program for `source`, or None if it cannot be run."""
        try:
            return self.get_program(source)
        except ProgramLoadError:
            return None

    def find_load_exception(self, source: str) -> ExceptionInfo | None:
        """Return the exception that `source` raises before `solution` is called, or None."""
        try:
            return find_load_exception(self.get_program(source).runner)
        except ProgramLoadError as error:
            return error.exception

    def count_failures(self, source: str) -> float:
        """Return how many cases of the suite `source` fails, or infinity if it cannot be run."""
        program = self.find_program(source)
        return sum(result.has_failed for result in program.suite_results) if program else math.inf

    def get_diagnosis(self, source: str) -> Diagnosis:
        """Return the mistakes that `source` shows on nominal inputs."""
        if source not in self._diagnoses:
            self._diagnoses[source] = diagnose_program(self.get_program(source))
        return self._diagnoses[source]

    def get_localization_cases(self, source: str) -> tuple[Case, Case]:
        """Return the localization case and its validation case, in labels that `source` accepts."""
        return build_localization_cases(
            self.get_diagnosis(source).probe_spec.with_default_features()
        )
