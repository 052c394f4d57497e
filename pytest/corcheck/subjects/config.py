"""A vendor's TOML file, which describes a subject. docs/config.md is its reference."""

import dataclasses
import os
import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path

from corcheck.base.errors import unknown
from corcheck.model import suppression
from corcheck.model.cell import PLATFORMS, SYSTEMS, Platform
from corcheck.model.subject import (
    CHECK_TIMEOUT,
    LAUNCHER_TIMEOUT,
    READY_TIMEOUT,
    SETUP_TIMEOUT,
    Launched,
    Requirements,
    Settings,
    Subject,
)
from corcheck.model.suppression import Suppression
from corcheck.product import catalogue
from corcheck.runtimes import lookup
from corcheck.subjects import (
    activation,
    budgets,
    clsid,
    detach,
    own_launcher,
    placeholders,
    tomlfile,
)
from corcheck.subjects.tomlfile import Table
from corcheck.system import host
from corcheck.system.wine import paths

FORMAT = 1

_TABLES = ("env", "setup", "ready", "attach", "check", "require", "suppress", "budget", "launcher")
_KEYS = ("format", "library", "clsid", "timeout", *_TABLES)
_ALSO_VARIABLES = ("check", "require", "budget", "launcher")
_SHELL_OPERATORS = {"|", "||", "&", "&&", ";", "<", ">", ">>", "2>&1"}


def load(path: Path, *, any_clsid: bool = False) -> Subject:
    """Starts the launcher, if there is one. With ANY_CLSID, a malformed one is kept as written."""
    top = tomlfile.load(path)
    described, home = _described(top, path), path.parent
    default = None if "launcher" not in top.values else ""
    written = _builds(top, home, default)
    named = _template(top, "clsid", top.text("clsid", default), ())

    launched = _launched(top, home)
    given = launched.variables if launched else {}
    # What every runtime reads comes first. A runtime that is given another library then says so.
    usual, _ = lookup.earlier_and_later(host.arch())
    if not any(written.values()):
        theirs = paths.on_host(activation.library_in(given, usual))
        written = dict.fromkeys(PLATFORMS, _from_launcher(top, "library", theirs))
    named = named or _from_launcher(top, "clsid", activation.clsid_in(given, usual))
    known = {"config_dir": str(home), **placeholders.of_launcher(launched)}
    places = {each: known | placeholders.of_platform(each) for each in PLATFORMS}
    libraries = {
        platform: home / os.path.expanduser(_filled(top, "library", template, places[platform]))
        for platform, template in written.items()
    }
    library = libraries.get(host.platform()) or next(iter(libraries.values()))
    text = _filled(top, "clsid", named, known)
    identity = clsid.normalized(text)
    if identity is None and not any_clsid:
        top.refuse("clsid", clsid.complaint(text))
    env, own = top.table("env"), {name: Platform(name, "x64") for name in described.by_system}
    groups = [(env, described.settings, host.platform())]
    groups += [(env.table(name), each, own[name]) for name, each in described.by_system.items()]
    for table, group, platform in groups:
        for name, value in group:
            value = placeholders.expand(value, places[platform])
            if problem := activation_conflict(name, value, libraries.values(), identity or ""):
                table.refuse(name, problem)

    given = {**given, **_dotnet_names(top, given, library, identity or text)}
    settings = [*((n, placeholders.escaped(v)) for n, v in given.items()), *described.settings]
    return dataclasses.replace(
        described,
        library=library,
        libraries=libraries,
        clsid=identity or text,
        settings=_without_activation(settings),
        by_system={name: _without_activation(each) for name, each in described.by_system.items()},
        launched=launched,
    )


def _without_activation(settings: Settings) -> Settings:
    return [(name, value) for name, value in settings if not is_activation(name)]


def _builds(top: Table, home: Path, default: str | None) -> dict[Platform, str]:
    """The key 'library' is one path for all platforms, or a table with one for each system."""

    def written(table: Table, key: str) -> str:
        path = table.text(key, default)
        path = _template(table, key, path, ["config_dir", *placeholders.PLATFORM])
        if "\\" in path and not os.path.exists(home / path):
            table.refuse(key, "write the path with / for \\")
        return path

    if not isinstance(top.values.get("library"), dict):
        return dict.fromkeys(PLATFORMS, written(top, "library"))
    _allow(table := top.table("library"), SYSTEMS)
    if not table.values:
        top.refuse("library", f"expected a path for one of {', '.join(SYSTEMS)}")
    return {each: written(table, each.os) for each in PLATFORMS if each.os in table.values}


