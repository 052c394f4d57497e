"""A rule, and a fault of the misbehaving profiler that trips it."""

from collections.abc import Collection
from dataclasses import dataclass

from corcheck.model.cell import WINDOWS, Platform

NEAR_MISS = ("CORCHECK_NEAR_MISS", "1")  # the setting that turns a fault into its legal twin


@dataclass(frozen=True)
class Rule:
    """A section of profiler/layer/rules/FAMILY.ini."""

    id: str  # never changes and is never reused: users' files name it
    severity: str  # "error" or "warning": the worst that a finding of it can be
    summary: str
    source: str  # where the contract comes from
    fix: str
    needs: str  # what the subject must do for the rule to be checked at all
    minor: bool = False  # a warning that seldom gives a vendor anything to act on
    from_bad_values: bool = False  # the unset outputs of a refused call could trip it
    same_cause: str = ""  # which of its findings are one cause: a key of judge/causes/likeness.py
    leads_to: tuple[str, ...] = ()  # the rules that the same mistake may go on to break
    os: str = ""  # the systems on which it applies, with spaces between; empty if it does on all
    windows_fix: str = ""  # if `fix` is in Linux's terms

    @property
    def family(self) -> str:
        return self.id.partition(".")[0]

    @property
    def limits(self) -> str:
        """Such as "linux and linux-musl". Empty if it applies everywhere."""
        return " and ".join(self.os.split())

    @property
    def fixes(self) -> str:
        """For a reader whose system is not known."""
        return self.fix + f" On Windows: {self.windows_fix}" * bool(self.windows_fix)

    def applies_under(self, systems: Collection[str]) -> bool:
        """On any of a run's systems, or at all if those are not known."""
        return not (self.os and systems) or any(each in systems for each in self.os.split())

    def special_fix_under(self, system: str | None) -> str:
        """Empty if `fix` serves there."""
        return self.windows_fix if system == WINDOWS else ""

    def needs_under(self, systems: Collection[str]) -> str:
        if self.applies_under(systems):
            return self.needs
        return f"another system: it applies only on {self.limits}"


@dataclass(frozen=True)
class Fault:
    """A section of an .ini file in profiler/faults."""

    name: str
    rule: Rule  # the rule that the fault trips
    severity: str  # of that finding, which may be less than the rule's
    scenario: str  # a check file in which it does so every time, or `fuzz` if only that does
    summary: str  # what the profiler does
    symptom: str  # what the app's owner sees when it runs unchecked
    report: str  # a public report of such a bug, as an address; empty if none is known
    jit: str  # for a fault in IL, whether the JIT rejects it too
    inject: str  # if only --inject exposes it, the kind of injection that does
    near_miss: str  # what it does instead with NEAR_MISS, which is legal
    settings: tuple[tuple[str, str], ...]  # variables that the fault needs
    library: str  # for a fault of deployment: the file that is deployed in place of ours,
    deployment: tuple[tuple[str, str], ...]  # or the variables that are wrong
    also: frozenset[str]  # other errors that follow from it, on the systems where they apply
    near_miss_also: frozenset[str]  # errors that the near miss needs in order to reach the rule
    arch: str  # the one architecture that has the fault; empty if all do
    os: str  # the systems that have it, with spaces between; by default, those of its rule
    # The major versions on which it is a fault, from `runtimes = 8-10` or `runtimes = 11+`.
    first_runtime: int | None
    last_runtime: int | None

    @property
    def needs_fuzz(self) -> bool:
        return self.scenario == "fuzz"

    def exists_on(self, platform: Platform) -> bool:
        return self.arch in ("", platform.arch) and self.exists_under(platform.os)

    def exists_under(self, system: str) -> bool:
        return not self.os or system in self.os.split()

    def shows_on(self, major: int) -> bool:
        """On another runtime it is harmless, or its scenario cannot run."""
        return (self.first_runtime or major) <= major <= (self.last_runtime or major)

    @property
    def limits(self) -> str:
        """Such as "linux-musl" or "x64, .NET 11 and later". Empty if it shows in every cell."""
        systems = " and ".join(self.os.split())
        return ", ".join(filter(None, (systems, self.arch, self.runtimes)))

    @property
    def runtimes(self) -> str:
        """In words. Empty if it shows on all."""
        first, last = self.first_runtime, self.last_runtime
        if first is None:
            return ""
        if last is None:
            return f".NET {first} and later"
        return f".NET {first}" + f" to {last}" * (last != first)
