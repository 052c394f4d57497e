"""Which of a shell's variables are an agent's: by their names first, and then by trying."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from corcheck.runtimes import windows
from corcheck.runtimes.lookup import PATHS, Lookup
from corcheck.subjects import activation, config
from corcheck.system import elf, linker
from corcheck.system.wine import paths

Variables = Mapping[str, str]

# What any shell has. The config neither holds these nor is tried without them.
_ORDINARY = re.compile(
    r"PATH|HOME|USER|LOGNAME|SHELL|(OLD)?PWD|SHLVL|_|TERM|LANG(UAGE)?|LC_\w+|TZ|TMP(DIR)?|TEMP"
    r"|HOSTNAME|XDG_\w+|DOTNET_(ROOT\w*|SYSTEM_GLOBALIZATION_\w+|RUNNING_IN_CONTAINER)"
)
# These belong to other programs, though an agent may read them. They count only if it needs them.
_FOREIGN = re.compile(
    r"(DOTNET|COMPLUS|COR|CORCHECK|ASPNET(CORE)?|NUGET|MSBUILD|LD|SSH|SSL|GPG|GIT(HUB|LAB)?|GH|CI"
    r"|BUILD|RUNNER|AWS|AZURE|GOOGLE|KUBERNETES|DOCKER|PYTHON\w*|PYTEST|PIP|CONDA|VIRTUAL|NODE|NPM"
    r"|JAVA|CMAKE|DBUS|LS|HTTPS?|NO|ALL|DISPLAY|EDITOR|PAGER|MAIL|COLUMNS|LINES)(_.*)?",
    re.IGNORECASE,
)
# How an agent gets its other parts into a process. Each is a list of paths.
_LOADING = (
    "DOTNET_STARTUP_HOOKS",
    "DOTNET_ADDITIONAL_DEPS",
    "DOTNET_SHARED_STORE",
    linker.PRELOAD,
    linker.SEARCH_PATH,
    windows.SEARCH_PATH,
)
# What agents ask of the runtime. Its other settings would change what the scenarios test.
_FOR_RUNTIME = re.compile(
    r"CORECLR_\w+|DOTNET_(ENABLE_)?NOTIFICATION_PROFILERS\w*|ASPNETCORE_HOSTINGSTARTUPASSEMBLIES"
    r"|(DOTNET|COMPlus)_(ReadyToRun|ZapDisable|JitNoInline|PerfMapEnabled|EnableEventLog)"
)
_ENCODINGS = ("utf-8", "utf-16-le", "utf-32-le")
_MOST_TRIES = 40


def ordinary(variables: Variables) -> dict[str, str]:
    return {name: value for name, value in variables.items() if _ORDINARY.fullmatch(name)}


def candidates(
    variables: Variables, library: Path, lookup: Lookup, *, is_agents_shell: bool
) -> dict[str, str]:
    """Those that a config could set. A shell that names another profiler keeps its loaders."""
    is_anothers = not is_agents_shell and activation.library_in(variables, lookup)
    # An agent may find its files by a DOTNET_ path, which corcheck itself does not set.
    own = [n for n in PATHS if activation.same_file(variables.get(n, ""), str(library))]
    return {
        name: _anchored(name, value)
        for name, value in sorted(variables.items())
        if value and re.fullmatch(r"[A-Za-z_][\w.-]*", name, re.ASCII)
        if not (_ORDINARY.fullmatch(name) or config.is_key(name) or "_EnableDiagnostics" in name)
        if not is_activation(name) or (name in own and not config.is_activation(name))
        if not (is_anothers and _is_for_runtime(name))
    }


def by_name(given: Variables, library: Path, *, is_agents_shell: bool) -> list[str]:
    """Those of the candidates that the agent's files mention, and their like."""
    loaders = [name for name in given if _is_for_runtime(name)] if is_agents_shell else []
    parts = [Path(p) for name in loaders if name in _LOADING for p in _paths_in(given[name])]
    images = [_contents(file) for file in (library, *parts)]
    others = [name for name in given if not (_FOREIGN.fullmatch(name) or _is_for_runtime(name))]
    home = f"{library.parent}/"
    is_own_home = not linker.is_of_system(home) and not Path.cwd().is_relative_to(home)
    certain = [
        name
        for name in others
        if _is_mentioned(name, images)
        or _is_named_after(name, library)
        or (is_own_home and f"{paths.on_host(given[name])}/".startswith(home))
    ]
    families = {_family(name) for name in certain} - {""}
    families |= {each for each in set(map(_family, others)) if each and _has_family(each, images)}
    return [*loaders, *(name for name in others if name in certain or _family(name) in families)]


