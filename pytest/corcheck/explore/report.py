"""What `explore` adds to the reports: how many methods got how far, and why the others did not."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from corcheck.base.text import clipped, counted, fitted, listed, one_line, short_path
from corcheck.explore import names, record
from corcheck.explore.survey import Entry, Explored
from corcheck.model.result import Result
from corcheck.reports import reproduce
from corcheck.session.options import Options

Json = dict[str, Any]

_METHODS_LISTED = 1000  # of each kind, for each assembly
_MOST_OVERLOADS = 8
_CAUSES = {
    "abstract": "abstract",
    "no-body": "no IL body: a P/Invoke, or the runtime's own code",
    record.UNSATISFIED: "no type arguments were found that satisfy the constraints",
    record.MISSING: "a dependency is missing (see --lib)",
    record.FAILS: "it fails to compile with no profiler too",
    record.CRASHES: "it crashes or hangs the runtime with no profiler too",
}


def totals(explored: Sequence[Explored]) -> Json:
    rejected = _by_cause(rule for each in explored for rule in each.rejected.values())
    return {
        "methods": sum(len(each.entry.methods) for each in explored),
        "offered": sum(len(each.entry.offered) for each in explored),
        "compiled": sum(len(each.record.compiled) for each in explored),
        "rewritten": sum(len(each.rewritten) for each in explored),
        "rejected": sum(rejected.values()),
        "lost": sum(len(each.record.lost) for each in explored),
        "left": sum(len(each.record.left) for each in explored),
        "rejected_by_cause": rejected,
        "lost_by_cause": _by_cause(r for each in explored for r in each.record.lost.values()),
        "not_compiled_by_cause": _by_cause(
            obstacle.cause for each in explored for obstacle in each.not_compiled.values()
        ),
    }


def _by_cause(causes: Iterable[str]) -> dict[str, int]:
    return dict(Counter(causes).most_common())


def facts(explored: Sequence[Explored]) -> Json:
    return {"explore": totals(explored) | {"assemblies": list(map(_assembly, explored))}}


def _assembly(explored: Explored) -> Json:
    assembly, result = explored.entry.assembly, explored.result
    by_token = {method.token: method for method in explored.entry.methods}
    untouched = explored.record.compiled - explored.rewritten

    def methods(causes: Iterable[tuple[int, str | None, str]]) -> list[Json]:
        return [
            {"type": by_token[token].type, "method": by_token[token].name, "token": token}
            | {"cause": cause, "detail": detail or None}
            for token, cause, detail in sorted(causes)[:_METHODS_LISTED]
        ]

    return {
        "id": result.id,
        "cell": result.cell.label,
        "assembly": assembly.name or None,
        "path": str(assembly.path),
        "obstacle": assembly.obstacle or None,
        "missing_dependencies": assembly.missing,
        "kept": result.kept and str(result.kept),
        **totals([explored]),
        "rejected_methods": methods((*each, "") for each in explored.rejected.items()),
        "lost_methods": methods((*each, "") for each in explored.record.lost.items()),
        "unrewritten_methods": methods((token, None, "") for token in untouched),
        "not_compiled_methods": methods((t, *o) for t, o in explored.record.obstacles.items()),
    }


def headline(explored: Sequence[Explored]) -> str:
    figures = totals(explored)
    shown = ["offered", "compiled", "rewritten", "rejected"]
    shown += [key for key in ("lost", "left") if figures[key]]
    return ", ".join(f"{figures[key]:,} {key}" for key in shown)


def causes(explored: Sequence[Explored], *, interrupted: bool) -> dict[str, list[str]]:
    """Lines for each heading that has any."""
    figures = totals(explored)
    obstacles = [o for each in explored for o in each.record.obstacles.values()]
    missing = sorted({each.detail for each in obstacles if each.cause == record.MISSING})
    words = _CAUSES | {record.MISSING: f"{_CAUSES[record.MISSING]}: {listed(missing)}"}
    lost = [
        (each.record.lost[method.token], method.label)
        for each in explored
        for method in each.entry.methods
        if method.token in each.record.lost
    ]
    why_left = "the run was interrupted" if interrupted else "the run gave up on them"
    why_left += " (see --max-crashes)" * (bool(lost) and not interrupted)
    unfinished = [each.result.label for each in explored if each.record.left]
    sections = {
        "rejected": figures["rejected_by_cause"],
        "lost": {
            f"{rule}: {listed([clipped(name, 100) for r, name in lost if r == rule], 3)}": number
            for rule, number in figures["lost_by_cause"].items()
        },
        "left": {f"{why_left}, in {listed(unfinished)}": figures["left"]} if unfinished else {},
        "not compiled": {words[cause]: n for cause, n in figures["not_compiled_by_cause"].items()},
    }
    return {
        heading: [one_line(f"{number:>7,}  {cause}") for cause, number in rows.items()]
        for heading, rows in sections.items()
        if rows
    }


def in_brief(sections: Mapping[str, Sequence[str]]) -> list[str]:
    """One line for each heading that causes() gives."""
    return [
        fitted(f"{heading}: ", [row.strip().replace("  ", " ", 1) for row in rows], between="; ")
        for heading, rows in sections.items()
    ]


def what(entries: Sequence[Entry]) -> str:
    counts = [count for entry in entries if (count := len(entry.offered))]
    return f"{counted(sum(counts), 'method')} of {counted(len(counts), 'assembly', 'assemblies')}"


def reproducer(
    explored: Sequence[Explored],
    options: Options,
    patterns: Sequence[str],
    libraries: Sequence[str],
) -> reproduce.Reproduce:
    """LIBRARIES are the directories that a narrower command would not search by itself."""
    by_label = {each.result.label: each for each in explored}

    def command(result: Result) -> str:
        each = by_label[result.label]
        assembly = each.entry.assembly
        used = {path.rpartition("/")[0] for _, path, _ in assembly.dependencies}
        needed = used.intersection(libraries) - {str(assembly.path.parent)}
        words = [*options.verdict_arguments(), *result.cell.arguments]
        words += [f"--lib={directory}" for directory in libraries if directory in needed]
        chosen = _methods_of(result, each) or names.matching(patterns, each.entry.methods)
        words += [f"--method={pattern}" for pattern in chosen]
        path = short_path(assembly.path)
        return reproduce.our_command(["explore", *words, f"./{path}" if path[0] == "-" else path])

    return command


def _methods_of(result: Result, explored: Explored) -> list[str]:
    """Those that the result's first finding may be about, if it names any of the assembly's."""
    finding = next((each for each in result.findings if each.method), None)
    if finding is None:
        return []
    meant = names.meant_by(finding.method, explored.entry.offered)
    struck = [each for each in meant if explored.rejected.get(each.token) == finding.rule.id]
    among = explored.entry.assembly.methods
    return [names.choosing(each, among) for each in struck[:1] or meant[:_MOST_OVERLOADS]]
