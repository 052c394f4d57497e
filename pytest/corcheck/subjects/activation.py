"""What in an environment stops or diverts the load of a profiler, as one runtime reads it."""

import difflib
import os
import re
from collections.abc import Iterator, Mapping

from corcheck.base.text import clipped
from corcheck.model.subject import Subject
from corcheck.runtimes.lookup import CLSID, ENABLE, ENABLE_LISTED, LIST, PATH, SWITCHES, Lookup
from corcheck.subjects import clsid
from corcheck.subjects.cause import Cause
from corcheck.system.wine import paths

_OTHER_PREFIXES = {"DOTNET_": "load.dotnet-prefix", "COR_": "load.cor-prefix"}
_NUMBER = re.compile(r"\s*[+-]?(?:0[xX])?([0-9A-Fa-f]+)", re.ASCII)

Variables = Mapping[str, str]


def library_in(variables: Variables, lookup: Lookup) -> str:
    """The path that is meant, if under a wrong prefix. Empty if there is none."""
    return lookup.path(respelled(variables, lookup))


def clsid_in(variables: Variables, lookup: Lookup) -> str:
    return lookup.value(respelled(variables, lookup), CLSID)


def is_enabled(variables: Variables, lookup: Lookup) -> bool:
    return bool(_number(lookup.value(variables, ENABLE))) and not any(_switched_off(variables))


def listed(variables: Variables, lookup: Lookup) -> list[str]:
    """The paths of the notification profilers that the runtime tries."""
    if not _number(lookup.value(variables, ENABLE_LISTED)) or any(_switched_off(variables)):
        return []
    entries = lookup.value(variables, lookup.form(variables, LIST)).split(";")
    return [entry.partition("=")[0] for entry in entries if "=" in entry]


def same_file(one: str, other: str) -> bool:
    return os.path.realpath(paths.on_host(one)) == os.path.realpath(paths.on_host(other))


def with_subject(variables: Variables, subject: Subject) -> dict[str, str]:
    """Fills in what is unset. What is set stays, as it would for an app started from here."""
    activation = {ENABLE: "1", CLSID: subject.clsid, PATH: str(subject.library)}
    return {**variables, **{n: v for n, v in activation.items() if not variables.get(n)}}


def respelled(variables: Variables, lookup: Lookup) -> dict[str, str]:
    """With the variables that have a wrong prefix put right."""
    result = dict(variables)
    for prefix in _OTHER_PREFIXES:
        pairs = _misspelled(result, prefix, lookup)
        result |= {right: variables[wrong] for wrong, right in pairs}
    return result


def repaired(variables: Variables, identity: str, lookup: Lookup) -> dict[str, str]:
    """With nothing left in the way, so that the library's own problems can show."""
    mended = {lookup.name(variables, ENABLE): "1", lookup.name(variables, CLSID): identity}
    mended |= {f"DOTNET_{setting}": "1" for setting, _ in _switched_off(variables)}
    return {**variables, **mended}


def intended_clsid(text: str) -> str | None:
    return clsid.normalized(text.strip().strip("\"'"))


def wrong_prefixes(variables: Variables, lookup: Lookup) -> Iterator[Cause]:
    for prefix, rule in _OTHER_PREFIXES.items():
        if pairs := _misspelled(variables, prefix, lookup):
            wrong, right = (", ".join(names) for names in zip(*pairs, strict=True))
            until = " before .NET 11" * (prefix == "DOTNET_")
            message = f"the runtime does not read {wrong}{until}"
            yield Cause(rule, message, f"Set {right} instead.")


def obstacles(
    variables: Variables, subject: Subject | None, lookup: Lookup, pathless: Cause | None = None
) -> Iterator[Cause]:
    """PATHLESS is what it means that no path is set, if the runtime then looks elsewhere."""
    for _, name in _switched_off(variables):
        yield Cause("load.diagnostics-off", f"{_show(variables, name)} turns profilers off")
    if not any(lookup.value(variables, each) for each in (ENABLE, CLSID, *lookup.forms(PATH))):
        fix = f"Set {ENABLE}=1, {CLSID} and {PATH}; or give doctor --profiler and --clsid."
        yield Cause("load.not-enabled", "this environment names no main profiler", fix)
        return
    if not _number(lookup.value(variables, ENABLE)):
        name = lookup.name(variables, ENABLE)
        problem = f"{_show(variables, name)} leaves profiling off{_despite(variables, name)}"
        fix = f"Set {name}=1." * (name != ENABLE)
        yield Cause("load.not-enabled", _unless_unset(variables, name, problem, lookup), fix)
    yield from _clsid(variables, subject, lookup)
    if not lookup.path(variables):
        yield pathless or Cause("load.missing-file", unset_path(variables, lookup))
    yield from _paths(variables, subject, lookup)


