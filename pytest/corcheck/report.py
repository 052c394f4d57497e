"""A run's results for programs: JSON and JUnit."""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from xml.etree import ElementTree

from corcheck import coverage
from corcheck.dotnet import Runtime
from corcheck.options import Options
from corcheck.results import Finding, Outcome, Result, exit_status
from corcheck.rules import RULES
from corcheck.text import printable


def as_json(
    results: Sequence[Result], rows: Sequence[coverage.Row], options: Options, runtime: Runtime
) -> dict[str, object]:
    outcomes = Counter(result.outcome for result in results)
    return {
        "status": exit_status(results),
        "fault": options.fault,
        "runtime_version": runtime.version,
        "counts": {outcome.value: outcomes[outcome] for outcome in Outcome},
        "scenarios": [
            {
                "id": result.id,
                "runtime": runtime.major,
                "arch": runtime.arch,
                "outcome": result.outcome.value,
                "seconds": result.seconds,
                "app_exit": result.app_exit,
                "reason": result.explanation() or None,
                "runs": result.runs,
                "distinct_logs": result.distinct_logs,
                "canonical_sha256": result.canonical_sha256,
                "invariants": result.invariants,
                "path": result.path,
                "kept": result.kept,
            }
            for result in results
        ],
        "findings": [
            dict(
                finding_as_json(finding),
                scenario=result.id,
                runtime=runtime.major,
                arch=runtime.arch,
            )
            for result in results
            for finding in result.findings
        ],
        "coverage": {
            "checked": sum(row.status == coverage.CHECKED for row in rows),
            "total": len(rows),
            "callbacks": [dataclasses.asdict(row) for row in rows],
        },
    }


def finding_as_json(finding: Finding) -> dict[str, object]:
    return {
        "rule": finding.rule,
        "severity": RULES[finding.rule].severity,
        "message": finding.message,
        "count": 1,  # each of these rules ends its scenario
        "injected": False,
        "suppressed": False,
    }


def as_junit(results: Sequence[Result]) -> str:
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(suites, "testsuite", name="corcheck", tests=str(len(results)))
    for result in results:
        area, _, name = result.id.partition("/")
        case = ElementTree.SubElement(
            suite, "testcase", classname=area, name=name, time=str(result.seconds)
        )
        if tag := _junit_tag(result):
            text = printable(result.explanation())
            ElementTree.SubElement(case, tag, message=text.partition("\n")[0]).text = text
    tags = Counter(_junit_tag(result) for result in results)
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(tags[tag]))
    suite.set("time", f"{sum(result.seconds for result in results):.3f}")
    ElementTree.indent(suites)
    body = ElementTree.tostring(suites, encoding="unicode")
    return f'<?xml version="1.0" encoding="utf-8"?>\n{body}\n'


def _junit_tag(result: Result) -> str | None:
    if result.outcome is Outcome.FAILED:
        return "failure"
    if result.needs_attention:  # CI systems show a skip as green
        return "error"
    return None if result.outcome is Outcome.PASSED else "skipped"
