"""The parts of the profiling API that a profiler may use or leave alone, in its author's words."""

from collections.abc import Iterable
from dataclasses import dataclass

from corcheck.model.cell import WINDOWS
from corcheck.model.tally import Tally


@dataclass(frozen=True)
class Feature:
    name: str
    events: tuple[str, ...]  # how the names of its callbacks, or of the layer's events, begin
    flags: tuple[str, ...] = ()  # without COR_PRF_; any one of them turns it on
    calls: tuple[str, ...] = ()  # how the names of the API's methods begin that show its use
    os: str | None = None  # the one system that has it


REWRITING = Feature(
    "IL rewriting",
    ("ILReplaced", "RewriteReached"),
    calls=("SetILFunctionBody", "RequestReJIT"),
)
HOOKS = Feature("hooks", ("HookChecked",), ("MONITOR_ENTERLEAVE",))
_MOVES = ("MONITOR_GC", "HIGH_MONITOR_GC_MOVED_OBJECTS")
_ALLOCATIONS = (
    "MONITOR_OBJECT_ALLOCATED",
    "HIGH_MONITOR_LARGEOBJECT_ALLOCATED",
    "HIGH_MONITOR_PINNEDOBJECT_ALLOCATED",
)
_WALKS = ("ObjectReferences", "RootReferences", "ConditionalWeakTable", "ObjectsAllocatedByClass")

# The best known come first, since a line may have room for only a few.
ALL = (
    REWRITING,
    HOOKS,
    Feature("sampling", ("SubjectSampled", "SampledModuleUnloaded"), calls=("DoStackSnapshot",)),
    Feature(
        "JIT",
        ("JITCompilation", "JITInlining", "DynamicMethodJIT", "ReJITCompilation"),
        ("MONITOR_JIT_COMPILATION",),
    ),
    Feature("GC", ("GarbageCollection",), ("MONITOR_GC", "HIGH_BASIC_GC")),
    Feature("exceptions", ("Exception",), ("MONITOR_EXCEPTIONS",)),
    Feature("allocations", ("ObjectAllocated",), _ALLOCATIONS),
    Feature("heap walks", _WALKS, ("MONITOR_GC",)),
    Feature("threads", ("Thread",), ("MONITOR_THREADS",)),
    Feature("modules", ("ModuleLoad", "ModuleUnload", "ModuleAttached"), ("MONITOR_MODULE_LOADS",)),
    Feature("ReJIT", ("GetReJITParameters", "ReJITError"), ("ENABLE_REJIT",)),
    Feature("classes", ("ClassLoad", "ClassUnload"), ("MONITOR_CLASS_LOADS",)),
    Feature("assemblies", ("Assembly",), ("MONITOR_ASSEMBLY_LOADS",)),
    Feature("suspensions", ("Runtime",), ("MONITOR_SUSPENDS",)),
    Feature("native transitions", ("UnmanagedTo", "ManagedTo"), ("MONITOR_CODE_TRANSITIONS",)),
    Feature("EventPipe", ("EventPipe",), ("HIGH_MONITOR_EVENT_PIPE",)),
    Feature("object moves", ("MovedReferences", "SurvivingReferences"), _MOVES),
    Feature("finalizers and GC handles", ("Finalizeable", "Handle"), ("MONITOR_GC",)),
    Feature("searches for precompiled code", ("JITCached",), ("MONITOR_CACHE_SEARCHES",)),
    Feature("AppDomains", ("AppDomain",), ("MONITOR_APPDOMAIN_LOADS",)),
    Feature("in-memory symbols", ("ModuleInMemory",), ("HIGH_IN_MEMORY_SYMBOLS_UPDATED",)),
    Feature(
        "unloads of dynamic methods",
        ("DynamicMethodUnloaded",),
        ("HIGH_MONITOR_DYNAMIC_FUNCTION_UNLOADS",),
    ),
    Feature("COM wrappers", ("COMClassicVTable",), ("MONITOR_CCW",), os=WINDOWS),
)


def of(event: str) -> Feature | None:
    """None for what every profiler gets, such as Shutdown."""
    return next((each for each in ALL if event.startswith(each.events)), None)


def seen_in(tally: Tally) -> list[Feature]:
    """Those of which the profiler got a callback or made a call."""
    callbacks, methods = tally.calls("callback"), {each.method for each in tally.activities}
    return [
        each
        for each in ALL
        if any(name.startswith(each.events) for name in callbacks)
        or any(name.startswith(each.calls) for name in methods)
        or (each is HOOKS and tally.calls("hook"))
    ]


def in_use(masks: Iterable[str | None], tally: Tally) -> list[Feature]:
    """A mask is the one that Initialize left, and a profiler may turn more on later."""
    flags, seen = {flag for mask in masks for flag in (mask or "").split("|")}, seen_in(tally)
    return [each for each in ALL if each in seen or flags.intersection(each.flags)]
