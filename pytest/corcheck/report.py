"""A run's results for programs: JSON and JUnit."""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from xml.etree import ElementTree

from corcheck import coverage, diagnosis, rules, tally, terminal
from corcheck.findings import Finding
from corcheck.results import Outcome, Result, Review, by_cell, exit_status
from corcheck.subject import Subject
from corcheck.text import clipped, one_line

_LONGEST_NAME = 1000


def as_json(
    results: Sequence[Result], subject: Subject | None, review: Review
) -> dict[str, object]:
    document = {
        "runtime_version": results[0].runtime_version if results else None,
        "fault": subject.fault if subject else None,
        "subject": subject and {"library": str(subject.library), "clsid": subject.clsid},
        "counts": _counts(results),
        "cells": [_cell(group) for group in by_cell(results)],
        "scenarios": [_scenario(result, subject) for result in results],
        "findings": [finding_in(result, f) for result in results for f in result.findings],
    }
    if subject is None:
        rows = coverage.of(results)
        checked = sum(row.status == coverage.CHECKED for row in rows)
        callbacks = [dataclasses.asdict(row) for row in rows]
        return {
            **document,
            "coverage": {"checked": checked, "total": len(rows), "callbacks": callbacks},
        }

    counters = tally.combined(result.counters for result in results)
    times = tally.times_checked(counters)
    return {
        **document,
        "rules": [
            {"id": rule.id, "checked": times[rule.id], "needs": rule.needs}
            for rule in rules.RULES.values()
        ],
        "cost": [dataclasses.asdict(cost) for cost in tally.costs(counters)],
        "findings_dropped": tally.findings_dropped(counters),
        "stale_suppressions": [dataclasses.asdict(stale) for stale in review.stale],
        "fixed": list(review.fixed),
    }


def _cell(results: Sequence[Result]) -> dict[str, object]:
    keys = ("cell", "runtime", "runtime_version", "arch", "mode")
    facts = {key: getattr(results[0], key) for key in keys}
    return facts | {"status": exit_status(results), "counts": _counts(results)}


def _counts(results: Sequence[Result]) -> dict[str, int]:
    outcomes = Counter(result.outcome for result in results)
    return {outcome.value: outcomes[outcome] for outcome in Outcome}


def _scenario(result: Result, subject: Subject | None) -> dict[str, object]:
    keys = ["id", "runtime", "runtime_version", "arch", "mode", "cell", "seconds"]
    keys += ["app_exit", "runs", "failed_runs"]
    keys += ["path", "kept"] if result.pid is None else ["pid", "command"]
    if subject:
        keys += ["loaded", "mask", "blame", *(["methods"] if result.methods else [])]
    else:
        keys += ["distinct_logs", "canonical_sha256", "invariants"]
    facts = {key: getattr(result, key) for key in keys}
    return facts | {"outcome": result.outcome.value, "reason": result.explanation() or None}


def place_of(result: Result) -> dict[str, object]:
    return {
        "scenario": result.id,
        "runtime": result.runtime,
        "arch": result.arch,
        "mode": result.mode,
    }


def finding_in(result: Result, finding: Finding) -> dict[str, object]:
    return {
        **finding_as_json(finding),
        **place_of(result),
        "cell": result.cell,
        "injected": result.injection is not None,
        "replay_key": result.injection and result.injection.key,
        "pid": result.pid,
        "runs": result.runs,
        "runs_seen": finding.runs,
        "blame": result.blame if finding.family in ("app", "load") else None,
    }


def finding_as_json(finding: Finding) -> dict[str, object]:
    stack = [dataclasses.asdict(frame) for frame in finding.stack]
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "count": finding.count,
        "injected": False,
        "suppressed": bool(finding.excuse),
        "suppressed_because": finding.excuse or None,
        "thread": finding.thread,
        "during": finding.during,
        "method": finding.method,
        "site": stack[0] if stack else None,
        "stack": stack,
        "history": finding.history,
        "contained": finding.contained,
        "followed": finding.followed,
    }


def as_junit(results: Sequence[Result], reproduce: diagnosis.Reproduce, no_pass: str) -> str:
    """NO_PASS is the verdict, unless the run passed."""
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(suites, "testsuite", name="corcheck")
    for result in results:
        area, _, name = result.id.partition("/")
        name = name or clipped(result.command or result.label, _LONGEST_NAME)
        if result.injection:
            area, name = "injected", result.injection.key
        if result.among_cells:
            name += f"[{result.cell}]"
        case = ElementTree.SubElement(
            suite, "testcase", classname=area, name=one_line(name), time=str(result.seconds)
        )
        details = terminal.details(result, reproduce)
        if tag := _junit_tag(result):
            message = one_line(clipped(result.explanation().partition("\n")[0], _LONGEST_NAME))
            ElementTree.SubElement(case, tag, message=message).text = details
        elif result.findings:
            ElementTree.SubElement(case, "system-out").text = details
    tags = Counter(_junit_tag(result) for result in results)
    if no_pass and not (tags["failure"] or tags["error"]):  # or else CI would show it as green
        case = ElementTree.SubElement(suite, "testcase", classname="corcheck", name="verdict")
        ElementTree.SubElement(case, "error", message=one_line(clipped(no_pass, _LONGEST_NAME)))
        tags["error"] += 1
    suite.set("tests", str(len(suite)))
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
