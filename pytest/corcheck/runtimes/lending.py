"""Has a user's command run on a runtime that we choose, by putting its `dotnet` first on PATH."""

import functools
import os
import re
import shutil
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.model.cell import WINDOWS, Platform
from corcheck.product import layout
from corcheck.runtimes import cache, dotnet, stand_in, windows
from corcheck.runtimes.apps import app_in
from corcheck.runtimes.dotnet import Runtime
from corcheck.runtimes.matrix import Choice
from corcheck.system import binaries, elf, linker, musl, wine

_SDK_COMMAND = re.compile(r"(?!exec$)[a-z][a-z-]*")
_OF_WINDOWS = (".exe", ".bat", ".cmd")


def refuse_guest(words: Sequence[str]) -> None:
    """For a command that is lent nothing."""
    app = app_in(words[:1])
    if app and (own := elf.platform_of(app.file)) and musl.is_guest(own):
        raise SetupError(f"{app.file} is a program for {own.rid}; add --os {own.os}")
    if (own := _windows_program(words[0])) and wine.is_needed(own):
        raise SetupError(f"{words[0]} is a program for {own.rid}; add --os {own.os}")


def _windows_program(word: str) -> Platform | None:
    """A .dll is none, even if it is an app."""
    found = binaries.platform_of(_located(word)) if word.lower().endswith(".exe") else None
    return found if found and found.os == WINDOWS else None


def _located(program: str) -> Path:
    """Windows' programs need not be marked as executable."""
    return Path(shutil.which(program, os.R_OK) or program)


def refuse_other_host(words: Sequence[str], cell: Choice) -> None:
    """For a command that would pass our `dotnet` by."""
    program, app = Path(words[0]), app_in(words[:1])
    runtime = f".NET {cell.wanted} for {cell.platform.rid}"
    is_dotnet = program.name in ("dotnet", cell.platform.program_file("dotnet"))
    if is_dotnet and words[0] != program.name:
        raise SetupError(f"{program} would not run on {runtime}; write plain `dotnet` instead")
    if is_dotnet and words[1:] and _SDK_COMMAND.fullmatch(words[1]):
        raise SetupError(
            f"`dotnet {words[1]}` needs an SDK, and corcheck has only the runtime of {runtime};"
            " build the app first, and start it as `dotnet APP.dll`"
        )
    own = (app and elf.platform_of(app.file)) or _windows_program(words[0])
    if own and own != cell.platform:
        assembly = f"{str(program).removesuffix('.exe')}.dll"
        raise SetupError(
            f"{program} is a program for {own.rid}, and cannot run on {runtime}; start it as"
            f" `dotnet {assembly}`, or publish it with -r {cell.platform.rid}"
        )
    if words[0].lower().endswith((".exe", ".dll")) and wine.is_needed(cell.platform) and not own:
        if words[0].lower().endswith(".dll"):
            raise SetupError(f"{program} is no program; start it as `dotnet {program}`")
        if "/" in words[0]:
            state = "is not a Windows program" if program.exists() else "does not exist"
            raise SetupError(f"cannot run {words[0]}: it {state}")


def require_used(runtime: Runtime | None, majors: Collection[int | None]) -> None:
    """MAJORS are those of the processes that had the profiler, where they are known."""
    if runtime and any(majors) and runtime.major not in majors:
        used = next(filter(None, majors))
        raise SetupError(
            f"the app ran on .NET {used}, not on {runtime}; start it as `dotnet APP.dll`, with the"
            " `dotnet` that corcheck puts on PATH"
        )


def is_of_windows(program: str) -> bool:
    return program.lower().endswith(_OF_WINDOWS)


def command(runtime: Runtime | None, words: Sequence[str], *, witnessed: bool = False) -> list[str]:
    """Only Wine can start a Windows program. Any other is this machine's, such as a script."""
    if not (runtime and runtime.under_wine):
        return list(words)
    if words[0] in ("dotnet", "dotnet.exe"):
        return under_wine(runtime, _program(runtime), *words[1:])
    if is_of_windows(words[0]):
        file = _located(words[0])  # or else it is Windows' own, such as cmd.exe
        start = [_starter(runtime)] if witnessed else []
        program: Path | str = file.absolute() if file.exists() else words[0]
        return under_wine(runtime, *start, program, *words[1:])
    return list(words)


def under_wine(runtime: Runtime, *words: Path | str) -> list[str]:
    """An app's own .exe needs these variables, and a .NET tool for Linux must not get them."""
    roots = dict.fromkeys(("DOTNET_ROOT", "DOTNET_ROOT_X64"), _windows_root(runtime))
    return windows.command(runtime.platform, *words, variables=roots)


def _starter(runtime: Runtime) -> Path:
    """It puts the witness into a program that is not ours."""
    return layout.for_platform(layout.STARTER, runtime.platform)


def _windows_root(runtime: Runtime) -> str:
    return windows.path(runtime.platform, _program(runtime).parent)


@functools.cache
def _scripts(runtime: Runtime) -> Path:
    """With which a script starts Windows' programs."""
    own = under_wine(runtime, _program(runtime))
    commands = {"dotnet": own, "dotnet.exe": own, "wine": under_wine(runtime, _starter(runtime))}
    return windows.running_wine().scripts(commands)


def _program(runtime: Runtime) -> Path:
    """A `dotnet` that has RUNTIME and no other."""
    home, parts = runtime.host.parent, [f"{dotnet.FRAMEWORKS}/{runtime.version}"]
    webs = [each.name for each in (home / dotnet.WEB_FRAMEWORKS).glob("*")]
    if web := dotnet.newest(webs, runtime.version) or dotnet.newest(webs, str(runtime.major)):
        parts.append(f"{dotnet.WEB_FRAMEWORKS}/{web}")
    program = stand_in.with_only(parts, home, runtime.version, runtime.platform)
    if program is None or (os.pathsep in str(program) and not runtime.under_wine):
        raise SetupError(
            f"cannot put a `dotnet` for {runtime} on PATH; set {cache.VARIABLE} to a directory"
            " with no colon in its name, where you may write and run programs"
        )
    return program


def variables(runtime: Runtime, words: Sequence[str], given: Mapping[str, str]) -> dict[str, str]:
    """GIVEN, for a command that is to run on RUNTIME. Other programs are left unharmed."""
    root = str(_scripts(runtime) if runtime.under_wine else _program(runtime).parent)
    result = {**given, "PATH": os.pathsep.join([root, given.get("PATH", os.defpath)])}
    result.setdefault("DOTNET_ROLL_FORWARD", "LatestMajor")  # the root has no other version
    if runtime.under_wine:
        searched = _windows_root(runtime), given.get(windows.SEARCH_PATH)
        return result | {windows.SEARCH_PATH: ";".join(filter(None, searched))}
    result = runtime.globalization | result
    is_guest, app = musl.is_guest(runtime.platform), app_in(words)
    # An app's own executable needs these, and a .NET tool for glibc must not get them.
    if not is_guest or (app and elf.platform_of(app.file) == runtime.platform):
        result = {name: value for name, value in result.items() if "DOTNET_ROOT" not in name}
        result["DOTNET_ROOT"] = root
        if is_guest:
            paths = given.get(linker.SEARCH_PATH), f"{root}/{stand_in.BORROWED}"
            result[linker.SEARCH_PATH] = os.pathsep.join(filter(None, paths))
    return result