def _described(top: Table, path: Path) -> Subject:
    """All but what a launcher may decide, so that a mistake in it is refused before that starts."""
    _check_format(top)
    top.allow(_KEYS)
    setup, ready, check = top.table("setup"), top.table("ready"), top.table("check")
    for table in (top.table("launcher"), setup, check):
        _allow(table, ("command", "timeout"))
    _refuse_misplaced(top.table("budget"), top.table("budget").values)
    _allow(ready, ("file", "delay", "timeout"))
    if "timeout" in ready.values and "file" not in ready.values:
        ready.refuse("timeout", "limits the wait for ready.file, which is not set")
    env = top.table("env")
    systems = [name for name in SYSTEMS if isinstance(env.values.get(name), dict)]
    common = dataclasses.replace(
        env, values={k: v for k, v in env.values.items() if k not in systems}
    )
    settings = _settings(common) + _attach_settings(top.table("attach"), path.parent)
    suppressions = [_suppression(row) for row in top.tables("suppress")]
    file = _template(ready, "file", ready.text("file", ""), (*placeholders.SCENARIO, "pid"))
    return Subject(
        library=Path(),
        clsid="",
        arguments=("--config", str(path)),
        setup_directory=path.parent,
        timeout=top.seconds("timeout"),
        settings=settings,
        by_system={name: _settings(env.table(name)) for name in systems},
        setup=_command(setup, (*placeholders.SESSION, "targets"))
        if "setup" in top.values
        else None,
        setup_timeout=setup.seconds("timeout") or SETUP_TIMEOUT,
        ready_file=file or None,
        ready_seconds=ready.seconds("delay", zero_allowed=True) or 0.0,
        ready_timeout=ready.seconds("timeout") or READY_TIMEOUT,
        suppressions=suppressions,
        required=_requirements(top.table("require")),
        check=_command(check, placeholders.SCENARIO) if "check" in top.values else None,
        check_timeout=check.seconds("timeout") or CHECK_TIMEOUT,
        budgets=budgets.read(top.table("budget")),
    )


def _launched(top: Table, home: Path) -> Launched | None:
    if "launcher" not in top.values:
        return None
    table = top.table("launcher")
    command = _command(table, own_launcher.PLACEHOLDERS)
    return own_launcher.start(command, home, table.seconds("timeout") or LAUNCHER_TIMEOUT)


def _dotnet_names(
    top: Table, given: Mapping[str, str], library: Path, identity: str
) -> dict[str, str]:
    """New values for the launcher's. They stay, since the profiler may read them.

    The keys 'library' and 'clsid' override them. Each path is the one that wins, because corcheck
    drops the CORECLR_ paths that may have beaten it.
    """
    _, later = lookup.earlier_and_later(host.arch())
    path = str(library) if "library" in top.values else later.path(given)
    values = {lookup.dotnet_name(each): path for each in later.forms(lookup.PATH)}
    values |= {lookup.dotnet_name(lookup.CLSID): identity} if "clsid" in top.values else {}
    return {name: value for name, value in values.items() if given.get(name)}


def _from_launcher(top: Table, key: str, value: str) -> str:
    if not value:
        variable = lookup.PATH if key == "library" else lookup.CLSID
        top.refuse("launcher", f"it gave its app no {variable}; set the key '{key}'")
    return placeholders.escaped(value)


def _filled(top: Table, key: str, template: str, values: Mapping[str, str]) -> str:
    if not (text := placeholders.expand(template, values)):
        advice = "set it, or name the command that sets it in [launcher]"
        cause = "the launcher did not set it" if "launcher" in top.values else advice
        top.refuse(key, f"{template} is empty: {cause}")
    return text


def is_key(name: str) -> bool:
    """Whether [env] would take this name for a key that has strayed there."""
    return name in _KEYS and name not in _ALSO_VARIABLES


def is_activation(name: str) -> bool:
    """These are corcheck's to set: a vendor's value would take the layer's place."""
    return (
        name == "CORECLR_ENABLE_PROFILING"
        or name.startswith("CORECLR_PROFILER_PATH")
        or (name == "CORECLR_PROFILER")
    )


def activation_conflict(name: str, value: str, builds: Iterable[Path], identity: str) -> str | None:
    """An agent's usual variables may be pasted in, as long as they name this subject."""
    if name == "CORECLR_ENABLE_PROFILING" and value != "1":
        return "must be 1, or left out"
    if name == "CORECLR_PROFILER" and clsid.normalized(value) != identity:
        return "differs from clsid; leave it out"
    is_path = name in ("CORECLR_PROFILER_PATH", "CORECLR_PROFILER_PATH_64")
    if is_path and value and not any(activation.same_file(value, str(each)) for each in builds):
        return "differs from library; leave it out"
    return None


