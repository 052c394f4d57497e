"""The subject's own calls for memory, a descriptor or a thread fail, each from one stack."""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from corcheck.inject import callers
from corcheck.inject.proposals import Kind, Proposal, Reach
from corcheck.model.plan import Plan

# The most plans of one kind. A C++ subject allocates from many thousands of stacks.
MOST_SITES = 150
MOST_FURTHER_STACKS = 24  # from sites that have a plan already, such as in a wrapper of malloc
MOST_THROWING = 24  # allocations by the C++ library, whose failures all become std::bad_alloc

# Each kind's functions, their error, and its cause.
_KINDS = {
    "malloc": (
        ("malloc", "calloc", "realloc", "memalign", "aligned_alloc", "posix_memalign"),
        "ENOMEM",
        "memory is short",
    ),
    "open": (
        ("open", "open64", "openat", "openat64", "fopen", "fopen64"),
        "EMFILE",
        "the app has used up its descriptors",
    ),
    "thread": (("pthread_create",), "EAGAIN", "the process may have no more threads"),
}
# HeapAlloc sets no error.
_ON_WINDOWS = {
    "malloc": (("HeapAlloc", "HeapReAlloc", "LocalAlloc", "GlobalAlloc", "CoTaskMemAlloc"), ""),
    "open": (("CreateFileA", "CreateFileW", "CreateFile2"), "ERROR_TOO_MANY_OPEN_FILES"),
    "thread": (("CreateThread",), "ERROR_NOT_ENOUGH_MEMORY"),
}
NAMES = tuple(_KINDS)

# What the C library allocates for its own ends is left alone: it does not always survive a failure,
# and its caller cannot always tell. These functions hand the memory, or the failure, to the caller.
_NOTHROW = "nothrow_t"  # in the symbols of `new (std::nothrow)`
_PASSES_ON = re.compile(
    rf"_*(strn?dup|wcsdup|v?asprintf(_chk)?|realpath|getcwd|getline|getdelim)|_Zn.*{_NOTHROW}"
    # Windows' C runtimes, whose exports have several names each.
    r"|_*(o_+)?((aligned_(offset_)?)?(m|c|re|rec)alloc(_base|_crt)?|(str|wcs|mbs)dup)"
)
_NONE = "-"


@dataclass(frozen=True, order=True)
class _Call:
    library: str
    frames: tuple[int, ...]  # offsets, innermost first
    function: str
    through: str = field(compare=False)  # the symbol that the subject called, if it is another

    @property
    def site(self) -> tuple[str, int]:
        return self.library, self.frames[0]

    @property
    def throws(self) -> bool:
        return self.through.startswith("_Z") and _NOTHROW not in self.through


@dataclass(frozen=True)
class Survey:
    """What the subject's calls of one kind were, and which of them get a plan."""

    places: dict[_Call, list[Reach]]
    chosen: Sequence[_Call]
    unnoted: int  # stacks for which a process had no room; the most in any one

    @property
    def sites(self) -> int:
        return len({call.site for call in self.places})

    @property
    def stacks(self) -> int:
        return len(self.places) + self.unnoted

    @property
    def sites_left_out(self) -> int:
        return self.sites - len({call.site for call in self.chosen})

    @property
    def stacks_left_out(self) -> int:
        return self.stacks - len(self.chosen)


def survey(kind: str, reaches: Sequence[Reach]) -> Survey:
    places: dict[_Call, list[Reach]] = {}
    unnoted = 0
    for reach in reaches:
        for opening, count in reach.tally.openings.items():
            if opening.kind != kind:
                continue
            if opening.detail == "unnoted":
                unnoted = max(unnoted, count)
            elif call := _call(kind, opening.detail, opening.method):
                places.setdefault(call, []).append(reach)
    calls = {call for call in places if not _is_native_aot(call.library)}
    throwing = {call for call in calls if call.throws and kind == "malloc"}
    plain = _most_diverse(sorted(calls - throwing))
    sites = len({call.site for call in plain})
    chosen = [*plain[:sites][:MOST_SITES], *plain[sites:][:MOST_FURTHER_STACKS]]
    return Survey(places, chosen + _most_diverse(sorted(throwing))[:MOST_THROWING], unnoted)


@functools.cache
def _is_native_aot(library: str) -> bool:
    """Its calls are those of the runtime that is linked in, which its author cannot mend."""
    path = Path(library)
    return path.is_file() and b"\0__managedcode\0" in path.read_bytes()  # a section's name


@functools.lru_cache(maxsize=1 << 16)
def _call(kind: str, detail: str, library: str) -> _Call | None:
    function, through, rest = detail.split(" ", 2)
    site, _, chain = rest.rpartition(" ")
    call = _Call(library, tuple(at for _, at in callers.frames(site, chain)), function, through)
    is_fair = kind != "malloc" or through == _NONE or call.throws or _PASSES_ON.fullmatch(through)
    return call if is_fair else None


def _most_diverse(calls: Sequence[_Call]) -> list[_Call]:
    return callers.most_diverse(calls, lambda call: [call.site, *call.frames[1:]])


def _propose(kind: str, reaches: Sequence[Reach], _seed: int) -> Iterator[Proposal]:
    found = survey(kind, reaches)
    for call in found.chosen:
        arguments = {
            "function": call.function,
            "site": callers.site_name(*call.site),
            "callers": ".".join(f"{each:x}" for each in call.frames[1:]) or callers.NONE,
        }
        yield Proposal(Plan(kind, arguments, call.library), found.places[call])


def _is_capped(kind: str, reaches: Sequence[Reach]) -> bool:
    found = survey(kind, reaches)
    return bool(found.chosen and found.stacks_left_out)


def _describe(plan: Plan) -> str:
    _, error, cause = _KINDS[plan.kind]
    function = plan.arguments["function"]
    windows_functions, windows_error = _ON_WINDOWS[plan.kind]
    error = windows_error if function in windows_functions else error
    how = f" with {error}" * bool(error)
    return f"the profiler's own {function} failed once{how}, as it does when {cause}"


KINDS = [
    Kind(
        name,
        {
            "function": (*functions, *_ON_WINDOWS[name][0]),
            "site": r".+\+0x[0-9a-f]{1,12}",
            "callers": r"-|[0-9a-f]{1,12}(\.[0-9a-f]{1,12}){0,14}",
        },
        functools.partial(_propose, name),
        _describe,
        is_capped=functools.partial(_is_capped, name),
        works_with=bool,  # any family has the C library intercepted
    )
    for name, (functions, _, _) in _KINDS.items()
]
