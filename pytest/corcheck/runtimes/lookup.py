"""Which variable a runtime reads for each setting that names a profiler.

A setting is called by its CORECLR_ name. From .NET 11 on, the same name with DOTNET_ wins over it,
setting by setting. A path or a list has more specific forms, such as _64, and these win whatever
their prefix. An empty variable is an unset one, and COMPlus_ is never read here. Case matters,
except on Windows.
"""

from collections.abc import Mapping
from dataclasses import dataclass

ENABLE, CLSID, PATH = "CORECLR_ENABLE_PROFILING", "CORECLR_PROFILER", "CORECLR_PROFILER_PATH"
ENABLE_LISTED, LIST = "CORECLR_ENABLE_NOTIFICATION_PROFILERS", "CORECLR_NOTIFICATION_PROFILERS"
SWITCHES = ("EnableDiagnostics", "EnableDiagnostics_Profiler")  # after DOTNET_ or COMPlus_

_FIRST_WITH_DOTNET = 11
_SUFFIXES = {"x64": ("_64", ""), "arm64": ("_ARM64", "_64", "")}  # the first that is set wins

Variables = Mapping[str, str]


def dotnet_name(setting: str) -> str:
    return setting.replace("CORECLR_", "DOTNET_", 1)


def usual_spelling(name: str) -> str:
    """For a NAME in any case. That of a variable which is not the runtime's stays."""
    if (upper := name.upper()).startswith(("CORECLR_", "COR_", *OF_MAIN, *OF_LISTED)):
        return upper
    prefix, _, setting = name.partition("_")
    usual = {each.upper(): each for each in ("DOTNET", "COMPlus", *SWITCHES)}
    if prefix.upper() not in ("DOTNET", "COMPLUS") or not setting:
        return name
    return f"{usual[prefix.upper()]}_{usual.get(setting.upper(), setting)}"


def spellings(*settings: str) -> tuple[str, ...]:
    return (*settings, *map(dotnet_name, settings))


# Each variable that is a library's path to some runtime. profiler/os/environment.c has them too.
PATHS = spellings(*(PATH + suffix for suffix in _SUFFIXES["arm64"]))
# How the variables of the main profiler start, and those of the notification profilers.
OF_MAIN, OF_LISTED = spellings(ENABLE, CLSID), spellings(ENABLE_LISTED, LIST)


@dataclass(frozen=True)
class Lookup:
    arch: str
    reads_dotnet: bool

    def names(self, setting: str) -> tuple[str, ...]:
        """Those that are read, with the winner first."""
        return (dotnet_name(setting), setting) if self.reads_dotnet else (setting,)

    def name(self, variables: Variables, setting: str) -> str:
        """The variable that decides. If none is set, the one that every runtime reads."""
        return next(filter(variables.get, self.names(setting)), setting)

    def value(self, variables: Variables, setting: str) -> str:
        return variables.get(self.name(variables, setting), "")

    def forms(self, setting: str) -> list[str]:
        """Of PATH or LIST, with the most specific first."""
        return [setting + suffix for suffix in _SUFFIXES[self.arch]]

    def form(self, variables: Variables, setting: str) -> str:
        """The one that decides."""
        return next((each for each in self.forms(setting) if self.value(variables, each)), setting)

    def path_name(self, variables: Variables) -> str:
        return self.name(variables, self.form(variables, PATH))

    def path(self, variables: Variables) -> str:
        return variables.get(self.path_name(variables), "")


def of(major: int, arch: str) -> Lookup:
    return Lookup(arch, major >= _FIRST_WITH_DOTNET)


def earlier_and_later(arch: str) -> tuple[Lookup, Lookup]:
    """For where the runtime's version is not known."""
    return Lookup(arch, reads_dotnet=False), Lookup(arch, reads_dotnet=True)
