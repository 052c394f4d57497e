"""Makes findings of the reports that are about the subject."""

import dataclasses
import functools
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from corcheck.base.text import clipped
from corcheck.model.finding import Finding, Frame, Related
from corcheck.model.sanitizer import ADDRESS, THREAD
from corcheck.product import catalogue, layout
from corcheck.sanitizers import build, runtimes
from corcheck.sanitizers.reports import Report, Section
from corcheck.system import linker, symbols
from corcheck.traces import stacks

Stack = tuple[Frame, ...]

_ACCESS = re.compile(r"(?:previous )?((?:atomic )?(?:read|write)) of size (\d+)", re.I)
_ADDRESS = re.compile(r" (?:at|on address|on) 0x[0-9a-f]+.*| \[0x\w+, ?0x\w+\)")
_PLACE = re.compile(r"0x\w+ is located (.*)|(\[\d+, \d+\) '.*) <== Memory access at offset \d+(.*)")
_CALLBACK = re.compile(r"on_([A-Z]\w+)")
_TITLES = (
    (re.compile(r"freed by"), "freed at"),
    (re.compile(r"allocated by"), "allocated at"),
    (re.compile(r"in frame$"), "the variable is in the frame of"),
)
_UNWANTED = re.compile(r"Mutex M\d+ \(.*created at|As if synchronized")
_FROM_MANAGED_CODE = (
    "Managed code made one of these calls. TSan cannot see the app's locks or the runtime's"
    " compilation of that code, which may have ordered the two."
)


def of(reports: Iterable[Report], subject: build.Build) -> tuple[list[Finding], list[Report]]:
    """One finding for each cause; and the reports that are not about the subject."""
    is_own = functools.cache(functools.partial(_is_own, subject))
    ours: list[Report] = []
    foreign: list[Report] = []
    for report in reports:
        (ours if _is_about_subject(report, is_own) else foreign).append(report)
    places = (frame for report in ours for each in report.sections for frame in each.frames)
    names = symbols.resolve(filter(lambda frame: is_own(frame.library) or _is_layer(frame), places))

    found: dict[object, Finding] = {}
    for report in ours:
        new = _finding(report, lambda frame: names.get(frame, (frame,)), is_own)
        old = found.get(new.cause)
        found[new.cause] = dataclasses.replace(old, count=old.count + 1) if old else new
    return list(found.values()), foreign


def _is_own(subject: build.Build, library: str) -> bool:
    """A library that the subject opens by itself is known by its instrumentation."""
    path = Path(library)
    if _works_for_caller(library) or not path.is_absolute():
        return False
    return path.resolve() in subject.libraries or build.mentions_sanitizer(path)


def _is_layer(frame: Frame) -> bool:
    return Path(frame.library).name == layout.LAYER.name


def _is_about_subject(report: Report, is_own: Callable[[str], bool]) -> bool:
    if report.sanitizer != THREAD:
        return any(is_own(frame.library) for each in report.sections for frame in each.frames)

    # TSan sees the memcpy and the mutexes of other libraries, but not their atomics.
    def is_subjects(section: Section) -> bool:
        libraries = (frame.library for frame in section.frames)
        return is_own(next((each for each in libraries if not _works_for_caller(each)), ""))

    acts = [each for each in _acts(report) if each.frames]
    return bool(acts) and all(map(is_subjects, acts))


def _works_for_caller(library: str) -> bool:
    is_ours = Path(library).name in (layout.SANITIZING.name, layout.INHERIT.name)
    return is_ours or linker.is_standard(library) or bool(runtimes.kind_of(library))


def _acts(report: Report) -> list[Section]:
    """Of a TSan report: the accesses that race, or the acquisitions that form a cycle."""
    acts = [each for each in report.sections if _ACCESS.match(each.title)]
    acts = acts or [each for each in report.sections if "acquired here while" in each.title]
    return acts or report.sections[:1]


def _finding(
    report: Report, named: Callable[[Frame], Stack], is_own: Callable[[str], bool]
) -> Finding:
    def own_frames(section: Section) -> Stack:
        own = (frame for place in section.frames if is_own(place.library) for frame in named(place))
        return stacks.from_own_code(tuple(own))

    shown = [each for each in report.sections if not _UNWANTED.match(each.title)]
    acts = _acts(report) if report.sanitizer == THREAD else shown[:1]
    # Which of two threads comes second is chance, and must not make another finding.
    acts = sorted(filter(own_frames, acts), key=lambda each: _order(own_frames(each)[0]))
    site = next(filter(own_frames, [*acts, *shown]))
    related = tuple(
        Related(_title(each.title, report), own_frames(each))
        for each in shown
        if each is not site and (own_frames(each) or not each.frames)
    )
    in_layer = (frame for place in site.frames if _is_layer(place) for frame in named(place))
    callbacks = (_CALLBACK.fullmatch(frame.symbol or "") for frame in in_layer)
    is_doubtful = len(acts) > 1 and _ACCESS.match(site.title) and any(map(_is_pinvoke, acts))
    return Finding(
        catalogue.rules()[f"san.{report.sanitizer}"],
        clipped(_message(report, site), 600),
        during=next((found[1] for found in callbacks if found), ""),
        history=_FROM_MANAGED_CODE if is_doubtful else "",
        harmless=bool(is_doubtful),
        stack=own_frames(site),
        related=related,
    )


def _order(frame: Frame) -> tuple[object, ...]:
    return frame.symbol or "", frame.line or 0, frame.offset


def _is_pinvoke(access: Section) -> bool:
    """TSan records one caller beyond the instrumented code."""
    caller = access.frames[-1].library
    return not linker.is_shared_library(caller) and not build.mentions_sanitizer(Path(caller))


def _message(report: Report, site: Section) -> str:
    """It starts with the kind of bug and a colon, where the sanitizer has a name for that."""
    if report.sanitizer == ADDRESS:
        access = next(filter(None, map(_access, report.lines)), "")
        facts = [access or _without_addresses(report.head), *_places(report.lines)]
        kind = report.summary or report.head.split()[0]
        if site is not report.sections[0]:
            event = _title(site.title, report).removesuffix(" at")
            facts.append(f"by other code than the profiler's; it was {event} here")
        return f"{kind}: {', '.join(fact for fact in facts if fact != kind)}".rstrip(": ")
    if report.head.startswith("data race"):
        return f"{report.head}: nothing orders two threads' accesses, and one of them is a write"
    return report.head


def _access(line: str) -> str:
    found = _ACCESS.match(line)
    if not found:
        return ""
    kind, size = found[1].lower(), found[2]
    return f"{'an' if kind[0] == 'a' else 'a'} {kind} of {size} byte{'s' * (size != '1')}"


def _places(lines: Sequence[str]) -> list[str]:
    found = filter(None, map(_PLACE.fullmatch, lines))
    return [_ADDRESS.sub("", each[1] or f"which{each[3]}: {each[2]}") for each in found][:1]


def _without_addresses(text: str) -> str:
    return _ADDRESS.sub("", text)


def _title(said: str, report: Report) -> str:
    if access := _access(said):
        return f"the other thread made {access} at" if report.sanitizer == THREAD else access
    plain = re.sub(r" \(tid=[^)]*\)| at 0x\w+|(?: here)?:$", "", said)
    return next((title for pattern, title in _TITLES if pattern.search(said)), plain)
