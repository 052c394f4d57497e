"""`corcheck rules`, `faults` and `targets`."""

import argparse
import dataclasses
import textwrap
from collections.abc import Sequence
from pathlib import Path

from corcheck.base import outfile
from corcheck.base.errors import SetupError, Status, unknown
from corcheck.base.text import one_line, short_path, tell
from corcheck.model.rule import Rule
from corcheck.product import catalogue
from corcheck.runtimes import dotnet
from corcheck.subjects import targets


def list_rules(arguments: argparse.Namespace) -> Status:
    if arguments.rule is None:
        rows = [dataclasses.asdict(rule) for rule in catalogue.rules().values()]
        if arguments.json:
            outfile.write_json(Path(arguments.json), {"rules": rows})
        _print_columns([_listed(rule) for rule in catalogue.rules().values()])
        return Status.PASSED
    if arguments.rule not in catalogue.rules():
        raise SetupError(unknown("rule", arguments.rule, catalogue.rules()))
    rule = catalogue.rules()[arguments.rule]
    if arguments.json:
        outfile.write_json(Path(arguments.json), {"rules": [dataclasses.asdict(rule)]})
    faults = ", ".join(fault.name for fault in catalogue.faults().values() if fault.rule == rule)
    parts = {"why": rule.source, "fix": rule.fixes, "needs": rule.needs, "faults": faults}
    where = f", only on {rule.limits}" * bool(rule.limits)
    print(f"{rule.id} ({rule.severity}{where})\n{textwrap.fill(rule.summary, 100)}\n")
    for name, text in parts.items():
        if text:
            print(textwrap.fill(f"{name + ':':8}{text}", 100, subsequent_indent=" " * 8))
    return Status.PASSED


def list_faults(arguments: argparse.Namespace) -> Status:
    rows = [
        {
            "name": fault.name,
            "rule": fault.rule.id,
            "scenario": fault.scenario,
            "summary": fault.summary,
            "symptom": fault.symptom,
            "report": fault.report,
            "jit": fault.jit,
            "inject": fault.inject,
            "near_miss": fault.near_miss,
            "only_on": fault.limits,
        }
        for fault in catalogue.faults().values()
        if arguments.name in (None, fault.name)
    ]
    if not rows:
        raise SetupError(unknown("fault", arguments.name, catalogue.faults()))
    if arguments.json:
        outfile.write_json(Path(arguments.json), {"faults": rows})
    for row in rows:
        needs = " with --inject" if row["inject"] else ""
        needs += f" only on {row['only_on']}" if row["only_on"] else ""
        print(f"{row['name']}  {row['rule']}  {row['scenario']}{needs}")
        for name, key in (("does", "summary"), ("symptom", "symptom"), ("report", "report")):
            if row[key]:
                start = f"  {name + ':':9}"
                print(
                    textwrap.fill(
                        row[key],
                        100,
                        initial_indent=start,
                        subsequent_indent=" " * 11,
                        break_on_hyphens=False,
                        break_long_words=False,
                    )
                )
    return Status.PASSED


def list_targets(arguments: argparse.Namespace) -> Status:
    if arguments.paths:
        found, status = _targets_in(arguments.paths, arguments.json)
    else:
        found, status = targets.compute(), Status.PASSED
    if arguments.json:
        outfile.write_json(Path(arguments.json), {"targets": found})
    for target in found:
        print(one_line("{assembly}  {type}::{method}  {signature}".format_map(target)))
    return status


def _targets_in(paths: list[str], json_file: str | None) -> tuple[list[dict[str, object]], Status]:
    from corcheck.explore import inputs, listing

    runtime = dotnet.find()
    files, mistakes = inputs.find(paths, runtime)
    outfile.claim(Path(json_file) if json_file else None, inputs=files)
    assemblies = listing.read(files, runtime)
    unusable = [*mistakes, *(each for each in assemblies if each.obstacle)]
    tell(f"{short_path(each.path)}: {each.obstacle}" for each in unusable)
    found = [listing.target(each, method) for each in assemblies for method in each.offered]
    if not (found or unusable):
        tell(["no method of these assemblies has a body"])
    return found, Status.ERROR if mistakes else Status.PASSED if found else Status.NOTHING_TESTED


def _listed(rule: Rule) -> tuple[str, ...]:
    return rule.id, rule.severity, rule.summary + f" Only on {rule.limits}." * bool(rule.limits)


def _print_columns(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
