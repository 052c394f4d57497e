"""Whether a load failed because the dynamic loader would not open the library."""

from collections.abc import Collection

# The loader names the first of these that it meets, whatever else is wrong.
LOADER_RULES = ("load.wrong-architecture", "load.missing-dependency", "load.unresolved-symbol")
_UNOPENED = (*LOADER_RULES, "load.not-loaded")
# musl may crash as it words this refusal, before any of the library's code has run.
_FATAL_FLAW = "load.initial-exec-tls"
_NO_ENTRY = "load.no-entry-point"
_NO_FILE = "load.missing-file"


def symptoms(flaws: Collection[str], seen: Collection[str]) -> tuple[str, ...]:
    """The rules that only restate a refusal; none if the load failed later.

    FLAWS are the rules that the file breaks, and SEEN those that the failed run showed.
    """
    is_fatal = _FATAL_FLAW in flaws
    rules = (*_UNOPENED, "load.initialize-crashed") if is_fatal else _UNOPENED
    # Wine opens a program or a managed assembly, and the runtime then finds no entry point.
    if {"load.wrong-architecture", _NO_ENTRY}.intersection(flaws) and _NO_ENTRY in seen:
        return (*rules, _NO_ENTRY)
    if _NO_FILE in flaws and _NO_FILE in seen:  # Windows' error names no file
        return (*rules, _NO_FILE)
    went_further = any(rule.startswith("load.") and rule not in rules for rule in seen)
    was_refused = any(rule in _UNOPENED for rule in seen) or (is_fatal and not went_further)
    return rules if was_refused else ()
