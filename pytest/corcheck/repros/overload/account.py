"""The results as tables and in plain words, for the terminal and the page alike."""

from collections.abc import Iterator, Sequence

from corcheck.repros.overload.experiment import (
    ACCEPTING,
    BASIC,
    DECLINING,
    FIRST_RUNTIME_TO_SKIP,
    SKIPPING,
    SUBJECT,
)
from corcheck.repros.overload.figures import Measured

Table = tuple[list[str], list[list[str]]]

_CLEAR = 2  # times the latency
_SKIP = "COR_PRF_HIGH_MONITOR_GC_SKIP_ALLOCATED_BY_CLASS_STATISTIC"


def aligned(table: Table) -> Iterator[str]:
    rows = [table[0], *table[1]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *rest in rows:
        cells = (cell.rjust(width) for cell, width in zip(rest, widths[1:], strict=True))
        yield "  ".join([first.ljust(widths[0]), *cells])


def latencies(found: Sequence[Measured]) -> Table:
    heads = ["variant", "p50 ms", "p90 ms", "p99 ms", "max ms", "requests/s", "most queued"]
    rows = [
        [
            each.name,
            *(f"{each.latency_ms(percent):.1f}" for percent in (50, 90, 99, 100)),
            f"{each.requests_per_s:.0f}",
            str(max(queued for _, queued, _ in each.timeline()[0])),
            str(len(each.pauses_ms)),
            "-" if each.pause_ms is None else f"{each.pause_ms:.1f}",
            "on" if each.background_gc else "off",
        ]
        for each in found
    ]
    return [*heads, "GCs", "pause ms", "background"], rows


def callbacks(found: Sequence[Measured]) -> Table:
    names = dict.fromkeys(name for each in reversed(found) for name in each.callbacks)
    heads = [f"{each.name}, in one GC" if each.name == SUBJECT else each.name for each in found]
    rows = [[name, *(f"{each.callbacks.get(name, 0):,}" for each in found)] for name in names]
    return ["callback", *heads], rows


def conclusion(found: Sequence[Measured]) -> list[str]:
    """Paragraphs. FOUND is all of one kind of GC."""
    by_name = {each.name: each for each in found}
    basic, declining, accepting = (by_name[name] for name in (BASIC, DECLINING, ACCEPTING))
    ratio = declining.latency_ms(99) / basic.latency_ms(99)
    seen = (
        f"Under {basic.gc} GC, the profiler that sets COR_PRF_MONITOR_GC and declines the callbacks"
        f" had {ratio:.1f} times the p99 latency of the one that sets COR_PRF_HIGH_BASIC_GC."
    )
    if ratio < _CLEAR:
        seen += " That is no clear difference: the machine may be busy, or the run too short."
    if None not in (basic.pause_ms, declining.pause_ms, accepting.pause_ms):
        seen += (
            f" A collection paused it for {declining.pause_ms:.1f} ms, against"
            f" {basic.pause_ms:.1f} ms; with S_OK from the callbacks, {accepting.pause_ms:.1f} ms."
        )
    paragraphs = [
        seen,
        "The cause: with COR_PRF_MONITOR_GC the runtime walks the heap at every collection, while"
        " all the app's threads are stopped and requests queue. E_NOTIMPL does not unsubscribe: the"
        " callbacks come again at the next collection. A failure from ObjectReferences ends that"
        " one walk of the live heap, but no answer stops the walk of all the newly allocated"
        " objects for ObjectsAllocatedByClass. That mask also turns background collection off.",
        "The cure: set COR_PRF_HIGH_BASIC_GC, with SetEventMask2, in place of COR_PRF_MONITOR_GC."
        " It gives GarbageCollectionStarted and GarbageCollectionFinished with no walk. It does not"
        " give FinalizeableObjectQueued, and no other flag does.",
        _second_cure(by_name.get(SKIPPING), declining),
    ]
    if subject := by_name.get(SUBJECT):
        own = subject.latency_ms(99) / basic.latency_ms(99)
        paragraphs.append(f"Your profiler had {own:.1f} times the p99 latency of {BASIC}.")
        paragraphs += [advice.replace("\n", "; ") for advice in subject.advice]
    return paragraphs


def _second_cure(skipping: Measured | None, declining: Measured) -> str:
    cure = (
        f"From .NET {FIRST_RUNTIME_TO_SKIP} on, a profiler that needs FinalizeableObjectQueued can"
        f" keep COR_PRF_MONITOR_GC and add {_SKIP}, which skips the walk of the new objects."
        " ObjectReferences must still fail, and background collection stays off."
    )
    if skipping is None:
        return (
            f"{cure} This runtime ignores that flag, so the variant {SKIPPING} was left out; to"
            f" measure it, add --runtime {FIRST_RUNTIME_TO_SKIP}."
        )
    return (
        f"{cure} With that flag the p99 latency was {skipping.latency_ms(99):.1f} ms, against"
        f" {declining.latency_ms(99):.1f} ms."
    )
