"""`corcheck init`: writes a profiler's first config, and has doctor try it."""

import os
import shlex
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from corcheck.base import outfile
from corcheck.base.errors import SetupError, Status
from corcheck.base.text import counted, listed, one_line, short_path
from corcheck.commands import doctor
from corcheck.doctor import clsids
from corcheck.doctor.init import shell, survey
from corcheck.doctor.init.draft import Draft
from corcheck.doctor.probe import Probe
from corcheck.launch import start
from corcheck.reports import reproduce
from corcheck.runtimes import dotnet, environment
from corcheck.session import arguments, preflight
from corcheck.session.options import Options
from corcheck.subjects import config

_USUAL_FILE = "corcheck.toml"


def declare(add: arguments.Add) -> None:
    shells = "the profiler's library (that of this shell's variables)"
    add("library", nargs="?", metavar="LIB", type=arguments.file, help=shells)
    add("--profiler", metavar="LIB", type=arguments.file, help="the same as LIB")
    add("--clsid", metavar="GUID", help="its CLSID (the shell's, or the one found in the library)")
    variables = "set a variable for the apps; K= unsets"
    add("--env", metavar="K=V", type=arguments.setting, action="append", help=variables)
    launcher = "the profiler's own command for starting an app, which is ${app} or its last word"
    add("--launcher", metavar="COMMAND", help=launcher)
    written = f"the file to write ({_USUAL_FILE})"
    add("-o", "--output", metavar="FILE", type=arguments.file, help=written)
    add("--force", action="store_true", help="replace the file if it exists")
    arguments.declare_one_runtime(add)
    arguments.declare_registry(add)
    add("--timeout", metavar="S", type=arguments.seconds, help="kill an app after S seconds (20)")
    add("--json", metavar="FILE", type=arguments.path, help="write the result as JSON")


def main(values: Mapping[str, Any]) -> Status:
    if values["library"] and values["profiler"]:
        raise SetupError("LIB and --profiler each name a library; give one of them")
    library = arguments.optional_path(values["library"] or values["profiler"])
    file = Path(os.path.abspath(values["output"] or _USUAL_FILE))
    report = arguments.optional_path(values["json"])
    _claim(file, report, library, force=values["force"])
    runtime = preflight.one_runtime(values["one_runtime"], values["one_os"])
    doctor.register(values, [runtime])
    draft = _draft(values, library, runtime)
    _claim(file, report, draft.library, force=values["force"])  # the search has taken a while
    outfile.write(file, draft.text(file.parent))
    print(*map(one_line, _news(draft, file)), sep="\n", flush=True)

    # In a clean shell, but for what the file refers to. A launcher needs its user's shell.
    inherited = os.environ if draft.launcher else shell.ordinary(os.environ)
    referred = [(name, draft.variables[name]) for name in draft.referred]
    options = Options(config.load(file), referred, timeout=values["timeout"])
    assert options.subject
    facts = {
        "config": str(file),
        "clsid": options.subject.clsid,
        "variables": list(draft.variables),
        "from_environment": draft.referred,
        "left_out": draft.left_out,
    }
    status = doctor.examine(options, [runtime], inherited, report, file, facts)
    command = "run" if status == Status.PASSED else "doctor"
    step = "next" if status == Status.PASSED else "mend the config or the profiler, then"
    words = [command, "--config", short_path(file), *runtime.arguments]
    print(f"{step}: {reproduce.our_command(words)}")
    return status


def _claim(file: Path, report: Path | None, library: Path | None, *, force: bool) -> None:
    if os.path.lexists(file) and not (force or file.is_dir()):
        advice = "give --force to replace it, or name another file with -o"
        raise SetupError(f"{short_path(file)} exists; {advice}")
    outfile.claim(file, report, inputs=[library])
    if file.exists() and not file.is_file():
        raise SetupError(f"{short_path(file)} is no regular file, so doctor could not read it")


def _draft(values: Mapping[str, Any], library: Path | None, runtime: dotnet.Runtime) -> Draft:
    settings = [environment.parse_setting(each) for each in values["env"] or []]
    if values["launcher"] is not None:
        try:
            words = shlex.split(values["launcher"])
        except ValueError as error:
            raise SetupError(f"--launcher: {str(error).lower()}") from None
        if not words:
            raise SetupError("--launcher: expected a program and its arguments")
        return survey.of_launcher(words, library, values["clsid"], settings)
    with tempfile.TemporaryDirectory(prefix="corcheck-", ignore_cleanup_errors=True) as scratch:
        timeout = values["timeout"] or start.DEFAULT_TIMEOUT
        probe = Probe(runtime, Path(scratch).absolute(), timeout)
        return survey.of_library(library, values["clsid"], settings, probe)


def _news(draft: Draft, file: Path) -> list[str]:
    plain = [name for name in draft.variables if name not in draft.referred]
    rows = {
        "clsid": [draft.clsid.strip("{}")] if draft.clsid else [],
        "variables": plain,
        "not written, so set these wherever corcheck runs": draft.referred,
    }
    lines = [f"  {title}: {listed(names, 12)}" for title, names in rows.items() if names]
    if draft.clsid == clsids.ANY:
        lines[0] += ", which is made up: the library takes any"
    if draft.left_out:
        others = counted(len(draft.left_out), "other variable")
        lines.append(f"  left out: {others} of this shell; add any that the agent needs to [env]")
    return [f"wrote {short_path(file)}", *lines]
