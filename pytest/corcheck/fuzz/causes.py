"""Sorts failures by cause, so that each cause is shrunk and reported once.

A finding of the layer's has a rule and a call site, which name its cause. A wrong result has
neither, and nor has a crash in the generated code. Its cause is named by one feature of the shrunk
method: the one that best tells the methods that failed from those that did not.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from corcheck.fuzz.saving import Saved
from corcheck.fuzz.trial import Counts, Failure

HINTS = "hints"  # the group of features that only help to name a cause
_OF_THE_SLOT = ("methods", "types")  # shrinking cannot show that a failure needs these
_VALUE = " = "  # as in "the operand of ldc.i4 = 128"
_CLEAR = 0.3  # a correlation that no commonplace feature has
_FEW = 5  # fewer failures may share a feature by chance
_SECOND_OPINIONS = 3  # further failures to shrink for a cause whose feature is not clear


@dataclass(frozen=True)
class Cause:
    saved: Saved
    feature: str | None  # None if no feature of the shrunk method is commoner among the failures
    correlation: float
    failures: list[Failure]
    agreed: int  # methods that have the feature, and did not fail
    repeats: list[Saved] = field(default_factory=list)  # they turned out to have this cause too

    @property
    def is_clear(self) -> bool:
        return self.correlation >= _CLEAR and len(self.failures) >= _FEW


@dataclass(frozen=True)
class Sorting:
    causes: list[Cause]
    unexplained: list[Failure]
    doubtful: list[Failure]  # counted under a cause, but worth shrinking to be sure

    @property
    def repeats(self) -> list[Saved]:
        return [each for cause in self.causes for each in cause.repeats]


def is_nameless(failure: Failure) -> bool:
    """Those that may be the JIT's, which are warnings, go together."""
    found = failure.finding
    return found.is_ending and not (found.place or found.harmless) and failure.slot is not None


def sort(failures: Sequence[Failure], saved: Sequence[Saved], counts: Counts) -> Sorting:
    causes: list[Cause] = []
    left, nameless = list(failures), list(filter(is_nameless, failures))
    best = {id(s): _telling(s.features, nameless, counts) for s in saved if is_nameless(s.failure)}

    def order(each: Saved) -> tuple[bool, bool, float]:
        """A sharp feature goes first, lest a commonplace one take its failures. A method that also
        has another's feature, nearly as sharp, goes last: it may only be badly shrunk."""
        feature, correlation = best.get(id(each), (None, 0.0))
        least = max(_CLEAR, correlation / 2)
        rivals = {name for name, other in best.values() if name and other >= least}
        return id(each) in best, bool(each.features & rivals - {feature}), -correlation

    for each in sorted(saved, key=order):
        (_add_nameless if is_nameless(each.failure) else _add_named)(each, left, causes, counts)
        explained = {id(failure) for cause in causes for failure in cause.failures}
        left = [failure for failure in left if id(failure) not in explained]
    return Sorting(causes, left, [each for cause in causes for each in _doubtful(cause, counts)])


def _add_named(saved: Saved, left: Sequence[Failure], causes: list[Cause], counts: Counts) -> None:
    """One mistake may break one rule here and another there, and give a wrong result elsewhere."""
    own = [each for each in left if each.finding.cause == saved.failure.finding.cause]
    for cause in causes:
        is_shared = not saved.failure.finding.harmless and all(
            cause.feature in each
            for each in (saved.features, *(f.features for f in own if f.features))
        )
        if is_shared and _is_sure(len(cause.failures) + len(own), cause.agreed):
            cause.failures.extend(own)
            cause.repeats.append(saved)
            return
    feature, correlation = _telling(saved.features, own, counts)
    agreed = counts.harmless[feature] if feature else counts.agreed
    if feature and _is_sure(len(own), agreed) and not saved.failure.finding.harmless:
        own += [each for each in left if is_nameless(each) and feature in each.features]
    causes.append(Cause(saved, feature, correlation, own, agreed))


def _add_nameless(
    saved: Saved, left: Sequence[Failure], causes: list[Cause], counts: Counts
) -> None:
    pool = list(filter(is_nameless, left))
    feature, correlation = _telling(saved.features, pool, counts)
    own = [
        each
        for each in pool
        if each is saved.failure or (feature in each.features if feature else _is_like(each, saved))
    ]
    for cause in causes:
        if _repeats(saved, feature, cause):
            # Shrinking may have slipped from another cause to this one.
            cause.failures.extend(e for e in own if correlation >= _CLEAR or e is saved.failure)
            cause.repeats.append(saved)
            return
    for cause in causes:  # a commonplace feature may have taken the very failure that was shrunk
        if any(each is saved.failure for each in cause.failures):
            cause.failures[:] = [each for each in cause.failures if each is not saved.failure]
            own.append(saved.failure)
    agreed = counts.harmless[feature] if feature else counts.agreed
    causes.append(Cause(saved, feature, correlation, own, agreed))


def _repeats(saved: Saved, feature: str | None, cause: Cause) -> bool:
    if not (cause.feature and feature):
        is_like = any(_is_like(each, saved) for each in _nameless_of(cause))
        return is_like and (cause.feature in saved.features or cause.feature == feature)
    is_another_value = cause.feature.partition(_VALUE)[0] == feature.partition(_VALUE)[0]
    return any(_nameless_of(cause)) and (cause.feature in saved.features or is_another_value)


def _nameless_of(cause: Cause) -> Iterable[Failure]:
    return filter(is_nameless, cause.failures)


def _is_like(failure: Failure, saved: Saved) -> bool:
    """For want of a feature: both are wrong results, or both ended the app in one way."""
    ours, theirs = failure.finding, saved.failure.finding
    return (ours.rule.id, ours.of_one_method) == (theirs.rule.id, theirs.of_one_method)


def _is_sure(failed: int, agreed: int) -> bool:
    """If most methods with a feature fail, one more such failure is no news."""
    return failed >= max(agreed, _FEW)


def _doubtful(cause: Cause, counts: Counts) -> list[Failure]:
    """Those with the most telling feature that no shrunk method of the cause has."""
    shrunk, own = [cause.saved, *cause.repeats], list(_nameless_of(cause))
    if (
        _is_sure(len(own), cause.agreed)
        or len(shrunk) > _SECOND_OPINIONS
        or not cause.saved.features
    ):
        return []
    others = [each for each in own if all(each is not done.failure for done in shrunk)]
    unseen = frozenset().union(*(each.features for each in others))
    feature, correlation = _telling(
        unseen.difference(*(each.features for each in shrunk)), own, counts
    )
    if cause.is_clear and correlation < cause.correlation:
        return []
    return [each for each in others if feature in each.features]


def _telling(
    features: frozenset[str], failures: Sequence[Failure], counts: Counts
) -> tuple[str | None, float]:
    """The one of these features that correlates best with failing, and its phi coefficient."""
    having = Counter(name for each in failures for name in each.features & features)

    def correlation(name: str) -> float:
        failed, agreed, total = having[name], counts.harmless[name], len(failures) + counts.agreed
        spread = len(failures) * counts.agreed * (failed + agreed) * (total - failed - agreed)
        return (failed * counts.agreed - agreed * len(failures)) / math.sqrt(spread or math.inf)

    # Of equals, the first in this order is the most exact: a hint comes last.
    proven = (n for n, count in having.items() if count >= _FEW or not n.startswith(_OF_THE_SLOT))
    names = sorted(proven, key=lambda name: (name.startswith(HINTS), name))
    best = max(names, key=correlation, default=None)
    return (best, correlation(best)) if best and correlation(best) > 0 else (None, 0.0)
