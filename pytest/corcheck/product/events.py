"""The event groups of `record --events`, and the mask flags behind each."""

from collections.abc import Iterable

from corcheck.base.errors import SetupError, unknown
from corcheck.product import api

GROUPS: dict[str, tuple[str, ...]] = {
    "loader": (
        "MONITOR_APPDOMAIN_LOADS",
        "MONITOR_ASSEMBLY_LOADS",
        "MONITOR_MODULE_LOADS",
        "MONITOR_CLASS_LOADS",
        "HIGH_IN_MEMORY_SYMBOLS_UPDATED",
    ),
    "jit": (
        "MONITOR_JIT_COMPILATION",
        "MONITOR_CACHE_SEARCHES",
        "HIGH_MONITOR_DYNAMIC_FUNCTION_UNLOADS",
    ),
    "threads": ("MONITOR_THREADS",),
    "exceptions": ("MONITOR_EXCEPTIONS",),
    "gc": ("HIGH_BASIC_GC", "MONITOR_SUSPENDS"),
    "heap": ("MONITOR_GC",),
    "references": ("MONITOR_GC",),
    "allocations": ("MONITOR_OBJECT_ALLOCATED", "ENABLE_OBJECT_ALLOCATED"),
    "transitions": ("MONITOR_CODE_TRANSITIONS",),
    "calls": ("MONITOR_ENTERLEAVE",),
    "time": (),
    "args": ("MONITOR_ENTERLEAVE",),
    "samples": ("ENABLE_STACK_SNAPSHOT",),
}
# What a group sets besides the mask.
SETTINGS = {"args": {"CORCHECK_ARGUMENTS": "1"}, "samples": {"CORCHECK_SAMPLE_INTERVAL": "1000"}}
DEFAULT = "loader,jit,threads,exceptions,gc"


def parse(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",")]
    for name in names:
        if name not in GROUPS:
            raise SetupError(unknown("event group", name, GROUPS))
    return [*names, "calls"] if "args" in names else names


def mask(groups: Iterable[str]) -> int:
    return sum({api.load().flags[flag] for group in groups for flag in GROUPS[group]})


def default_mask() -> int:
    return mask(parse(DEFAULT))
