"""Render a report as one JSON object."""

import json
from typing import Any

from nbkit.grading.feedback.messages import format_evidence
from nbkit.grading.report import Finding, Report


def render_json_report(report: Report) -> str:
    """Return `report` as one line of strict JSON, which contains only ASCII characters."""
    fields = {
        "passed": report.passed,
        "tests": {
            count.group: {"passed": count.passed, "total": count.total}
            for count in report.pass_counts
        },
        "steps": report.step_statuses,
        "findings": [_convert_finding(finding) for finding in report.findings],
        "violations": [violation._asdict() for violation in report.violations],
        "notes": report.notes,
        "internal_error": report.internal_error is not None,
    }
    return json.dumps(fields, allow_nan=False)


def _convert_finding(finding: Finding) -> dict[str, Any]:
    """Return the JSON fields of `finding`."""
    setup_case = finding.evidence.setup_case
    return {
        "mistake": finding.mistake_key,
        "title": finding.title,
        "steps": finding.steps,
        "lines": finding.lines,
        "input": finding.case.to_json() if finding.case else None,
        "setup_input": setup_case.to_json() if setup_case else None,
        "explanation": finding.explanation,
        "evidence": list(format_evidence(finding.evidence)),
        "has_patch": finding.has_patch,
    }
