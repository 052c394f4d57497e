"""What a profiler that has loaded does in a tiny app, and what that means for the suite."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from corcheck.base.statuses import describe_ending
from corcheck.base.text import clipped, counted, listed, one_line
from corcheck.doctor.probe import Run
from corcheck.model.result import REJECTED, REPLACED

_SHOWN = 4
_UNNAMED = "dotnet"  # of the runtime's own threads, only the one for detaching a profiler
_FINALIZER = ".NET Finalizer"
_OF_OTHERS = (".NET", "corcheck ")
_SCENARIOS = "Scenarios.dll"
_AIM = "Give the config a [setup] command that passes on the methods of `corcheck targets`."
_REAIM = "Check that the set-up command passes on each target in the profiler's own spelling."
# The areas of the suite that a profiler can exercise only with one of these flags.
_AREAS = {
    "allocations": (
        "MONITOR_OBJECT_ALLOCATED",
        "HIGH_MONITOR_LARGEOBJECT_ALLOCATED",
        "HIGH_MONITOR_PINNEDOBJECT_ALLOCATED",
    ),
    "classes": ("MONITOR_CLASS_LOADS",),
    "exceptions": ("MONITOR_EXCEPTIONS", "MONITOR_CLR_EXCEPTIONS"),
    "gc": ("MONITOR_GC", "MONITOR_SUSPENDS", "HIGH_BASIC_GC", "HIGH_MONITOR_GC_MOVED_OBJECTS"),
    "hooks": ("MONITOR_ENTERLEAVE",),
    "interop": ("MONITOR_CODE_TRANSITIONS",),
    "jit": ("MONITOR_JIT_COMPILATION", "MONITOR_CACHE_SEARCHES"),
    "loader": ("MONITOR_MODULE_LOADS", "MONITOR_ASSEMBLY_LOADS"),
    "sampling": ("ENABLE_STACK_SNAPSHOT",),
    "threads": ("MONITOR_THREADS",),
}


@dataclass(frozen=True)
class Activity:
    """Its fields are the keys of doctor's JSON. Counts come commonest first."""

    callback_version: int | None  # of the newest ICorProfilerCallback that it answered for
    mask: Sequence[str]  # at the end of Initialize
    hooks_set_with: Sequence[str]
    hook_calls: int
    callbacks: Mapping[str, int]
    api_calls: Mapping[str, int]
    rewritten_methods: Mapping[str, int]  # by module
    rejit_requests: int
    threads: Sequence[str]  # the names of its own
    errors: Sequence[str]  # the rules that it broke
    trouble: str  # how the app failed, if it did


def of(run: Run) -> Activity | None:
    if not (run.loaded and run.summary):
        return None
    summary, facts, calls = run.summary, dict(run.facts), Counter[str]()
    for name, number in summary.tally.calls("api").items():
        calls[name.rpartition("::")[2]] += number
    rewritten = {(r.module, r.token) for r in summary.rewrites if r.stage in (REPLACED, REJECTED)}
    version, trouble = facts.get("callback-version"), ""
    if not run.survived:
        trouble = "got a wrong result" if "failed" in facts else describe_ending(run.ended.status)
    return Activity(
        int(version) if version else None,
        [flag for flag in (summary.mask or "").split("|") if flag not in ("", "0", "NONE")],
        [name for name in calls if name.startswith("SetEnterLeaveFunctionHooks")],
        sum(summary.tally.calls("hook").values()),
        dict(Counter(summary.tally.calls("callback")).most_common()),
        dict(calls.most_common()),
        dict(Counter(module for module, _ in sorted(rewritten)).most_common()),
        calls["RequestReJIT"] + calls["RequestReJITWithInliners"],
        _own_threads([name for kind, name in run.facts if kind == "thread"]),
        sorted({each.rule.id for each in summary.findings if each.severity == "error"}),
        trouble,
    )


def _own_threads(names: Sequence[str]) -> list[str]:
    """A second finalizer is a NativeAOT profiler's. LTTng's threads end in -ust."""
    others = Counter(name or _UNNAMED for name in names) - Counter([_UNNAMED, _FINALIZER])
    return sorted(
        name
        for name in others.elements()
        if name == _FINALIZER or not (name.startswith(_OF_OTHERS) or name.endswith("-ust"))
    )


def describe(did: Activity) -> list[str]:
    version = did.callback_version
    hooks = f"{', '.join(did.hooks_set_with)}, with {did.hook_calls:,} calls"
    rewrites = [_counts(did.rewritten_methods)] * bool(did.rewritten_methods)
    rewrites += [counted(did.rejit_requests, "ReJIT request")] * bool(did.rejit_requests)
    rows = {
        "implements": f"ICorProfilerCallback{version}" if version else "unknown",
        "event mask": ", ".join(did.mask),
        "hooks": hooks if did.hooks_set_with else "",
        "callbacks": _counts(did.callbacks),
        "API calls": _counts(did.api_calls),
        "rewrites": "; ".join(rewrites),
        "own threads": _counts(Counter(did.threads)),
    }
    lines = (f"  {name + ':':13}{clipped(text, 600) or 'none'}" for name, text in rows.items())
    return ["in a tiny app:", *map(one_line, lines)]


def _counts(numbers: Mapping[str, int]) -> str:
    names = [f"{name} ({number:,})" for name, number in numbers.items()]
    return listed(names, _SHOWN)


def meaning(did: Activity, *, aimed: bool) -> list[str]:
    """For the suite. AIMED says that the subject has a set-up command."""
    return [*_problems(did), *_reach(did), *_aim(did, _REAIM if aimed else _AIM)]


def _problems(did: Activity) -> Iterator[str]:
    if did.errors:
        yield f"Expect errors: it broke {listed(did.errors)} here. `corcheck run` says where."
    if did.trouble:
        yield f"Expect failures: the app {did.trouble}. `corcheck run` says why."


def _reach(did: Activity) -> Iterator[str]:
    reached = [area for area, flags in _AREAS.items() if set(flags) & set(did.mask)]
    if not did.mask:
        yield (
            "It asked for no events in Initialize, so few scenarios or none will test it."
            " Does it need a setting to become active?"
        )
    elif unreached := [area for area in _AREAS if area not in reached]:
        asked = f"It asks for the events of {', '.join(reached)}. " * bool(reached)
        yield f"{asked}Its mask leaves out {', '.join(unreached)}: expect those not-exercised."
    else:
        yield "It asks for the events of every area."


def _aim(did: Activity, advice: str) -> Iterator[str]:
    handles_il = did.rewritten_methods or did.rejit_requests or "GetILFunctionBody" in did.api_calls
    if _SCENARIOS in did.rewritten_methods:
        yield "It rewrote a scenario's method, so rewrite, shapes, fuzz and explore will test it."
    elif handles_il or "ENABLE_REJIT" in did.mask:
        yield f"It can rewrite IL, but left the scenarios' methods alone: it needs aiming. {advice}"
    elif "MONITOR_JIT_COMPILATION" in did.mask and not did.hooks_set_with:
        yield f"It rewrote nothing. If it instruments chosen methods, it needs aiming. {advice}"
    if did.hooks_set_with and not did.hook_calls:
        yield f"None of its hooks was called. If it hooks chosen methods, it needs aiming. {advice}"
