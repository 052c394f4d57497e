"""Wine's prefixes. Making one takes seconds, so the cache keeps a template, and each run a copy."""

import contextlib
import errno
import getpass
import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.base.text import clipped, tell
from corcheck.system import files, keeper
from corcheck.system.launchers import holding
from corcheck.system.signals import on_stop_signal, take_defaults
from corcheck.system.wine.program import FONTS, Wine

LOG = "wine.log"

_FORMAT = 2  # of a template
_ANSWER = "answer"
_BOOT_BYTES = 1 << 30
_BOOT_SECONDS = 600.0
_REGISTRY = ("system.reg", "user.reg", "userdef.reg")
# Services for hardware and the event log, which would double the time of each start.
_NEEDLESS_KEYS = re.compile(
    rb"^\[System\\\\ControlSet001\\\\Services\\\\(Eventlog|PlugPlay|wine(bth|bus|hid|usb))\b.*?\n\n"
    rb"|^\[Software\\\\Microsoft\\\\Windows\\\\CurrentVersion\\\\RunServices\].*?\n\n",
    re.M | re.S,
)
# It writes where Wine has its own DLLs, in UTF-16.
_FIRST_PROGRAM = ("cmd.exe", "/u", "/c", "set", f"WINEDLLDIR0>C:\\{_ANSWER}")
_WRITABLE = ("users", "ProgramData")


def template(wine: Wine, cache: Path) -> Path:
    """It is made beside its place and then renamed, so the CACHE never holds a part of one."""
    facts = _FORMAT, wine.program.resolve(), wine.program.stat().st_mtime_ns, os.getuid(), _user()
    place = cache / f"{wine.version}-{hashlib.sha256(ascii(facts).encode()).hexdigest()[:12]}"
    if not place.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with files.locked(cache / ".lock"):
            if not place.exists():
                tell([f"preparing Wine {wine.version} in {place}"])
                with _emptied(cache / ".unfinished") as made:
                    _boot(wine, made)
                    made.rename(place)
    return place


def fill(prefix: Path, original: Path) -> None:
    """What programs usually write to is the PREFIX's own. Windows' files are the ORIGINAL's."""
    _make_private(prefix)
    for name in _REGISTRY:
        shutil.copyfile(original / name, prefix / name)
    (prefix / ".update-timestamp").write_text("disable\n")
    (prefix / "dosdevices").mkdir()
    (prefix / "dosdevices/c:").symlink_to("../drive_c")
    (prefix / "dosdevices/z:").symlink_to("/")

    drive = prefix / "drive_c"
    for name in ("windows/temp", "Program Files", "Program Files (x86)"):
        (drive / name).mkdir(parents=True)
    for name in _WRITABLE:
        shutil.copytree(original / "drive_c" / name, drive / name, symlinks=True)
    for folder in [each for each in drive.iterdir() if each.name not in _WRITABLE]:
        for entry in (original / "drive_c" / folder.name).glob("*"):
            with contextlib.suppress(FileExistsError):
                (folder / entry.name).symlink_to(entry)


def remove(prefix: Path) -> None:
    """Once its Wine has gone."""
    _remove_socket(prefix)
    shutil.rmtree(prefix, ignore_errors=True)


def complaint(wine: Wine, prefix: Path, problem: str) -> SetupError:
    lines = " | ".join(filter(str.strip, files.last_lines(prefix / LOG).splitlines()))
    said = clipped(lines, 600) or "none"
    return SetupError(f"Wine {wine.version} ({wine.program}) {problem}; its output: {said}")


def _user() -> str:
    """Wine names a folder after the user."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return ""


def _make_private(prefix: Path) -> None:
    """Gives it a home directory, no fonts, and a place for the server's socket.

    Debian's Wine takes that place from a file, as a path from /tmp. It would leave one there.
    """
    (prefix / "home").mkdir()
    (prefix / FONTS).write_text("<fontconfig><cachedir>~</cachedir></fontconfig>\n")
    (prefix / "socket").mkdir(0o700)
    way = os.path.relpath(os.path.realpath(prefix / "socket"), os.path.realpath("/tmp"))
    (prefix / "wineserver").write_bytes(os.fsencode(way))
    (prefix / "wineserver").chmod(0o400)


def _remove_socket(prefix: Path) -> None:
    """From where the other builds of Wine put it, under a name that only this prefix has."""
    with contextlib.suppress(OSError):
        status, user = prefix.stat(), os.getuid()
        for parent in (f"/tmp/.wine-{user}", f"/run/user/{user}/wine"):
            own = Path(parent, f"server-{status.st_dev:x}-{status.st_ino:x}")
            shutil.rmtree(own, ignore_errors=True)


@contextlib.contextmanager
def _emptied(prefix: Path) -> Iterator[Path]:
    remove(prefix)  # of a run that was killed
    prefix.mkdir()
    try:
        yield prefix
    finally:
        remove(prefix)


def _boot(wine: Wine, prefix: Path) -> None:
    if (free := shutil.disk_usage(prefix).free) < _BOOT_BYTES:
        needed = f"it needs {_BOOT_BYTES >> 20} MiB for a moment, and {free >> 20} MiB are free"
        raise OSError(errno.ENOSPC, needed)
    _make_private(prefix)

    def spawn() -> "subprocess.Popen[bytes]":
        with (prefix / LOG).open("ab") as log:
            return subprocess.Popen(
                # With mscoree, Wine would offer to download Mono.
                [*wine.command(prefix, without=("mscoree",)), *_FIRST_PROGRAM],
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                preexec_fn=take_defaults,
            )

    # The server saves the registry as it ends, which it does by itself.
    with on_stop_signal(), keeper.keeping(spawn) as tree:
        holding.wait(tree, _BOOT_SECONDS)
        has_ended = not tree.kill()
    _remove_socket(prefix)
    if not (has_ended and tree.first and tree.first.status == 0 and _is_whole(prefix)):
        raise complaint(wine, prefix, f"could not make a prefix in {prefix.parent}")
    registry = prefix / _REGISTRY[0]
    registry.write_bytes(_NEEDLESS_KEYS.sub(b"", registry.read_bytes()))
    _share_files(prefix)


def _share_files(prefix: Path) -> None:
    """Wine has copied its DLLs into the PREFIX, 700 MB of them. Links serve as well."""
    answer = prefix / "drive_c" / _ANSWER
    said = answer.read_bytes().decode("utf-16-le", "replace").strip()
    answer.unlink()
    folder = Path(said.partition("Z:")[2].replace("\\", "/"), "x86_64-windows")
    originals = {each.name: each for each in folder.glob("*")}
    for copy in (prefix / "drive_c").rglob("*"):
        original = originals.get(copy.name)
        if original and copy.is_file() and copy.read_bytes() == original.read_bytes():
            copy.unlink()
            copy.symlink_to(original.resolve())


def _is_whole(prefix: Path) -> bool:
    """A full disk does not make Wine fail."""
    names = *_REGISTRY, f"drive_c/{_ANSWER}"
    has_all = all((prefix / name).is_file() and (prefix / name).stat().st_size for name in names)
    return has_all and b"#arch=win64" in (prefix / _REGISTRY[0]).read_bytes()
