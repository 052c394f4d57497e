"""What in an environment stops or diverts the load of a profiler, as the runtime reads it."""

import difflib
import os
import re
from collections.abc import Iterator, Mapping

from corcheck.base.text import clipped
from corcheck.model.subject import Subject
from corcheck.subjects import clsid
from corcheck.subjects.cause import Cause
from corcheck.system import host

ENABLE, CLSID, PATH = "CORECLR_ENABLE_PROFILING", "CORECLR_PROFILER", "CORECLR_PROFILER_PATH"
PATH_64 = f"{PATH}_64"

_OTHER_PREFIXES = {"DOTNET_": "load.dotnet-prefix", "COR_": "load.cor-prefix"}
_NUMBER = re.compile(r"\s*[+-]?(?:0[xX])?([0-9A-Fa-f]+)", re.ASCII)

Variables = Mapping[str, str]


def path_variable(variables: Variables) -> str:
    """The one that the runtime uses. To it, an empty variable is an unset one."""
    return PATH_64 if variables.get(PATH_64) else PATH


def library_in(variables: Variables) -> str:
    """The path that is meant, if under a wrong prefix. Empty if there is none."""
    meant = respelled(variables)
    own = meant.get(f"{PATH}_ARM64", "") if host.arch() == "arm64" else ""
    return own or meant.get(path_variable(meant), "")


def clsid_in(variables: Variables) -> str:
    return respelled(variables).get(CLSID, "")


def same_file(one: str, other: str) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


def with_subject(variables: Variables, subject: Subject) -> dict[str, str]:
    """Fills in what is unset. What is set stays, as it would for an app started from here."""
    activation = {ENABLE: "1", CLSID: subject.clsid, PATH: str(subject.library)}
    return {**variables, **{n: v for n, v in activation.items() if not variables.get(n)}}


def respelled(variables: Variables) -> dict[str, str]:
    """With the variables that have a wrong prefix put right."""
    result = dict(variables)
    for prefix in _OTHER_PREFIXES:
        result |= {right: variables[wrong] for wrong, right in _misspelled(result, prefix)}
    return result


def repaired(variables: Variables, identity: str) -> dict[str, str]:
    """With nothing left in the way, so that the library's own problems can show."""
    result = {**variables, ENABLE: "1", CLSID: identity}
    return result | {f"DOTNET_{setting}": "1" for setting, _ in _switched_off(variables)}


def intended_clsid(text: str) -> str | None:
    return clsid.normalized(text.strip().strip("\"'"))


def wrong_prefixes(variables: Variables) -> Iterator[Cause]:
    for prefix, rule in _OTHER_PREFIXES.items():
        if pairs := _misspelled(variables, prefix):
            wrong, right = (", ".join(names) for names in zip(*pairs, strict=True))
            yield Cause(rule, f"the runtime does not read {wrong}", f"Set {right} instead.")


def obstacles(variables: Variables, subject: Subject | None) -> Iterator[Cause]:
    for _, name in _switched_off(variables):
        yield Cause("load.diagnostics-off", f"{_show(variables, name)} turns profilers off")
    if not any(variables.get(name) for name in (ENABLE, CLSID, PATH, PATH_64)):
        fix = f"Set {ENABLE}=1, {CLSID} and {PATH}; or give doctor --profiler and --clsid."
        yield Cause("load.not-enabled", "this environment names no main profiler", fix)
        return
    if not _number(variables.get(ENABLE, "")):
        problem = f"{_show(variables, ENABLE)} leaves profiling off"
        yield Cause("load.not-enabled", _unless_unset(variables, ENABLE, problem))
    yield from _clsid(variables, subject)
    yield from _paths(variables, subject)


def _clsid(variables: Variables, subject: Subject | None) -> Iterator[Cause]:
    written = variables.get(CLSID, "")
    if subject and not clsid.runtime_accepts(subject.clsid):
        yield Cause("load.malformed-clsid", clsid.complaint(subject.clsid))
    elif not clsid.runtime_accepts(written):
        meant = intended_clsid(written)
        if meant is None:
            flaw = "is not a GUID"
        else:
            flaw = "has something outside its braces" if "{" in written else "has no braces"
        message = _unless_unset(variables, CLSID, f"{_show(variables, CLSID)} {flaw}")
        yield Cause("load.malformed-clsid", message, f"Set {CLSID}='{meant}'." if meant else "")


def _paths(variables: Variables, subject: Subject | None) -> Iterator[Cause]:
    general, specific = variables.get(PATH, ""), variables.get(PATH_64, "")
    wanted = str(subject.library) if subject else general
    if not general and not specific:
        yield Cause("load.missing-file", _unless_unset(variables, PATH, ""))
    if specific and wanted and not same_file(specific, wanted):
        yield Cause("load.path-overridden", f"{_show(variables, PATH_64)} wins over {wanted}")
    if subject:
        others = []
        named, own = intended_clsid(variables.get(CLSID, "")), intended_clsid(subject.clsid)
        if named and own and named != own:
            others.append(_show(variables, CLSID))
        if general and not specific and not same_file(general, wanted):
            others.append(_show(variables, PATH))
        if others:
            message = f"an app started here is given another profiler: {', '.join(others)}"
            yield Cause("load.slot-taken", message)


def _misspelled(variables: Variables, prefix: str) -> list[tuple[str, str]]:
    """Agents set several spellings at once, so only one that stands alone counts."""
    has_path = bool(variables.get(PATH) or variables.get(PATH_64))
    missing = [name for name in (ENABLE, CLSID) if not variables.get(name)]
    missing += [] if has_path else [PATH, PATH_64]
    pairs = [(name.replace("CORECLR_", prefix), name) for name in missing]
    return [(wrong, right) for wrong, right in pairs if variables.get(wrong)]


def _switched_off(variables: Variables) -> Iterator[tuple[str, str]]:
    """Each setting that is off, with the variable that says so."""
    for setting in ("EnableDiagnostics", "EnableDiagnostics_Profiler"):
        name = f"DOTNET_{setting}" if variables.get(f"DOTNET_{setting}") else f"COMPlus_{setting}"
        if _number(variables.get(name, "")) == 0:
            yield setting, name


def _number(text: str) -> int | None:
    """The runtime takes the leading hexadecimal digits: 'true' is nothing, and 'false' is 0xfa."""
    match = _NUMBER.match(text)
    return int(match[1], 16) if match and int(match[1], 16) < 1 << 32 else None


def _unless_unset(variables: Variables, name: str, problem: str) -> str:
    if variables.get(name):
        return problem
    strangers = {n.upper(): n for n in variables if n not in (ENABLE, CLSID, PATH, PATH_64)}
    near = difflib.get_close_matches(name, strangers, n=1, cutoff=0.85)
    hint = f"; {strangers[near[0]]} is, but the runtime does not read it here" if near else ""
    return f"{name} is not set{hint}"


def _show(variables: Variables, name: str) -> str:
    return f"{name}='{clipped(variables.get(name, ''))}'"
