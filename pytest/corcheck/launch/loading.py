"""The ways into a process other than a plain start-up: by an attach, and beside another profiler.

Each function takes the variables of a plain start-up and changes them.
"""

import shutil
from collections.abc import Mapping
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.launch.files import COMPANION_TRACE, NEWS
from corcheck.model.cell import Platform
from corcheck.product import layout
from corcheck.runtimes import lookup
from corcheck.subjects import detach

_COMPANION_CLSID = "{8D3C5E71-4B2A-4F96-A1C7-C0C4EC000101}"
_PORT = "diagnostics-port"  # relative, since a socket's path has at most 107 bytes
_DIAGNOSTICS_ON = {"DOTNET_EnableDiagnostics_IPC": "1"}


def seconds(variables: Mapping[str, str], name: str, default: float) -> float:
    try:
        if 0 <= (value := float(variables.get(name, default))) < 1e7:
            return value
    except ValueError:
        pass
    raise SetupError(f"{name}: expected seconds, not '{variables[name]}'")


def attached(variables: Mapping[str, str], directory: Path) -> dict[str, str]:
    """The app starts with no profiler. The CORCHECK_ATTACH variables say what to attach."""
    if complaint := detach.complaint(variables.get("CORCHECK_DETACH", "self")):
        raise SetupError(f"CORCHECK_DETACH: {complaint}")
    kept = {n: value for n, value in variables.items() if not n.startswith(lookup.OF_MAIN)}
    if "CORCHECK_LAYER" in kept:
        kept["CORCHECK_LAYER_NEWS"] = str(directory / NEWS)
    # No runtime reads these for an attach, so either prefix will do.
    for ours, setting in (
        ("CORCHECK_ATTACH_CLSID", lookup.CLSID),
        ("CORCHECK_ATTACH", lookup.PATH),
    ):
        if not (value := variables.get(setting) or variables.get(lookup.dotnet_name(setting))):
            raise SetupError(f"{setting} is unset, so there is nothing to attach")
        kept[ours] = value
    return kept


def self_attached(
    variables: Mapping[str, str], platform: Platform, directory: Path, *, first: bool
) -> dict[str, str]:
    """For a scenario, which attaches through its own port: FIRST of all, or where it likes."""
    port = {"CORCHECK_PORT": _PORT} | with_port(variables, _PORT)
    if platform.has_named_pipes:  # the runtime's usual port serves, since it is not a file
        port = _DIAGNOSTICS_ON
    return attached(variables, directory) | port | ({"CORCHECK_ATTACH_FIRST": "1"} if first else {})


def with_port(variables: Mapping[str, str], port: str) -> dict[str, str]:
    """The runtime is to connect to PORT, and to run meanwhile."""
    name = "DOTNET_DiagnosticPorts"
    ports = [variables.get(name), f"{port},connect,nosuspend"]
    return {name: ";".join(filter(None, ports))} | _DIAGNOSTICS_ON


def companion(role: str, mask: int, platform: Platform, directory: Path) -> dict[str, str]:
    """A copy of the reference, since a second load of one file would share its state.

    It is loaded second. The answer to LoadAsNotificationOnly decides a role, and not the variable.
    """
    copy = directory / platform.library_file("corcheck_companion")
    shutil.copyfile(layout.for_platform(layout.REFERENCE.library, platform), copy)
    return {
        lookup.ENABLE_LISTED: "1",
        # Relative, because the list has no way to quote. Some runtimes need its last semicolon.
        lookup.LIST: f"./{copy.name}={_COMPANION_CLSID};",
        "CORCHECK_COMPANION_TRACE": str(directory / COMPANION_TRACE),
        "CORCHECK_COMPANION_MASK": f"{mask:#x}",
    } | ({} if role == "main" else {"CORCHECK_COMPANION_NOTIFICATION_ONLY": "1"})
