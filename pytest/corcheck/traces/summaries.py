"""Turns the records of `corcheck-trace summary` into a Summary. docs/trace-format.md lists them."""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from corcheck.base.errors import SetupError
from corcheck.model.finding import Clues, Finding, Frame, Related
from corcheck.model.summary import Call, Rewrite, Summary
from corcheck.model.tally import Activity, Opening, Site, Tally, Unwatched, Usage, summed
from corcheck.product import catalogue
from corcheck.system.wine import paths
from corcheck.traces import stacks, tool
from corcheck.traces.libraries import Libraries

Record = Mapping[str, Any]


def read(trace: Path) -> Summary:
    said = json.loads(tool.render("summary", trace), object_hook=_with_our_paths)
    clues = {each["number"]: each for each in said["clues"]}
    libraries = Libraries(said)
    plain = ("ready", "finished", "complete", "fault_fired", "runtime", "mask", "events")
    return Summary(
        **{key: said[key] for key in (*plain, "invariants", "violation_count")},
        stop_reason=said.get("stop_reason"),
        errors=tuple(said["errors"]),
        violations=tuple(said["violations"]),
        in_progress=tuple(map(_call, said["in_progress"])),
        tally=_tally(said, libraries),
        findings=tuple(
            libraries.attributed(_finding(each, said["related"], clues.get(each["number"])))
            for each in said["findings"]
        ),
        rewrites=frozenset(Rewrite(**each) for each in said["rewrites"]),
    )


def _with_our_paths(record: dict[str, Any]) -> dict[str, Any]:
    """A process under Wine writes Windows' paths."""
    for key in ("library", "path", "module", "method"):  # an opening's method may be a library
        if isinstance(record.get(key), str):
            record[key] = paths.on_host(record[key])
    return record


def read_if_possible(trace: Path) -> Summary | None:
    try:
        return read(trace) if trace.exists() else None
    except SetupError:
        return None


def with_sources(summary: Summary) -> Summary:
    """With functions, files and lines in the stacks of its findings."""
    return dataclasses.replace(summary, findings=stacks.named(summary.findings))


def _activity(record: Record) -> Activity:
    return Activity(record["kind"], record["name"])


def _call(record: Record) -> Call:
    progress = record.get("number", 0), record.get("since_ns", 0), record.get("os_id", 0)
    return Call(record["thread"], _activity(record), *progress)


def _tally(said: Record, libraries: Libraries) -> Tally:
    return Tally(
        activities={
            _activity(each): Usage(
                each["calls"],
                each["ns"],
                each["longest_ns"],
                said["stack_bytes"].get(each["name"], 0),
            )
            for each in said["activities"]
        },
        checks=said["checks"],
        errors_dropped=said["dropped"]["errors"],
        warnings_dropped=said["dropped"]["warnings"],
        injections=sum(each["calls"] for each in said["injected"]),
        sites=frozenset(
            (Site(each["library"], each["offset"], each["api"]), each["result"])
            for each in said["sites"]
        ),
        openings={
            Opening(each["kind"], each["detail"], each["method"]): each["calls"]
            for each in said["openings"]
        },
        calls_from_dropped_sites=said["dropped"]["counters"],
        calls_from_no_library=said["calls_in_no_library"],
        unwatched=summed(
            {Unwatched(each["family"], each["what"]): each["count"]} for each in said["unwatched"]
        ),
        loader=libraries.loader,
        shares=libraries.shares(),
        undivided=libraries.undivided,
    )


def _finding(record: Record, related: Sequence[Record], clues: Record | None) -> Finding:
    if record["rule"] not in catalogue.rules():
        raise SetupError(f"the trace has a finding of {record['rule']}, from a newer corcheck")
    plain = ("message", "count", "thread", "during", "method", "contained", "since_ns")
    rule = catalogue.rules()[record["rule"]]
    return Finding(
        rule,
        **{key: record[key] for key in plain},
        followed=record["followed"] if rule.from_bad_values else "",
        clues=_clues(clues) if clues else Clues(),
        anchor=next(iter(_stack(clues)), None) if clues else None,
        harmless=record["harmless"],
        of_one_method=record["of_one_method"],
        history=record["history"].strip("\n"),
        stack=_stack(record),
        related=tuple(
            Related(each["title"], _stack(each))
            for each in related
            if each["finding"] == record["number"]
        ),
    )


def _clues(record: Record) -> Clues:
    return Clues(
        detail=record["detail"] if record["has_detail"] else None,
        pressing=bool(record["pressing"]),
        **{key: record[key] for key in ("culprit", "scope", "tail_slot")},
    )


def _stack(record: Record) -> tuple[Frame, ...]:
    return tuple(Frame(**frame) for frame in record["frames"])
