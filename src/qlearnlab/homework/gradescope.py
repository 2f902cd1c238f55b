"""Gradescope's results.json: gradescope-autograders.readthedocs.io/en/latest/specs/."""

from collections.abc import Collection
from typing import Any

from qlearnlab.homework.report import PARTS, Report


def results(report: Report, points: float, required: Collection[str]) -> dict[str, Any]:
    """One test for each part, all worth the same. A fault in the file as a whole fails them all."""
    seen = {*required, *report.checked, *(finding.part for finding in report.findings)}
    parts = [part for part in PARTS if part in seen]
    tests: list[dict[str, Any]] = []
    for part in parts:
        faults = report.faults_in("file") + report.faults_in(part)
        notes = [f"Note: {note}" for note in report.notes if note.part == part]
        passes = part in report.checked and not faults
        verdict = "No mistakes found." if passes else "It could not be checked."
        tests.append(
            {
                "name": f"{part.capitalize()}: {report.checked.get(part, 'not checked')}",
                "score": points / len(parts) * passes,
                "max_score": points / len(parts),
                "output": "\n\n".join([*(map(str, faults) if faults else [verdict]), *notes]),
            }
        )
    return {
        "score": points * sum(test["score"] > 0 for test in tests) / len(tests),
        "output": "\n\n".join(f"Note: {note}" for note in report.notes if note.part == "file"),
        "tests": tests,
    }
