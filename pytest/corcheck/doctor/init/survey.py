"""From what the user has named, and from the shell, to the draft of a config."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.doctor import clsids
from corcheck.doctor.init import secrets, shell
from corcheck.doctor.init.draft import Draft
from corcheck.doctor.probe import Probe
from corcheck.model.subject import Settings
from corcheck.runtimes import environment, lookup, windows
from corcheck.subjects import activation, clsid, config, registration
from corcheck.subjects.fit import library_file

_NOTHING_NAMED = (
    f"this shell has no {lookup.PATH}; name the profiler's library (corcheck init LIB) or its"
    " launcher (--launcher), or use a shell in which the agent works"
)


def of_launcher(
    command: Sequence[str], library: Path | None, identity: str | None, settings: Settings
) -> Draft:
    """The config runs the launcher in its own directory, so paths must not depend on this one."""
    if any(map(secrets.is_in_argument, command)):
        raise SetupError("--launcher seems to hold a secret; write '${env:NAME}' in its place")
    words = [shell.anchored(word) if "/" in word or at else word for at, word in enumerate(command)]
    return Draft(library, identity and _clsid(identity, "--clsid"), _own(settings), words)


def of_library(named: Path | None, identity: str | None, settings: Settings, probe: Probe) -> Draft:
    """With none NAMED, of the shell's."""
    platform, how = probe.runtime.platform, probe.runtime.lookup
    inherited = windows.in_usual_case(platform, os.environ)
    settings = list(windows.in_usual_case(platform, dict(settings)).items())
    present = registration.with_clsid(environment.overridden(inherited, settings), how, platform)
    registered = registration.of(activation.respelled(present, how), how, platform)
    if registered and not (named or registered.library):
        raise SetupError(f"{registered.cause.message}; name the profiler's DLL: corcheck init LIB")
    written = registered.library if registered else activation.library_in(present, how)
    shells = library_file.locate(written, platform, present) if written else None
    if not (named or written):
        raise SetupError(_NOTHING_NAMED)
    if not (found := named or shells):
        raise SetupError(library_file.not_on_search_path(written).message)
    library = _tidy(found)
    if cause := library_file.examine(library, str(named or written), platform):
        raise SetupError(f"{cause.message}. {cause.special_fix}".rstrip(". "))

    is_agents = bool(shells and activation.same_file(str(shells), str(library)))
    own = _own(settings)
    given = shell.candidates(inherited, library, how, is_agents_shell=is_agents)
    given = {name: value for name, value in given.items() if name not in own}

    def variables(names: Sequence[str]) -> dict[str, str]:
        chosen = [*((name, given[name]) for name in names), *own.items()]
        return environment.overridden(shell.ordinary(os.environ), chosen)

    if identity is not None:
        identity = _clsid(identity, "--clsid")
    elif is_agents and (text := activation.clsid_in(present, how)):
        identity = _clsid(text, how.name(present, lookup.CLSID))
    else:
        search = clsids.Search(
            library, variables(list(given)), probe.scratch, probe.timeout, platform
        )
        identity = search.find()
    enabling = environment.activation(library, identity)

    def behaviour(names: Sequence[str]) -> tuple[bool, bool, str | None]:
        run = probe.run(variables(names) | enabling, library)
        return run.loaded, run.survived, run.summary.mask if run.summary else None

    taken = shell.by_name(given, library, is_agents_shell=is_agents)
    spare = [name for name in given if name not in taken]
    if spare and (wanted := behaviour(list(given)))[0] and behaviour(taken) != wanted:
        taken += shell.by_trial(spare, lambda more: behaviour([*taken, *more]) == wanted)
    chosen = {name: value for name, value in given.items() if name in taken} | own
    return Draft(library, identity, chosen, left_out=[n for n in given if n not in taken])


def _own(settings: Settings) -> Mapping[str, str]:
    """Those of --env."""
    if key := next((name for name, _ in settings if config.is_key(name)), None):
        raise SetupError(f"--env: a config cannot set a variable named '{key}'")
    return {n: shell.anchored(value) for n, value in settings if not shell.is_activation(n)}


def _tidy(path: Path) -> Path:
    """Without its .. parts, unless a link makes them matter."""
    plain = os.path.abspath(path)
    return Path(plain) if activation.same_file(plain, str(path)) else path


def _clsid(text: str, source: str) -> str:
    if (identity := activation.intended_clsid(text)) is None:
        raise SetupError(f"{source}: {clsid.complaint(text)}")
    return identity