def by_trial(spare: Sequence[str], works: Callable[[Sequence[str]], bool]) -> list[str]:
    """The few of SPARE with which the agent WORKS. It does with all, and not with none."""
    needed, size, tries = list(spare), len(spare), 0
    while size > 1:
        size, start = (size + 1) // 2, 0
        while start < len(needed) and tries < _MOST_TRIES:
            rest, tries = needed[:start] + needed[start + size :], tries + 1
            if rest and works(rest):
                needed = rest
            else:
                start += size
    return needed


def is_activation(name: str) -> bool:
    """With any prefix."""
    return config.is_activation(re.sub(r"^(DOTNET|COR)_", "CORECLR_", name))


def _is_for_runtime(name: str) -> bool:
    return name in _LOADING or bool(_FOR_RUNTIME.fullmatch(name))


def _anchored(name: str, value: str) -> str:
    """Each scenario runs in a directory of its own, where a relative path would lead nowhere."""
    if _is_of_windows(value):  # as this machine's, a path can move with the config
        is_ours = value[:2].upper() == "Z:" and ";" not in value and name != windows.SEARCH_PATH
        return paths.on_host(value) if is_ours else value
    if name == linker.PRELOAD:
        return ":".join(map(anchored, linker.preloaded({name: value})))
    if name == linker.SEARCH_PATH:
        return ":".join(os.path.abspath(each) for each in value.split(":") if each)
    return ":".join(map(anchored, value.split(":"))) if name in _LOADING else anchored(value)


def _is_of_windows(value: str) -> bool:
    return bool(re.match(r"[A-Za-z]:\\", value))


def _paths_in(value: str) -> list[str]:
    return [*map(paths.on_host, value.split(";"))] if _is_of_windows(value) else value.split(":")


def anchored(value: str) -> str:
    """Absolute, if VALUE is a relative path to something here."""
    is_path = "/" in value or value in (".", "..") or ("." in value and os.path.isfile(value))
    is_here = os.path.exists(value) or value.startswith(("./", "../"))
    return os.path.abspath(value) if is_path and is_here and not os.path.isabs(value) else value


def _contents(file: Path) -> bytes:
    try:
        with elf.mapped(file) as image:
            return image[:]
    except (OSError, ValueError):  # it is a directory, or empty
        return b""


def _is_mentioned(name: str, images: Iterable[bytes]) -> bool:
    """A plain word must stand alone, since it may well be part of a sentence."""
    text = name if "_" in name.strip("_") else f"\0{name}\0"
    return any(text.encode(encoding) in image for image in images for encoding in _ENCODINGS)


def _has_family(family: str, images: Iterable[bytes]) -> bool:
    return any(
        f"\0{family}".encode(encoding) in image for image in images for encoding in _ENCODINGS
    )


def _family(name: str) -> str:
    """Such as DD_ or OTEL_. Empty for a name of one word."""
    first, mark, _ = name.partition("_")
    return first + mark if first and mark else ""


def _is_named_after(name: str, library: Path) -> bool:
    words, stem = name.lower().split("_"), re.sub(r"^lib|[^a-z0-9]", "", library.name.lower())
    starts = (words[0], "".join(words[:2]))
    return len(words) > 1 and any(len(each) > 3 and stem.startswith(each) for each in starts)
