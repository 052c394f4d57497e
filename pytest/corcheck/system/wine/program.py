"""Finding a Wine that is new enough, and the command that starts it in a prefix of ours."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.base.text import clipped

VARIABLE = "CORCHECK_WINE"
LEAST_MAJOR = 10
FONTS = "fonts.conf"  # in a prefix

_OF_DEBIAN = "usr/lib/wine/wine64"  # its package alone puts nothing on PATH
_NAMES = ("wine", "wine64", f"/{_OF_DEBIAN}")
_VERSION = re.compile(r"^wine-(([0-9]{1,3})\.\S+)", re.M)
_TOO_OLD = (
    "under Wine 8, .NET's exceptions crash the app and its collector cannot stop a busy thread,"
    " with no profiler too"
)
_UNSET = (
    "TMPDIR",  # Debian's Wine frees the variable's own memory
    *("DISPLAY", "WAYLAND_DISPLAY"),  # a message box would wait for a click
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"),
    *("WINEARCH", "WINELOADER", "WINESERVER", "WINEDLLPATH"),  # they are for the user's own Wine
)
# The debugger would print a crash to the app's output, and make its status 0.
_DISABLED = "mshtml,winedbg.exe,winemenubuilder.exe"


@dataclass(frozen=True)
class Wine:
    program: Path
    version: str

    def command(
        self, prefix: Path, more: Mapping[str, str] | None = None, *, without: tuple[str, ...] = ()
    ) -> tuple[str, ...]:
        """The words to put before a program. They hold in any environment.

        MORE is variables for that program. WITHOUT names DLLs of Wine's that are not to be loaded.
        """
        settings = {
            "WINEPREFIX": prefix,
            "HOME": prefix / "home",  # Wine would link Documents and the like to the user's own
            "LC_ALL": "C.UTF-8",  # it decides how Wine reads the names of files
            "FONTCONFIG_FILE": prefix / FONTS,  # each process would read all the machine's fonts
            "WINEDEBUG": os.environ.get("WINEDEBUG", "-all"),
            "WINEDLLOVERRIDES": f"{','.join((_DISABLED, *without))}=d",
            **(more or {}),
        }
        words = [f"-u{name}" for name in _UNSET] + [f"{n}={v}" for n, v in settings.items()]
        # env would take such a path for one more setting.
        shield = ["/usr/bin/nice", "-n0"] * ("=" in str(self.program))
        return "/usr/bin/env", *words, *shield, str(self.program)


def find(private: Path, remedy: str) -> Wine:
    """PRIVATE is where ci/setup unpacks Debian's. REMEDY says how to get one."""
    named = os.path.expanduser(os.environ.get(VARIABLE, ""))
    names = [named] if named else [f"{private}/{_OF_DEBIAN}", *_NAMES]
    found = [path for name in names if (path := shutil.which(name))]
    if named and not found:
        raise SetupError(f"{VARIABLE} is {named}, which is not a program; name Wine's `wine`")
    if not found:
        raise SetupError(
            f"--os windows needs Wine {LEAST_MAJOR} or later, and found none; {remedy}"
        )

    # Wine starts itself again by the name that it was given, in its real directory.
    real = Path(found[0]).resolve()
    program = real if real.name.startswith("wine") else Path(found[0]).absolute()
    said = _ask_version(program)
    if not (version := _VERSION.search(said)):
        answer = clipped(said.strip().partition("\n")[0]) or "nothing"
        raise SetupError(f"{program} is no working Wine: to --version it says {answer}; {remedy}")
    if int(version[2]) < LEAST_MAJOR:
        raise SetupError(
            f"{program} is Wine {version[1]}, and --os windows needs {LEAST_MAJOR} or later:"
            f" {_TOO_OLD}; {remedy}"
        )
    return Wine(program, version[1])


def _ask_version(program: Path) -> str:
    try:
        return subprocess.run(
            [program, "--version"],
            env=os.environ | {"WINEDEBUG": "-all"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        ).stdout.decode(errors="replace")
    except OSError as error:
        return f"'{error.strerror}'"
