"""Says in a profiler author's words what a check file's EXERCISES lines asked for in vain."""

from collections.abc import Sequence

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


def events(prefixes: Sequence[str]) -> tuple[str, ...]:
    """Without the arguments, which differ for each scenario that needs the same event."""
    return tuple(dict.fromkeys(p if p == _RECOMPILED else p.partition(" ")[0] for p in prefixes))


def describe(lines: Sequence[Sequence[str]]) -> str:
    """Any one of a line's prefixes would have met it."""
    return "the profiler did not " + ", nor ".join(dict.fromkeys(map(_line, lines)))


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
    return _DEEDS.get(event, ("receive", prefix))


def _arguments(prefix: str) -> dict[str, str]:
    return {key: value for key, _, value in (word.partition("=") for word in prefix.split()[1:])}


def _name(start: str) -> str:
    return start.partition("(")[0].rstrip("<:.")
