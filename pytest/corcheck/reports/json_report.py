"""A run's results as JSON. Its keys are a promise to users: docs/commands.md lists them."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Sequence

from corcheck.judge import status
from corcheck.judge.causes.grouping import by_cause
from corcheck.judge.gate.baseline import KNOWN, place_of
from corcheck.judge.gate.demands import methods_rewritten
from corcheck.judge.gate.key import signal_in
from corcheck.judge.gate.review import Review
from corcheck.model.cell import WINDOWS
from corcheck.model.finding import Finding
from corcheck.model.result import STAGES, Outcome, Result, by_cell, systems_of
from corcheck.product import catalogue
from corcheck.reports import coverage, injection, library_costs, reach, unexercised
from corcheck.reports.account import Account

Json = dict[str, object]

_NO_CAUSE: Json = {"cause": None, "role": None}
# Users' scripts compare with this text.
_STATUSES_ON_LINUX = dict.fromkeys(
    (coverage.NEVER_ISSUED, coverage.WINDOWS_ONLY), "never issued on Linux"
)


def document(account: Account, *, as_baseline: bool = False) -> Json:
    """AS_BASELINE, it replaces the baseline, and keeps all of that which is not settled."""
    results, subject = account.results, account.subject
    causes = _causes(account.everything)
    findings = [
        finding_in(result, each)
        | causes(result, each)
        | ({"replay": account.reproduce(result)} if result.injection else {})
        for result in account.everything
        for each in result.findings
    ]
    carried = account.review if as_baseline else Review()
    known = {"carried": True, "suppressed": True, "suppressed_because": KNOWN, **_NO_CAUSE}
    findings += [{**record, **known} for record in carried.carried_findings]
    return {
        "status": account.status,
        "interrupted": account.interrupted,
        "runtime_version": results[0].cell.version if results else None,
        "fault": subject.fault if subject else None,
        "subject": subject and {"library": str(subject.library), "clsid": subject.clsid},
        "counts": _counts(results),
        "cells": [
            _cell(group[0])
            | {"status": status.of(group), "counts": _counts(group)}
            | ({"rewritten_methods": methods_rewritten(group)} if subject else {})
            for group in by_cell(results)
        ],
        "scenarios": [_scenario(result, with_subject=subject is not None) for result in results],
        "findings": findings,
        **({"carried_scenarios": carried.carried_scenarios} if as_baseline else {}),
        **(_of_subject(account) if subject else _of_reference(results)),
        **_of_injection(account),
        **account.facts,
    }


def _causes(results: Sequence[Result]) -> Callable[[Result, Finding], Json]:
    """The corpus repeats the findings of its shapes, and those repeats get no cause."""
    known: dict[tuple[int, int], Json] = {}
    for number, cause in enumerate(by_cause(results), 1):
        for part in cause.parts:
            role = "consequence" if part.is_consequence else "same"
            keys: Json = {"cause": number, "role": "lead" if part is cause.lead else role}
            known |= {(id(result), id(finding)): keys for result, finding in part.sightings}
    return lambda result, finding: known.get((id(result), id(finding)), _NO_CAUSE)


def _of_reference(results: Sequence[Result]) -> Json:
    rows = coverage.of(results)
    checked = sum(row.status == coverage.CHECKED for row in rows)
    names = {} if WINDOWS in systems_of(results) else _STATUSES_ON_LINUX
    callbacks = [dataclasses.asdict(r) | {"status": names.get(r.status, r.status)} for r in rows]
    return {"coverage": {"checked": checked, "total": len(rows), "callbacks": callbacks}}


def _of_subject(account: Account) -> Json:
    return {
        "rules": [
            {
                "id": rule.id,
                "checked": account.tally.checks.get(rule.id, 0),
                "needs": rule.needs_under(account.systems),
                "applies": rule.applies_under(account.systems),
            }
            for rule in catalogue.rules().values()
        ],
        **library_costs.as_json(account.tally),
        "unwatched": [
            dataclasses.asdict(each) | {"count": count}
            for each, count in sorted(account.tally.unwatched.items())
        ],
        "not_exercised": unexercised.as_json(account),
        "why_unrewritten": reach.why_unrewritten(account.results),
        "findings_dropped": account.tally.findings_dropped,
        "stale_suppressions": [dataclasses.asdict(stale) for stale in account.review.stale],
        "fixed": list(account.review.fixed),
    }


def _of_injection(account: Account) -> Json:
    if account.swept is None:
        return {}
    runs = [
        dataclasses.asdict(result.injection)
        | place_of(result)
        | _verdict(result)
        | {"kept": _kept(result), "cell": result.cell.label, "replay": account.reproduce(result)}
        for result in account.injected
        if result.injection
    ]
    own = [dataclasses.asdict(row) for row in injection.own_calls(account.swept)]
    lists: Json = {"own_calls": own, "kinds_left_out": dict(account.swept.left_out), "runs": runs}
    figures: Json = dict(injection.figures(account.swept))
    return {"injection": figures | injection.coverage(account.swept) | lists}


def _cell(result: Result) -> Json:
    cell = result.cell
    return {
        "cell": cell.label,
        "runtime": cell.runtime,
        "runtime_version": cell.version,
        "os": cell.os,
        "arch": cell.arch,
        "mode": cell.mode,
    }


def _counts(results: Sequence[Result]) -> dict[str, int]:
    outcomes = Counter(result.outcome for result in results)
    return {outcome.value: outcomes[outcome] for outcome in Outcome}


def _verdict(result: Result) -> Json:
    return {
        "outcome": result.outcome.value,
        "reason": result.explanation() or None,
        "app_exit": result.runs.app_exit,
        "runs": result.runs.count,
        "failed_runs": result.runs.failed,
    }


def _kept(result: Result) -> str | None:
    return str(result.kept) if result.kept else None


def _scenario(result: Result, *, with_subject: bool) -> Json:
    facts = {"id": result.id, **_cell(result), "seconds": result.runs.seconds, **_verdict(result)}
    if result.process:
        facts |= dataclasses.asdict(result.process)
    elif result.file:
        facts |= {"path": str(result.file.path), "kept": _kept(result)}
    if not with_subject:
        logs, passed = result.reference.logs, result.outcome is Outcome.PASSED
        return facts | {
            "distinct_logs": len(logs),
            "canonical_sha256": logs[0] if passed and len(logs) == 1 else None,
            "invariants": result.reference.invariants,
        }
    details = result.subject
    methods = [
        {"type": method.type, "method": method.name, "token": method.token}
        | {stage: stage in reached for stage in STAGES}
        | {"rejected": details.rejected.get(method)}
        for method, reached in details.methods.items()
    ]
    facts |= {"loaded": details.loaded, "mask": details.mask, "blame": details.blame}
    if result.file and not result.file.rerun:
        facts |= {"attach": details.attach, "exercised": details.exercised}
        facts |= {"showed": unexercised.showed(result) or None}
    return facts | ({"methods": methods} if methods else {})


def finding_in(result: Result, finding: Finding) -> Json:
    return {
        **finding_alone(finding),
        **place_of(result),
        "cell": result.cell.label,
        "injected": result.injection is not None,
        "replay_key": result.injection and result.injection.key,
        "pid": result.process and result.process.pid,
        "runs": result.runs.count,
        "runs_seen": finding.runs,
        "blame": result.subject.blame if finding.rule.family in ("app", "load") else None,
    }


def finding_alone(finding: Finding) -> Json:
    stack = [dataclasses.asdict(frame) for frame in finding.stack]
    return {
        "rule": finding.rule.id,
        "severity": finding.severity,
        "minor": finding.is_minor,
        "message": finding.message,
        "signal": signal_in(finding.message),
        "count": finding.count,
        "injected": False,
        "suppressed": bool(finding.excuse),
        "suppressed_because": finding.excuse or None,
        "thread": finding.thread,
        "during": finding.during,
        "method": finding.method,
        "program": finding.program,
        "site": stack[0] if finding.place else None,
        "anchor": finding.anchor and dataclasses.asdict(finding.anchor),
        "stack": stack,
        "related": [dataclasses.asdict(each) for each in finding.related],
        "history": finding.history,
        "contained": finding.contained,
        "followed": finding.followed,
        **({"library": finding.library} if finding.library else {}),
    }
