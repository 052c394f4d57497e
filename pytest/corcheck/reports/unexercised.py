"""Why scenarios were not exercised, seen from the whole run, and what they showed all the same."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from corcheck.base.text import clipped, counted, fitted, listed, one_line
from corcheck.judge import lacks, unrewritten
from corcheck.judge.gate.demands import methods_rewritten
from corcheck.model import features
from corcheck.model.result import Lack, Outcome, Result, Why
from corcheck.reports import reach
from corcheck.reports.account import Account

TITLES = {
    Why.UNAIMED: "not aimed",
    Why.MAYBE_UNAIMED: "not aimed, or not used",
    Why.PASSED_OVER: "passed over by the profiler",
    Why.UNUSED: "for features that the profiler does not use",
    Why.OTHER: "for other reasons",
}
_AIM = "give its config a [setup] command, which gets the methods in CORCHECK_TARGETS"
_AIM_BETTER = "check that [setup] passes on each method of CORCHECK_TARGETS"
_SHOWED = "no error was found, and the app's results were right"
_SUBJECT = re.compile(r"^the (scenario|profiler) (is )?")
_HOOK_AREAS = ("hooks/", "arguments/")
_CAUSES_SHOWN = 25


@dataclass(frozen=True)
class Cause:
    why: Why
    feature: str
    words: str
    advice: str  # how to aim the profiler
    results: Sequence[Result]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(result.label for result in self.results))

    @property
    def results_right(self) -> int:
        return sum(bool(showed(result)) for result in self.results)


def causes(account: Account) -> list[Cause]:
    """Those that the user can do most about come first, and of those the commonest."""
    by_lack: dict[Lack, list[Result]] = {}
    for result in account.results:
        if result.outcome is Outcome.NOT_EXERCISED and not result.needs_attention:
            said = result.reason.partition("\n")[0] or "the profiler did not load"
            by_lack.setdefault(result.subject.lack or Lack(Why.OTHER, said), []).append(result)
    has_setup = bool(account.subject and account.subject.setup)
    found = []
    for lack, group in by_lack.items():
        meant, reasons = _in_whole_run(lack, account), {result.reason for result in group}
        is_plain = len(reasons) == 1 and meant.words == lack.words
        words = (reasons.pop().partition("\n")[0] if is_plain else "") or meant.words
        needs_aim = meant.why in (Why.UNAIMED, Why.MAYBE_UNAIMED)
        advice = (_AIM_BETTER if has_setup else _AIM) * needs_aim
        found.append(Cause(meant.why, meant.feature, words, advice, group))
    return sorted(found, key=lambda cause: (list(TITLES).index(cause.why), -len(cause.results)))


def _in_whole_run(lack: Lack, account: Account) -> Lack:
    """One scenario cannot show that a profiler has no use for a feature, or was not aimed."""
    results, tally = account.results, account.tally
    masks = {result.subject.mask for result in results}
    if lack == lacks.NO_REWRITE:
        said = reach.why_unrewritten(results)
        if said is None and methods_rewritten(results):
            return lack
        if not (unrewritten.shows_intent(masks, tally) or unrewritten.gets_cues(masks)):
            return Lack(Why.UNUSED, lacks.unused(features.REWRITING), lack.feature)
        if said and not unrewritten.needs_aim(said):
            return Lack(Why.OTHER, "the profiler tried to rewrite methods, in vain", lack.feature)
        is_sure = unrewritten.shows_intent(masks, tally)
        return Lack(Why.UNAIMED if is_sure else Why.MAYBE_UNAIMED, lack.words, lack.feature)
    if lack.why is Why.PASSED_OVER:
        hit = any(each.subject.exercised and each.id.startswith(_HOOK_AREAS) for each in results)
        return lack if hit else Lack(Why.UNAIMED, lack.words, lack.feature)
    used = [each.name for each in features.in_use(masks, tally)]
    used += [lacks.SIGNALS] * bool(tally.checks.get("signal.errno"))  # at each handler's end
    if lack.feature in used:
        return Lack(Why.OTHER, f"the profiler used {lack.feature} only elsewhere", lack.feature)
    return lack


def showed(result: Result) -> str:
    """What a scenario that was not exercised is still evidence of. Empty if nothing."""
    if result.outcome is not Outcome.NOT_EXERCISED or not result.subject.undisturbed:
        return ""
    callbacks = sum(result.subject.tally.calls("callback").values())
    got = f" and got {counted(callbacks, 'callback')}" * bool(callbacks)  # a shape counts none
    return f"the profiler was loaded{got}; {_SHOWED}"


def headline(found: Sequence[Cause]) -> str:
    total = sum(len(cause.results) for cause in found)
    sound = sum(cause.results_right for cause in found)
    share = f"in {sound} " if sound < total else "in each " * (total > 1)
    evidence = f"; {share}the profiler was loaded, {_SHOWED}" * bool(sound)
    return f"not exercised: {total}{evidence}"


def by_kind(found: Sequence[Cause]) -> dict[Why, list[Cause]]:
    return {why: own for why in TITLES if (own := [each for each in found if each.why is why])}


def in_brief(why: Why, own: Sequence[Cause]) -> str:
    """One line for all the causes of a kind."""
    start = f"  {sum(len(cause.results) for cause in own)} {TITLES[why]}"
    if advice := own[0].advice:
        return f"{start} ({', '.join(cause.feature for cause in own)}): {advice}"
    if why is Why.UNUSED:
        return fitted(f"{start}: ", list(dict.fromkeys(cause.feature for cause in own)))
    if why is Why.PASSED_OVER:
        names = dict.fromkeys(result.id for cause in own for result in cause.results)
        return fitted(f"{start}: ", list(names))
    if len(own) == 1 and len(own[0].results) == 1:
        return fitted(f"  {one_line(clipped(own[0].names[0], 60))}: ", [own[0].words])
    words = [f"{_SUBJECT.sub('', each.words)} ({len(each.results)})" for each in own]
    return fitted(f"{start}: ", words, between="; ")


def in_full(account: Account) -> list[str]:
    """Each cause, with the first of its scenarios."""
    found, lines = causes(account), []
    for why, own in by_kind(found).items():
        lines.append(f"  {sum(len(cause.results) for cause in own)} {TITLES[why]}:")
        for cause in own[:_CAUSES_SHOWN]:
            lines.append(one_line(f"    {listed(cause.names, 3)}: {clipped(cause.words, 400)}"))
        if len(own) > _CAUSES_SHOWN:
            lines.append("    and others; --json says what each lacked")
        lines += [f"    to aim it, {own[0].advice}"] * bool(own[0].advice)
    return [headline(found), *lines] if found else []


def as_json(account: Account) -> list[dict[str, object]]:
    return [
        {
            "kind": cause.why.value,
            "feature": cause.feature or None,
            "cause": cause.words,
            "advice": cause.advice or None,
            "scenarios": cause.names,
            "results_right": cause.results_right,
        }
        for cause in causes(account)
    ]
