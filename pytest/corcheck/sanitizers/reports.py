"""Splits a sanitizer's log into reports, and each report into its titled stacks."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from corcheck.model.finding import Frame
from corcheck.model.sanitizer import ADDRESS, THREAD, UNDEFINED

_HEADS = {
    ADDRESS: re.compile(r"==\d+==ERROR: AddressSanitizer: (.*)"),
    THREAD: re.compile(r"WARNING: ThreadSanitizer: (.*) \(pid=\d+\)"),
    UNDEFINED: re.compile(r".*?: runtime error: (.*)"),
}
_FRAME = re.compile(r"\s+#\d+ 0x([0-9a-f]+) ?(.*)")
_SUMMARY = re.compile(r"SUMMARY: \w+: (\S+)")
_LOST_STACK = "[failed to restore the stack]"
_MOST_LINES = 40  # of a report's own words


@dataclass
class Section:
    title: str
    frames: list[Frame] = field(default_factory=list)


@dataclass
class Report:
    sanitizer: str
    head: str
    lines: list[str] = field(default_factory=list)  # all but the head and the frames
    sections: list[Section] = field(default_factory=list)
    summary: str = ""  # ASan's name for this kind of bug


def parse(log: Iterable[str], stray: list[str]) -> Iterator[Report]:
    """STRAY takes the first few lines that belong to no report."""
    report, section, title = None, None, ""
    for line in map(str.rstrip, log):
        if frame := _FRAME.fullmatch(line):
            if report and not section:
                report.sections.append(section := Section(title))
            if section:
                section.frames.append(Frame(frame[2], int(frame[1], 16)))
            continue
        section = None
        if begun := _begun(line):
            yield from [report] if report else []
            report, title = begun, ""
        elif report and (summary := _SUMMARY.match(line)):
            report.summary = summary[1]
            yield report
            report = None
        elif report and line.strip() == _LOST_STACK:
            report.sections.append(Section(title))
        elif line.strip("= "):
            title = line.strip()
            kept = report.lines if report else stray
            kept += [title] * (len(kept) < _MOST_LINES)
    yield from [report] if report else []


def _begun(line: str) -> Report | None:
    for sanitizer, pattern in _HEADS.items():
        if found := pattern.fullmatch(line):
            return Report(sanitizer, found[1])
    return None
