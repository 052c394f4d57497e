"""A run's findings as SARIF 2.1.0, in the form that GitHub's code scanning accepts."""

import json
from pathlib import Path

from corcheck.base.errors import Status
from corcheck.model.rule import Rule
from corcheck.product import layout
from corcheck.reports.account import Account
from corcheck.reports.sarif import alerts, messages
from corcheck.reports.sarif.alerts import Alert
from corcheck.reports.sarif.messages import Json
from corcheck.reports.sarif.sources import BASE, Sources

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_MOST_RESULTS = 5000  # GitHub shows no more, and refuses a file with five times as many
_LONGEST_DESCRIPTION = 1000  # GitHub allows 1024 characters

OPENING = f'{{\n  "$schema": "{_SCHEMA}"'.encode()  # how each of our files begins


def render(account: Account, config: Path | None = None, *, has_baseline: bool = False) -> str:
    sources = Sources(config, account.subject.library if account.subject else None)
    found = alerts.of(account, sources)
    shown = found[:_MOST_RESULTS]
    rules = {rule.id: rule for rule in sorted((each.rule for each in shown), key=lambda r: r.id)}
    indexes = {name: index for index, name in enumerate(rules)}
    run = {
        "tool": {
            "driver": {"name": "corcheck", **_version(), "rules": [*map(_rule, rules.values())]}
        },
        "invocations": [_invocation(account, len(found) - len(shown))],
        "originalUriBaseIds": {BASE: {"uri": sources.root.as_uri().removesuffix("/") + "/"}},
        "results": [_result(each, indexes[each.rule.id], has_baseline) for each in shown],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _version() -> Json:
    """A checkout has none."""
    import importlib.metadata  # it is slow to import

    return {"version": importlib.metadata.version("corcheck")} if layout.INSTALLED else {}


def _rule(rule: Rule) -> Json:
    summary = messages.plain(rule.summary[:_LONGEST_DESCRIPTION])
    return {
        "id": rule.id,
        "name": "".join(word.title() for word in rule.id.replace(".", "-").split("-")),
        "shortDescription": summary,
        "fullDescription": summary,
        "help": messages.plain(f"Fix: {rule.fixes}\n\nWhy: {rule.source}"),
        "defaultConfiguration": {"level": rule.severity},
        "properties": {"tags": [rule.family], "problem.severity": rule.severity},
    }


def _invocation(account: Account, left_out: int) -> Json:
    """GitHub discards the results of a run that was not successful, and keeps its older alerts.

    So a run is successful if it came to a verdict, though that be a failure.
    """
    verdict = ". ".join(account.verdict())
    is_judged = account.status in (Status.PASSED, Status.FAILED)
    notes = [] if is_judged else [("error", verdict)]
    notes += [("error", text) for text in alerts.unjudged(account)]
    if lost := left_out + account.tally.findings_dropped:
        notes.append(("warning", f"There was no room for {lost} further findings."))
    return {
        "executionSuccessful": is_judged,
        "exitCode": int(account.status),
        "exitCodeDescription": account.verdict()[0],
        "toolExecutionNotifications": [
            {"level": level, "message": messages.plain(text)} for level, text in notes
        ],
    }


def _result(alert: Alert, rule_index: int, has_baseline: bool) -> Json:
    is_accepted = bool(alert.excuse)
    excuse = {"kind": "external", "status": "accepted", "justification": alert.excuse}
    return {
        "ruleId": alert.rule.id,
        "ruleIndex": rule_index,
        # GitHub reads no suppressions, and would fail a pull request for an accepted error.
        "level": "note" if is_accepted or alert.is_minor else alert.severity,
        "message": alert.message,
        "locations": [alert.location],
        **({"relatedLocations": alert.related} if alert.related else {}),
        **({"stacks": alert.stacks} if alert.stacks else {}),
        "occurrenceCount": alert.count,
        # The first is the only one that GitHub reads.
        "partialFingerprints": dict.fromkeys(
            ("primaryLocationLineHash", "corcheckCause/v1"), alert.fingerprint
        ),
        "suppressions": [excuse] * is_accepted,
        **({"baselineState": "unchanged" if is_accepted else "new"} if has_baseline else {}),
        "properties": {"severity": alert.severity, **alert.facts},
    }
