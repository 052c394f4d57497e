"""Sorts failures by cause, so that each cause is shrunk and reported once.

A finding of the layer's has a rule and a call site, which name its cause. A wrong result has
neither, and nor has a crash in the generated code. Its cause is named by one feature of the shrunk
method: the one that best tells the methods that failed from those that did not.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from corcheck.fuzz.saving import Saved
from corcheck.fuzz.trial import Counts, Failure

HINTS = "hints"  # the group of features that only help to name a cause
_CLEAR = 0.3  # a correlation that no commonplace feature has
_FEW = 5  # fewer failures may share a feature by chance


@dataclass(frozen=True)
class Cause:
    saved: Saved
    feature: str | None  # None if no feature of the shrunk method is commoner among the failures
    failures: list[Failure]
    agreed: int  # methods that have the feature, and did not fail


@dataclass(frozen=True)
class Sorting:
    causes: list[Cause]
    repeats: list[Saved]  # each turned out to have an earlier one's cause
    unexplained: list[Failure]


def is_nameless(failure: Failure) -> bool:
    return failure.finding.is_ending and not failure.finding.place and failure.slot is not None


def sort(failures: Sequence[Failure], saved: Sequence[Saved], counts: Counts) -> Sorting:
    causes: list[Cause] = []
    repeats, left = [], list(failures)
    for each in sorted(saved, key=lambda each: is_nameless(each.failure)):
        cause = (_nameless if is_nameless(each.failure) else _named)(each, left, causes, counts)
        if cause is None:
            repeats.append(each)
        else:
            causes.append(cause)
        # A repeat's failures go to the cause that it repeats.
        explained = {id(failure) for cause in causes for failure in cause.failures}
        left = [failure for failure in left if id(failure) not in explained]
    return Sorting(causes, repeats, left)


def _named(
    saved: Saved, left: Sequence[Failure], earlier: Sequence[Cause], counts: Counts
) -> Cause | None:
    """One mistake may break one rule here and another there, and give a wrong result elsewhere."""
    own = [each for each in left if each.finding.cause == saved.failure.finding.cause]
    for cause in earlier:
        is_shared = all(cause.feature in each.features for each in (saved, *own))
        if is_shared and _is_sure(len(cause.failures) + len(own), cause.agreed):
            cause.failures.extend(own)
            return None
    feature, _ = _telling(saved, own, counts)
    agreed = counts.harmless[feature] if feature else counts.agreed
    if feature and _is_sure(len(own), agreed):
        own += [each for each in left if is_nameless(each) and feature in each.features]
    return Cause(saved, feature, own, agreed)


def _is_sure(failed: int, agreed: int) -> bool:
    """If most methods with a feature fail, one more such failure is no news."""
    return failed >= max(agreed, _FEW)


def _nameless(
    saved: Saved, left: Sequence[Failure], earlier: Sequence[Cause], counts: Counts
) -> Cause | None:
    """None if the failure repeats an earlier cause, which then takes its like."""
    pool = [each for each in left if is_nameless(each)]
    feature, correlation = _telling(saved, pool, counts)
    own = [each for each in pool if feature in (None, *each.features) or each is saved.failure]
    for cause in earlier:
        has_feature = any(map(is_nameless, cause.failures)) and cause.feature in (
            None,
            *saved.features,
        )
        if has_feature or any(each is saved.failure for each in cause.failures):
            # Shrinking may have slipped from another cause to this one.
            cause.failures.extend(e for e in own if correlation >= _CLEAR or e is saved.failure)
            return None
    return Cause(saved, feature, own, counts.harmless[feature] if feature else counts.agreed)


def _telling(saved: Saved, failures: Sequence[Failure], counts: Counts) -> tuple[str | None, float]:
    """The feature that correlates best with failing, and its phi coefficient."""
    having = Counter(name for each in failures for name in each.features & saved.features)

    def correlation(name: str) -> float:
        failed, agreed, total = having[name], counts.harmless[name], len(failures) + counts.agreed
        spread = len(failures) * counts.agreed * (failed + agreed) * (total - failed - agreed)
        return (failed * counts.agreed - agreed * len(failures)) / math.sqrt(spread or math.inf)

    # Of equals, the first in this order is the most exact: a hint comes last.
    names = sorted(having, key=lambda name: (name.startswith(HINTS), name))
    best = max(names, key=correlation, default=None)
    return (best, correlation(best)) if best and correlation(best) > 0 else (None, 0.0)
