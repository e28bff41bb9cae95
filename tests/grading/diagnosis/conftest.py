"""Fixtures for the tests of the diagnosis."""

import pytest

from nbkit.grading.checks.program import ProgramUnderTest
from nbkit.grading.mistakes import MISTAKES
from nbkit.grading.report import GradingRequest


@pytest.fixture
def diagnose(environment):
    """Return a function that maps a source to {mistake key: DiagnosedMistake}."""
    pytest.importorskip("numpy")
    from nbkit.grading.diagnosis.diagnose import detect_edge_case_mistakes, diagnose_program

    def diagnose_source(source):
        program = ProgramUnderTest(GradingRequest(source), environment)
        diagnosis = diagnose_program(program)
        for mistake in MISTAKES.values():
            if mistake.is_input_dependent:
                diagnosis = diagnosis.add_mistakes(
                    detect_edge_case_mistakes(program, diagnosis, mistake)
                )
        return {item.mistake.key: item for item in diagnosis.diagnosed_mistakes}

    return diagnose_source
