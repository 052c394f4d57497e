"""The registry of the apps' own Wine, which lasts for one run of corcheck."""

import os
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.base.statuses import describe_ending
from corcheck.base.text import clipped, short_path
from corcheck.model.cell import Platform
from corcheck.runtimes import windows
from corcheck.system import files, process
from corcheck.system.binaries import pe

_SECONDS = 120.0
_MOST_BYTES = 1 << 26
_DEFAULT = re.compile(r'^@=(?:"(.*)"|hex\(2\):([0-9a-f,\\\s]*))$', re.M)
_HEADERS = ("Windows Registry Editor Version 5.00", "REGEDIT4")
# By regsvr32's exit status.
_REFUSALS = {
    3: "it does not load; `corcheck doctor --profiler` says why",
    4: "it does not export DllRegisterServer",
    5: "its DllRegisterServer failed",
}


@dataclass(frozen=True)
class Value:
    text: str
    expands: bool  # it is a REG_EXPAND_SZ


def default(platform: Platform, key: str) -> Value | None:
    """The KEY's value that has no name, if that is a text."""
    with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
        # What `reg query` prints is in a code page, which lacks most letters.
        copy = Path(scratch, "key.reg").absolute()
        if (status := _run(platform, "reg.exe", "export", key, copy)[0]) is None:
            raise SetupError(f"reading the registry {describe_ending(status)}")
        text = copy.read_text("utf-16", "replace") if status == 0 else ""
    own, *_ = text.split("\n[")[1:] or [""]  # its subkeys follow
    if not (found := _DEFAULT.search(own)):
        return None
    if found[1] is not None:
        return Value(re.sub(r"\\(.)", r"\1", found[1]), expands=False) if found[1] else None
    units = bytes.fromhex(re.sub(r"[,\\]", "", found[2]))
    return Value(units.decode("utf-16-le", "replace").rstrip("\0"), expands=True)


def add(platform: Platform, file: Path) -> None:
    """Imports a .reg FILE, or has a DLL register itself."""
    problem = f"cannot add {short_path(file)} to the registry"
    if pe.has_magic(file):
        if not pe.is_library_for(file, platform):
            raise SetupError(f"{problem}: it is not a DLL for {platform.arch}")
        status, _ = _run(platform, "regsvr32.exe", "/s", file.absolute())
        cause = _REFUSALS.get(status or 0)
    elif (text := files.read_text(file, _MOST_BYTES).lstrip()).startswith(_HEADERS):
        with tempfile.NamedTemporaryFile("w", encoding="utf-16", newline="\r\n") as copy:
            print(text, file=copy, flush=True)  # UTF-8 would be read in a code page
            status, cause = _run(platform, "reg.exe", "import", Path(copy.name))
    else:
        raise SetupError(f"{problem}: it is no DLL, and does not start with '{_HEADERS[0]}'")
    if status != 0:
        raise SetupError(f"{problem}: {cause or f'that {describe_ending(status)}'}")


def _run(platform: Platform, *words: Path | str) -> tuple[int | None, str]:
    with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
        log = Path(scratch, "output")
        ended = process.run_isolated(windows.command(platform, *words), os.environ, log, _SECONDS)
        return ended.status, clipped(files.last_lines(log).strip())
