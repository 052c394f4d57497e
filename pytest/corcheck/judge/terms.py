"""What the judge is told besides the evidence."""

import dataclasses
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from corcheck.judge import shortage
from corcheck.judge.gate.baseline import KNOWN, Baseline
from corcheck.judge.gate.key import Key
from corcheck.model.finding import Finding, Frame, Related
from corcheck.model.result import Result
from corcheck.model.suppression import Suppression


@dataclass(frozen=True)
class Expectation:
    """How a user's command ended on another occasion."""

    status: int | None
    occasion: str  # such as "with no profiler"
    lost_children: int = 0  # those that ended before Shutdown


@dataclass(frozen=True)
class Terms:
    blank: Result  # names what is judged. With an injection, the question is whether it survived
    suppressions: Sequence[Suppression] = ()
    baseline: Baseline = field(default_factory=Baseline)
    natural: Sequence[Finding] = ()  # what the same app drew with nothing injected
    expectation: Expectation | None = None
    ended_on_purpose: bool = False  # the profiler called abort or exit
    accepted: Sequence[Finding] = ()  # these have their excuse from another scenario
    corpus: str | None = None  # for a shape, the ID of the scenario that runs all shapes

    def weighed(self, found: Iterable[Finding]) -> tuple[Finding, ...]:
        """Those that belong in the result, each marked if the user has accepted it."""
        if injection := self.blank.injection:
            if injection.kind == "malloc":
                found = shortage.excused(list(found), on_purpose=self.ended_on_purpose)
            natural = {finding.cause for finding in self.natural}
            sited = (_sited(finding, injection.site) for finding in found)
            found = (f for f in sited if f.cause not in natural and not _is_giving_up(f))
        listed = [self._with_own_fix(finding) for finding in found]
        keys = [Key.of(finding, self.blank) for finding in listed]
        known = self.baseline.knows(keys)
        for number, finding in enumerate(listed):
            if self.corpus and not (known[number] or finding.is_ending):
                known[number] = self.baseline.knows_for_corpus(keys[number], self.corpus)
        return tuple(map(self._excused, listed, known))

    def _with_own_fix(self, finding: Finding) -> Finding:
        fix = finding.special_fix or finding.rule.special_fix_under(self.blank.cell.os)
        return dataclasses.replace(finding, special_fix=fix)

    def _excused(self, finding: Finding, is_known: bool) -> Finding:
        for number, listed in enumerate(self.suppressions):
            if listed.covers(finding.rule.id, self.blank.id, finding.method):
                excuse = f"suppressed at {listed.where}: {listed.reason}"
                return dataclasses.replace(finding, suppression=number, excuse=excuse)
        if is_known:
            return dataclasses.replace(finding, excuse=KNOWN)
        for each in self.accepted:
            if dataclasses.replace(each, excuse="", suppression=None) == finding:
                return each
        return finding


def _sited(finding: Finding, injected: tuple[Frame, ...]) -> Finding:
    """An ending may have no site. With the injection's, a baseline can tell two apart."""
    if finding.place or not (finding.is_ending and injected):
        return finding
    related = finding.related
    if finding.stack and finding.stack_stands_alone:
        related = (Related("the thread that crashed", finding.stack), *related)
    return dataclasses.replace(finding, stack=injected, unplaced=False, related=related)


def _is_giving_up(finding: Finding) -> bool:
    """To give up cleanly is to survive, in Initialize too. An undefined symbol ends the app."""
    return finding.means_not_loaded and finding.rule.id != "load.unresolved-symbol"
