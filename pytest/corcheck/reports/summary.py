"""What the profiler was seen to do and what it left untested: in a few lines, or in full."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from corcheck.base.errors import Status
from corcheck.base.text import counted, fitted, one_line
from corcheck.judge.gate.demands import methods_rewritten
from corcheck.judge.gate.review import Review
from corcheck.model import features
from corcheck.model.result import Outcome, Result, Why
from corcheck.reports import reach, unexercised
from corcheck.reports.account import Account

_ABOUT_AIM = (Why.UNAIMED, Why.MAYBE_UNAIMED)


class Worth(IntEnum):
    """When a passing run has too much to say, the lines of least worth go."""

    DETAIL = 0
    CONTEXT = 1
    FACT = 2
    CAVEAT = 3  # a pass would seem better without it, so it always stays


@dataclass(frozen=True)
class Note:
    text: str
    worth: Worth = Worth.CAVEAT


def within(notes: Sequence[Note], room: int) -> list[Note]:
    spare = (note for note in reversed(notes) if note.worth < Worth.CAVEAT)
    dropped = sorted(spare, key=lambda note: note.worth)[: max(len(notes) - room, 0)]
    return [note for note in notes if note not in dropped]


def of_scenarios(account: Account, *, verbose: bool) -> tuple[list[str], list[Note]]:
    """The long entries and the short notes. If nothing was tested, the causes are the news."""
    results = account.results
    in_full = verbose or account.status == Status.NOTHING_TESTED
    parts = [unexercised.in_full(account), _why_unrewritten(results)] if in_full else []
    if verbose or (account.status != Status.PASSED and reach.corpus_rejections(results)):
        parts.append(reach.corpus(results))
    notes = [*seen(account, verbose=verbose), *([] if in_full else _not_exercised(account))]
    entries, unchecked = of_rules(account, verbose=verbose)
    return [*("\n".join(lines) for lines in parts if lines), *entries], [*notes, *unchecked]


def of_rules(account: Account, *, verbose: bool) -> tuple[list[str], list[Note]]:
    """What the layer did and did not check, and what of the user's exceptions was idle."""
    is_watched, dropped = reach.was_watched(account.results), account.tally.findings_dropped
    lost = f"not shown: {counted(dropped, 'more finding')}, for which the layer had no room"
    notes = [Note(lost)] if dropped else []
    if verbose:
        parts = reach.inventories(account.tally, account.systems) if is_watched else []
        parts.append(reach.no_longer_seen(account.review))
        return ["\n".join(lines) for lines in parts if lines], notes
    if is_watched:
        times = reach.times_checked(account.tally).values()
        share = f"{sum(not number for number in times)} of {len(times)} rules"
        notes.append(Note(f"not checked: {share}; --verbose lists them, and the costs", Worth.FACT))
    if unwatched := reach.unwatched(account.tally):
        families = dict.fromkeys(note.partition(":")[0] for note in unwatched)
        end = f" ({', '.join(families)})" * (len(families) > 1)
        notes.append(Note(fitted("not watched: ", unwatched, end, between="; ")))
    return [], [*notes, *_no_longer_seen(account.review)]


def seen(account: Account, *, verbose: bool) -> list[Note]:
    deeds = _deeds(account)
    if not deeds:
        return []
    # The counts have told of these two.
    told = (features.REWRITING, features.HOOKS)
    names = [each.name for each in features.seen_in(account.tally) if each not in told]
    return [_naming(f"seen: {', '.join(deeds)}{'; ' * bool(names)}", names, verbose)]


def _deeds(account: Account) -> list[str]:
    """What the profiler was seen to do, in figures."""
    counts = (
        (methods_rewritten(account.results), "method", " rewritten"),
        (sum(account.tally.calls("hook").values()), "hook call", ""),
        (sum(account.tally.calls("callback").values()), "callback", ""),
        (sum(account.tally.calls("api").values()), "API call", ""),
    )
    return [f"{n:,} {noun}{'s' * (n != 1)}{done}" for n, noun, done in counts if n]


def unused_features(account: Account, *, verbose: bool) -> list[Note]:
    """For a user's app, which has no scenarios that could go unexercised."""
    used = set(features.seen_in(account.tally))
    if not methods_rewritten(account.results):  # it may have asked, or tried
        used.discard(features.REWRITING)
    here = [each for each in features.ALL if each.os in (None, *account.systems)]
    names = [each.name for each in here if each not in used]
    is_known = names and reach.was_watched(account.results)
    return [_naming("not seen, so not tested: ", names, verbose)] if is_known else []


def _naming(start: str, names: Sequence[str], verbose: bool) -> Note:
    return Note(start + ", ".join(names) if verbose else fitted(start, names), Worth.FACT)


def by_reason(results: Sequence[Result], outcome: Outcome) -> list[Note]:
    """One line for all that have this OUTCOME."""
    groups: dict[str, list[Result]] = {}
    for result in results:
        if result.outcome is outcome and not result.needs_attention:
            groups.setdefault(result.reason.partition("\n")[0], []).append(result)
    ordered = sorted(groups.items(), key=lambda item: -len(item[1]))
    parts = [
        f"{own[0].label}{f' and {len(own) - 1} more' * (len(own) > 1)}: {reason or 'no reason'}"
        for reason, own in ordered
    ]
    # The last line counts them in any case.
    start = f"{outcome.value.replace('-', ' ')}: "
    return [Note(fitted(start, parts, between="; "), Worth.CONTEXT)] if parts else []


def _not_exercised(account: Account) -> list[Note]:
    found = unexercised.causes(account)
    notes = [Note(unexercised.headline(found))] if found else []
    for why, own in unexercised.by_kind(found).items():
        worth = Worth.DETAIL if why is Why.OTHER else Worth.CONTEXT
        notes.append(
            Note(unexercised.in_brief(why, own), Worth.CAVEAT if why in _ABOUT_AIM else worth)
        )
    return notes


def _why_unrewritten(results: Sequence[Result]) -> list[str]:
    why = reach.why_unrewritten(results)
    heading = "nothing that was offered was rewritten:"
    return [heading, *reach.wrapped(one_line(why), "  ")] if why else []


def _no_longer_seen(review: Review) -> list[Note]:
    lines = reach.no_longer_seen(review)
    if len(lines) <= 1:
        return [Note(fitted("", [line])) for line in lines]
    gone = f"{counted(len(review.fixed), 'finding')} in the baseline, but not seen"
    if not review.stale:
        rules = dict.fromkeys(finding["rule"] for finding in review.fixed)
        return [Note(fitted(f"{gone}: ", list(rules)))]
    start = f"{counted(len(review.stale), 'stale suppression')}, which matched nothing: "
    rules = dict.fromkeys(each.rule for each in review.stale)
    return [Note(fitted(start, list(rules), f"; {gone}" * bool(review.fixed)))]