def unset_path(variables: Variables, lookup: Lookup) -> str:
    unread = [f"{PATH}_{suffix}" for suffix in ("32", "ARM64", "ARM32")]
    if name := next(filter(variables.get, unread), None):
        return f"{PATH} is not set; {name} is, but a 64-bit {lookup.arch} app does not read it"
    return _unless_unset(variables, PATH, "", lookup)


def _clsid(variables: Variables, subject: Subject | None, lookup: Lookup) -> Iterator[Cause]:
    name, written = lookup.name(variables, CLSID), lookup.value(variables, CLSID)
    if subject and not clsid.runtime_accepts(subject.clsid):
        yield Cause("load.malformed-clsid", clsid.complaint(subject.clsid))
    elif not clsid.runtime_accepts(written):
        meant = intended_clsid(written)
        if meant is None:
            flaw = "is not a GUID"
        else:
            flaw = "has something outside its braces" if "{" in written else "has no braces"
        problem = f"{_show(variables, name)} {flaw}{_despite(variables, name)}"
        message = _unless_unset(variables, name, problem, lookup)
        yield Cause("load.malformed-clsid", message, f"Set {name}='{meant}'." if meant else "")


def _paths(variables: Variables, subject: Subject | None, lookup: Lookup) -> Iterator[Cause]:
    name, path = lookup.path_name(variables), lookup.path(variables)
    is_general = lookup.form(variables, PATH) == PATH
    if subject:
        beaten = [] if is_general else [str(subject.library)]
    else:
        losers = (*lookup.names(lookup.form(variables, PATH)), *lookup.names(PATH))
        beaten = [variables[each] for each in losers if variables.get(each)]
    if other := next((each for each in beaten if not same_file(path, each)), None):
        fix = f"Unset {name}, or set both variables to the same library."
        yield Cause("load.path-overridden", f"{_show(variables, name)} wins over {other}", fix)
    if subject:
        others = []
        named, own = intended_clsid(lookup.value(variables, CLSID)), intended_clsid(subject.clsid)
        if named and own and named != own:
            others.append(_show(variables, lookup.name(variables, CLSID)))
        if path and is_general and not same_file(path, str(subject.library)):
            others.append(_show(variables, name))
        if others:
            message = f"an app started here is given another profiler: {', '.join(others)}"
            yield Cause("load.slot-taken", message)


def _despite(variables: Variables, name: str) -> str:
    usual = name.replace("DOTNET_", "CORECLR_", 1)
    return f", and wins over {usual}" * bool(usual != name and variables.get(usual))


def _misspelled(variables: Variables, prefix: str, lookup: Lookup) -> list[tuple[str, str]]:
    """Agents set several spellings at once, so only one that stands alone counts."""
    missing = [each for each in (ENABLE, CLSID) if not lookup.value(variables, each)]
    missing += [] if lookup.path(variables) else reversed(lookup.forms(PATH))
    pairs = [(name.replace("CORECLR_", prefix), name) for name in missing]
    return [(wrong, right) for wrong, right in pairs if variables.get(wrong)]


def _switched_off(variables: Variables) -> Iterator[tuple[str, str]]:
    """Each setting that is off, with the variable that says so."""
    for setting in SWITCHES:
        name = f"DOTNET_{setting}" if variables.get(f"DOTNET_{setting}") else f"COMPlus_{setting}"
        if _number(variables.get(name, "")) == 0:
            yield setting, name


def _number(text: str) -> int | None:
    """The runtime takes the leading hexadecimal digits: 'true' is nothing, and 'false' is 0xfa."""
    match = _NUMBER.match(text)
    return int(match[1], 16) if match and int(match[1], 16) < 1 << 32 else None


def _unless_unset(variables: Variables, name: str, problem: str, lookup: Lookup) -> str:
    if variables.get(name):
        return problem
    read = {n for each in (ENABLE, CLSID, *lookup.forms(PATH)) for n in lookup.names(each)}
    strangers = {n.upper(): n for n in variables if n not in read}
    likely = (difflib.get_close_matches(n, strangers, 1, 0.85) for n in lookup.names(name))
    near = next(filter(None, likely), None)
    hint = f"; {strangers[near[0]]} is, but the runtime does not read it here" if near else ""
    return f"{name} is not set{hint}"


def _show(variables: Variables, name: str) -> str:
    return f"{name}='{clipped(variables.get(name, ''))}'"