def _check_format(top: Table) -> None:
    version = top.values.get("format", FORMAT)
    if type(version) is not int or version < 1:
        top.refuse("format", f"expected the number {FORMAT}, without quotes")
    if version > FORMAT:
        top.refuse("format", f"{version} needs a newer corcheck; this one reads {FORMAT}")


def _allow(table: Table, known: tuple[str, ...]) -> None:
    _refuse_misplaced(table, set(table.values) - set(known))
    table.allow(known)


def _refuse_misplaced(table: Table, keys: Iterable[str]) -> None:
    """In TOML, a key that is added at the end of a file joins the last table."""
    for key in keys:
        # An agent may have a variable of these names, and configs with one are in use.
        if is_key(key) if table.keys[:1] == ("env",) else key in _KEYS:
            table.refuse(key, "this key belongs above the first [table]")


def _template(table: Table, key: str, text: str, allowed: Iterable[str]) -> str:
    if problem := placeholders.complaint(text, allowed):
        table.refuse(key, problem)
    return os.fsdecode(text.encode())  # these reach the system as UTF-8, whatever the locale


def _settings(table: Table) -> list[tuple[str, str]]:
    _refuse_misplaced(table, table.values)
    settings = []
    for name, value in table.values.items():
        if name.split() != [name] or "=" in name or "\0" in name:
            table.refuse(name, "is not a name for a variable")
        # Any other number might not reach the app as it is written: 0x10, 1_000, 1.10.
        if type(value) is bool or (type(value) is int and value in (0, 1)):
            text = str(value).lower()
        else:
            text = "" if value == "" else table.text(name)
        settings.append((name, _template(table, name, text, placeholders.SCENARIO)))
    return settings


def _attach_settings(table: Table, directory: Path) -> list[tuple[str, str]]:
    """Each key stands for a variable, so --env can give it too."""
    _allow(table, ("data", "data_file", "detach", "detach_timeout", "delay", "times"))
    if "data" in table.values and "data_file" in table.values:
        table.refuse("data_file", "give either data or data_file")
    way, file = table.text("detach", ""), table.text("data_file", "")
    if complaint := detach.complaint(way or "self"):
        table.refuse("detach", complaint)
    if file and not file.startswith("${"):
        file = os.path.join(placeholders.escaped(str(directory)), os.path.expanduser(file))
    values = {
        "ATTACH_DATA": _template(table, "data", table.text("data", ""), placeholders.SCENARIO),
        "ATTACH_DATA_FILE": _template(table, "data_file", file, placeholders.SCENARIO),
        "DETACH": _template(table, "detach", way, (*placeholders.SCENARIO, "pid")),
        "DETACH_TIMEOUT": table.seconds("detach_timeout"),
        "ATTACH_DELAY": table.seconds("delay", zero_allowed=True),
        "ATTACH_TIMES": table.count("times"),
    }
    return [(f"CORCHECK_{name}", str(value)) for name, value in values.items() if value]


def _command(table: Table, allowed: Iterable[str]) -> list[str]:
    words = table.values.get("command")
    if words is None or isinstance(words, str):
        try:
            words = shlex.split(table.text("command"))
        except ValueError as error:
            table.refuse("command", str(error).lower())
        if _SHELL_OPERATORS.intersection(words):
            table.refuse("command", 'no shell runs it; write ["sh", "-c", "..."]')
    is_words = isinstance(words, list) and all(isinstance(w, str) and "\0" not in w for w in words)
    if not is_words or not words or not words[0]:
        table.refuse("command", 'expected a program and its arguments, like ["./aim.sh", "-v"]')
    return [_template(table, "command", w, allowed) for w in words]


def _suppression(row: Table) -> Suppression:
    _allow(row, ("rule", "scenario", "method", "reason"))
    rule = _rule_pattern(row, "rule", row.text("rule").strip())
    scenario, method = row.text("scenario", "*").strip(), row.text("method", "*").strip()
    return Suppression(rule, scenario, method, row.text("reason").strip(), row.where())


def _requirements(table: Table) -> Requirements:
    _allow(table, ("scenarios", "rules", "rewritten_methods"))
    rules = [_rule_pattern(table, "rules", pattern) for pattern in table.texts("rules")]
    return Requirements(table.texts("scenarios"), rules, table.count("rewritten_methods") or 0)


def _rule_pattern(table: Table, key: str, pattern: str) -> str:
    if not any(suppression.matches(pattern, known) for known in catalogue.rules()):
        table.refuse(key, unknown("rule", pattern, catalogue.rules()))
    return pattern
