"""A finding: one broken rule at one place, however often it was broken."""

import re
from dataclasses import dataclass, field
from pathlib import PurePath

from corcheck.model import names
from corcheck.model.rule import Rule

# Addresses, thread numbers, counts and times differ between two sightings of one bug.
_VARYING = re.compile(r"\b(0x[0-9a-fA-F]{9,}|t?\d+(\.\d+)?)\b")
_TASK_EXPECTED = re.compile(r"; the method is runtime-async, .*, not a task$", re.M)
_OPCODE = re.compile(r"^IL_\w+: (?!(an?|the|one) )\S+")


def kind_of_report(message: str) -> str:
    """A sanitizer's words for a bug, without the values and the types of one sighting."""
    return " ".join(re.sub(r"'.*'|-?\b\d\w*", "", message.partition(": ")[0]).split())


def expects_a_task(message: str) -> bool:
    """Whether a runtime-async body was taken to return its task."""
    return bool(_TASK_EXPECTED.search(message))


def kind_of_defect(message: str) -> str:
    """A message about a method's body, without what differs from one method to the next."""
    if expects_a_task(message):  # one mistake, which shows in another way for each result
        return "runtime-async body taken to return its task"
    plain = re.findall(r"(?<!\S)[a-z]+(?=[,;:]?(?!\S))", _OPCODE.sub("", message))
    return " ".join(word.removesuffix("s") for word in plain if word not in ("a", "an"))


def without_numbers(message: str) -> str:
    return _VARYING.sub("", message)


@dataclass(frozen=True)
class Frame:
    library: str
    offset: int
    symbol: str | None = None
    file: str | None = None
    line: int | None = None
    build: str | None = None  # with no symbol, a digest of the library: where its offsets hold
    managed: bool = False  # then it has only a symbol

    def __str__(self) -> str:
        if self.managed:
            return f"{self.symbol} (managed)"
        return " ".join(filter(None, (self.name, self._line, self._binary)))

    @property
    def in_source(self) -> str:
        """Without the library and the offset, if it has a line."""
        return " ".join(filter(None, (self.name, self._line or self._binary)))

    @property
    def is_standard(self) -> bool:
        return not self.managed and names.is_of_standard_library(self.symbol or "", self.file or "")

    @property
    def name(self) -> str:
        return names.shortened(self.symbol or "", self.file or "")

    @property
    def _line(self) -> str:
        return f"{self.file}:{self.line}" if self.file else ""

    @property
    def _binary(self) -> str:
        return f"({PurePath(self.library).name}+{self.offset:#x})"


@dataclass(frozen=True)
class Related:
    """A further stack of a finding's."""

    title: str  # such as "freed at"
    stack: tuple[Frame, ...]


@dataclass(frozen=True)
class Clues:
    """What the layer knew of a finding's cause. A culprit or a scope holds only in its process."""

    detail: int | None = None  # with the rule and the site, it names one mistake in any process
    culprit: int = 0  # the ID, block or thread at fault. Findings that share one are one cause
    scope: int = 0  # what it has in common with a finding that it leads to, or comes from
    pressing: bool = False  # it is not minor, whatever its rule is
    tail_slot: int = 0  # if its stack is only a callback's entry: the vtable slot that it jumped to


@dataclass(frozen=True)
class Finding:
    rule: Rule
    message: str
    count: int = 1
    thread: str = ""
    during: str = ""  # the callback
    method: str = ""  # the managed method or type that it concerns
    of_one_method: bool = False  # otherwise METHOD is only the first of those that it struck
    program: str = ""  # for the ending of a process of the user's command: what it was running
    history: str = ""
    special_fix: str = ""  # where the rule's own does not fit
    stack: tuple[Frame, ...] = ()  # the subject's call site first
    anchor: Frame | None = None  # the frame by which a baseline knows it, if not by its site
    unplaced: bool = False  # the stack only illustrates: it may differ with each run of one bug
    related: tuple[Related, ...] = ()
    contained: bool = False
    harmless: bool = False  # only a warning, though the rule's other findings may be errors
    latent: bool = False  # of the load family, though the library was opened in spite of it
    followed: str = ""  # the rule of an earlier error whose containment may have caused it
    since_ns: int = 0  # for what is wrong only if it lasts: when it began, on the monotonic clock
    kind: str = ""  # if it is set, this tells one bug from another, and the message does not
    runs: int = 1  # how many of the scenario's runs had it
    suppression: int | None = None  # which of the subject's suppressions covers it
    excuse: str = ""  # why it does not fail the run, if it is suppressed or baselined
    library: str = ""  # behind a loader: the name of the library that its site is in
    clues: Clues = field(default=Clues(), compare=False)

    @property
    def severity(self) -> str:
        return "warning" if self.harmless else self.rule.severity

    @property
    def fix(self) -> str:
        return self.special_fix or self.rule.fix

    @property
    def stands(self) -> bool:
        return self.severity == "error" and not self.excuse

    @property
    def is_minor(self) -> bool:
        return self.rule.minor and not self.clues.pressing

    @property
    def is_ending(self) -> bool:
        """Whether it tells how the app ended: by a crash, a hang or a wrong result."""
        return self.rule.family == "app" or self.rule.id == "load.initialize-crashed"

    @property
    def means_not_loaded(self) -> bool:
        return self.rule.family == "load" and not (self.is_ending or self.latent)

    @property
    def fails(self) -> bool:
        return self.stands and not self.means_not_loaded

    @property
    def place(self) -> tuple[Frame, ...]:
        """The frames that tell it from other findings: its site, and the callers of that."""
        return () if self.unplaced else tuple(frame for frame in self.stack if not frame.managed)

    @property
    def own_site(self) -> Frame | None:
        """The innermost frame of its place that the profiler's author wrote, if there is one."""
        own = (frame for frame in self.place if not frame.is_standard)
        return next(own, self.place[0] if self.place else None)

    @property
    def stack_stands_alone(self) -> bool:
        """A hang's stack is that of one of its threads, and is shown with the others."""
        return not (self.unplaced and any(each.stack == self.stack for each in self.related))

    @property
    def cause(self) -> tuple[object, ...]:
        """The rule and the site. A message may name another object or method each time."""
        if self.rule.family == "san" and self.stack and self.stack[0].line:
            # One line may read and write, be inlined in many places, and have several kinds of bug.
            return (
                self.rule.id,
                self.severity,
                self.stack[0].file,
                self.stack[0].line,
                kind_of_report(self.message),
            )
        site = ((frame.library, frame.offset) for frame in self.place[:1])
        return self.rule.id, self.severity, *site

    @property
    def identity(self) -> tuple[object, ...]:
        """Equal for the same bug in another run or scenario."""
        return *self.cause, self.library, self.kind or without_numbers(self.message), self.excuse
