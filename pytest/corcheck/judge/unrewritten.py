"""Says why a subject rewrote none of the methods that it was offered, from what it did instead."""

from collections import Counter
from collections.abc import Collection

from corcheck.base.text import listed
from corcheck.model.result import REJECTED, REPLACED, STAGES, SubjectDetails
from corcheck.model.summary import Summary
from corcheck.model.tally import Tally

_CUES = {"MONITOR_JIT_COMPILATION", "MONITOR_MODULE_LOADS", "ENABLE_REJIT"}
_NOT_AIMED = (
    "If it instruments only chosen methods, aim it: it has no set-up command, so nothing told it"
    " of these. A config's [setup] command gets their list in CORCHECK_TARGETS."
)
_AIMED = (
    "Check that the set-up command passes on each method of CORCHECK_TARGETS in the profiler's own"
    " spelling. If the profiler starts slowly, have the app wait for it with [ready]."
)


def why(
    seen: SubjectDetails | Summary, offered: Collection[str] | None, *, aimed: bool
) -> str | None:
    """None if it did rewrite one, or did not load. The words are the same for any number of runs.

    OFFERED has the file names of the methods' modules, or is None for any module. AIMED says that
    the subject has a set-up command.
    """
    if seen.mask is None or not (seen.ready if isinstance(seen, Summary) else seen.loaded):
        return None
    stages = {each.stage for each in seen.rewrites if offered is None or each.module in offered}
    if stages & {REPLACED, REJECTED}:
        return None
    calls: Counter[str] = Counter()
    for activity, usage in seen.tally.activities.items():
        calls[activity.method] += usage.calls
    mask, advice = set(seen.mask.split("|")), _AIMED if aimed else _NOT_AIMED
    elsewhere = sorted({each.module for each in seen.rewrites if each.stage == REPLACED})
    asked = calls["RequestReJIT"] + calls["RequestReJITWithInliners"]

    if elsewhere and STAGES[0] not in stages:
        return f"The profiler rewrote only methods of {listed(elsewhere, 3)}. {advice}"
    if calls["SetILFunctionBody"] and not (elsewhere and asked):
        return (
            "The profiler called SetILFunctionBody, but each call either failed or gave a method"
            " the body that it already had."
        )
    if asked:
        return f"The profiler requested a ReJIT, but {_what_became_of_rejit(calls, mask)}"
    if calls["GetILFunctionBody"]:
        return f"The profiler read bodies with GetILFunctionBody, but set none. {advice}"
    if calls["JITCompilationStarted"] or calls["ModuleLoadFinished"]:
        event = "compilation" if calls["JITCompilationStarted"] else "module's load"
        return (
            f"The profiler was told of each {event}, but never read a method's body or requested"
            f" a ReJIT. {advice}"
        )
    if not mask & _CUES:
        return (
            "The profiler's event mask has none of COR_PRF_MONITOR_JIT_COMPILATION,"
            " COR_PRF_MONITOR_MODULE_LOADS and COR_PRF_ENABLE_REJIT. That is as it should be if"
            " it does not rewrite IL."
        )
    return f"The profiler never read a method's body or requested a ReJIT. {advice}"


def needs_aim(said: str) -> bool:
    """Whether what why() has SAID leaves open that the profiler only has to be aimed."""
    return said.endswith((_AIMED, _NOT_AIMED))


def shows_intent(masks: Collection[str | None], tally: Tally) -> bool:
    """Whether the profiler did what only one that rewrites IL has a use for."""
    calls = {each.method for each in tally.activities}
    reads = {"GetILFunctionBodyAllocator", "GetILFunctionBody", "SetILFunctionBody"}
    return bool(calls & reads) or any("ENABLE_REJIT" in (mask or "") for mask in masks)


def gets_cues(masks: Collection[str | None]) -> bool:
    """Whether the profiler is told of anything on which it could rewrite a method."""
    return any(_CUES.intersection((mask or "").split("|")) for mask in masks)


def _what_became_of_rejit(calls: Counter[str], mask: Collection[str]) -> str:
    if "ENABLE_REJIT" not in mask:
        return "its event mask lacks COR_PRF_ENABLE_REJIT."
    if calls["GetReJITParameters"]:
        return "gave these methods no new body in GetReJITParameters."
    if calls["ReJITError"]:
        return "the runtime refused it; ReJITError has the HRESULT."
    return (
        "GetReJITParameters never came: the request failed, or named no method that was called"
        " afterwards. If the profiler asks late, --env CORCHECK_REJIT_WAIT=SECONDS waits longer."
    )
