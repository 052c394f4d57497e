"""Says in a profiler author's words what a check file's EXERCISES lines asked for in vain."""

from collections.abc import Sequence

from corcheck.model import features
from corcheck.model.result import Lack, Why
from corcheck.model.tally import Tally

NO_REWRITE = Lack(
    Why.PASSED_OVER, "the profiler did not rewrite the scenario's methods", features.REWRITING.name
)
NO_TIERING = Lack(
    Why.UNUSED,
    "the profiler's mask turns tiered compilation off, so nothing is compiled again",
    "tiered compilation",
)
SIGNALS = "signal handlers"
_NO_HOOK = Lack(
    Why.PASSED_OVER, "the profiler did not hook the scenario's methods", features.HOOKS.name
)
_RECOMPILED = 'RewriteReached stage="recompiled"'
_HOOKS = {"ENTER": "an enter hook", "LEAVE": "a leave hook", "TAILCALL": "a tailcall hook"}
_PATHS = {"DIRECT": "that compiled code calls directly", "STUB": "that the runtime's stub calls"}
# The layer's own events that are no callbacks.
_DEEDS = {
    "RewriteReached": ("rewrite", "a method that then ran"),
    "Soaked": ("run", "a whole soak under --watch leak"),
    "SubjectEnumerated": ("enumerate", "what was already loaded"),
    "SubjectSampled": ("take", "a sample while the scenario waited"),
    "SampledModuleUnloaded": ("let", "the sampled module unload"),
    "SignalHandled": ("handle", "a signal"),
}
# Neither a flag nor a call of the API shows these, so the missing event is all the evidence.
_HABITS = {
    "SignalHandled": SIGNALS,
    "LoadAsNotificationOnly": "notification-only loading",
}
_HOOK_STYLES = {"DIRECT": "direct hooks", "STUB": "hooks that the runtime's stub calls"}
_ANSWERS = {"should_inline=true": "allow", "should_inline=false": "forbid"}
_TOPICS = (
    "function",
    "class",
    "object",
    "module",
    "assembly",
    "thread",
    "provider",
    "key",
    "handle",
)


def events(prefixes: Sequence[str]) -> tuple[str, ...]:
    """Without the arguments, which differ for each scenario that needs the same event."""
    return tuple(dict.fromkeys(p if p == _RECOMPILED else p.partition(" ")[0] for p in prefixes))


def describe(lines: Sequence[Sequence[str]]) -> str:
    """Any one of a line's prefixes would have met it."""
    return "the profiler did not " + ", nor ".join(dict.fromkeys(map(_line, lines)))


def explain(unmet: Sequence[Sequence[str]], mask: str | None, tally: Tally) -> tuple[Lack, str]:
    """What one run lacked, and the reason to give for it. An unused feature explains the most."""
    used = features.in_use([mask], tally)
    found = [_lack(line, used, tally) for line in unmet]
    lack = next((each for each in found if each.why is Why.UNUSED), found[0])
    missed = describe(unmet)
    if lack.why is Why.UNUSED and lack.feature not in _HABITS.values():
        return lack, f"{lack.words}, so it {missed.removeprefix('the profiler ')}"
    return lack, missed


def _lack(prefixes: Sequence[str], used: Sequence[features.Feature], tally: Tally) -> Lack:
    names = [prefix.partition(" ")[0] for prefix in prefixes]
    needed = list(dict.fromkeys(map(features.of, names)))
    if habit := _HABITS.get(names[0]):
        return Lack(Why.UNUSED, describe([names]), habit)
    if features.HOOKS in needed and features.HOOKS in used:
        calls = {each.method for each in tally.activities}
        style = "DIRECT" if "SetEnterLeaveFunctionHooks3" in calls else "STUB"
        paths = {_arguments(prefix).get("path") for prefix in prefixes}
        if len(paths) == 1 and (path := paths.pop()) in _HOOK_STYLES and path != style:
            other = _HOOK_STYLES[path]
            return Lack(Why.UNUSED, f"the profiler does not use {other}", other)
        if any(name.startswith("SetFunctionIDMapper") for name in calls):
            return _NO_HOOK
    first, *others = needed
    # A rewriter that leaves these methods alone may show no sign of itself in this run.
    if first is features.REWRITING:
        return NO_REWRITE
    others = [each for each in others if each is not features.REWRITING]
    if first and not any(each is None or each in used for each in (first, *others)):
        return Lack(Why.UNUSED, unused(first), first.name)
    return Lack(Why.OTHER, describe([events(prefixes)]))


def unused(feature: features.Feature) -> str:
    if not feature.flags:
        return f"the profiler does not use {feature.name} (it never called {feature.calls[0]})"
    verb = "use" if feature is features.HOOKS else "monitor"
    return (
        f"the profiler does not {verb} {feature.name} (no COR_PRF_{feature.flags[0]} in its mask)"
    )


def _line(prefixes: Sequence[str]) -> str:
    paths = {_arguments(each).get("path") for each in prefixes if each.startswith("HookChecked")}
    path = _PATHS.get(paths.pop() or "", "") if len(paths) == 1 else ""
    by_verb: dict[str, dict[str, None]] = {}
    for verb, what in (_deed(prefix, path) for prefix in prefixes):
        by_verb.setdefault(verb, {})[what] = None
    return ", or ".join(f"{verb} {' or '.join(what)}".rstrip() for verb, what in by_verb.items())


def _deed(prefix: str, path: str) -> tuple[str, str]:
    event, arguments = prefix.partition(" ")[0], _arguments(prefix)
    if event == "HookChecked":
        function = _name(arguments.get("function", ""))
        hook = _HOOKS.get(arguments.get("hook", ""), "a hook")
        return "run", " ".join(filter(None, (hook, path, function and f"in {function}")))
    if event == "ILReplaced":
        return "rewrite", _name(arguments.get("method", "")) or "a method"
    if prefix == _RECOMPILED:
        return "have", "its new body compiled a second time"
    if event == "SubjectUnloaded":
        return "detach", f"{arguments['detach']} times" if "detach" in arguments else ""
    if event == "JITInlining" and (answer := _ANSWERS.get(prefix.rpartition(" ")[2])):
        return answer, f"the inlining of {_name(arguments.get('callee', 'a method'))}"
    topic = next((_name(arguments[key]) for key in _TOPICS if key in arguments), "")
    if arguments.get("reason") == "FOR_GC":
        topic = "a collection"
    return _DEEDS.get(event, ("receive", f"{event} for {topic}" if topic else prefix))


def _arguments(prefix: str) -> dict[str, str]:
    return {key: value for key, _, value in (word.partition("=") for word in prefix.split()[1:])}


def _name(start: str) -> str:
    return start.partition("(")[0].rstrip("<:.+")
