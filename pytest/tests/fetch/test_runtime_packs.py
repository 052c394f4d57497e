"""Fetching runtimes: what enters the cache, and what does not."""

import os
import signal
import socket
import stat
import subprocess
import sys
import threading

import pytest

import feeds
from corcheck.base.errors import SetupError
from corcheck.product import layout
from corcheck.runtimes import cache, nuget_config, packs
from feeds import ID, NAME, PLATFORM, cached, pack
from support import PATIENCE


def test_newest_release_is_fetched_once_with_progress(feed, capsys):
    first = packs.get("8", PLATFORM)
    assert (first.version, first.platform) == ("8.0.10", PLATFORM)
    assert (first.framework / "A.dll").is_file()
    shown = capsys.readouterr()
    assert shown.out == ""
    assert "fetching .NET 8.0.10" in shown.err
    assert " 50% " in shown.err
    assert shown.err.endswith(" 100%\n")

    feed.versions.append("8.0.12")
    assert packs.get("8", PLATFORM) == first
    assert (feed.downloads, capsys.readouterr().err) == ([f"{NAME}.8.0.10.nupkg"], "")


def test_a_preview_is_used_only_if_named(feed):
    assert packs.get("8.0.11-rc.1", PLATFORM).version == "8.0.11-rc.1"
    assert packs.get("8", PLATFORM).version == "8.0.10"


def test_a_version_that_is_not_out_yet_is_refused_with_what_there_is(feed):
    with pytest.raises(SetupError, match=r"it has no version 90, but has 9\.0\.1\); set "):
        packs.get("90", PLATFORM)
    feed.versions += [f"90.0.0-preview.{number}.1" for number in (9, 10, 2)]
    with pytest.raises(SetupError, match=r"only previews.* use --runtime 90\.0\.0-preview\.10\.1"):
        packs.get("90", PLATFORM)
    assert packs.get("90.0.0-preview.10.1", PLATFORM).major == 90


@pytest.mark.parametrize("source", ["{path}", "file://{url}", "FILE://localhost{url}/", "a feed"])
@pytest.mark.parametrize("place", [".", "any", f"{NAME}/9.0.3"])
def test_a_folder_is_a_source(feed, tmp_path, monkeypatch, source, place):
    path = tmp_path / "a feed"
    feeds.folder(path / place, "9.0.3")
    (path / f"{ID}.Extras.9.0.4.nupkg").write_text("another package")
    named = source.format(path=path, url=path.as_uri().removeprefix("file://"))
    monkeypatch.setenv(nuget_config.SOURCE_VARIABLE, named)
    assert (packs.get("9", PLATFORM).version, feed.requests) == ("9.0.3", [])


def test_only_the_owner_may_change_the_code(feed):
    before = os.umask(0o002)
    try:
        framework = packs.get("8", PLATFORM).framework
    finally:
        os.umask(before)
    assert stat.S_IMODE((framework / "libcoreclr.so").stat().st_mode) == 0o644


@pytest.mark.parametrize("mode", ["require", "accept"])
def test_an_unsigned_pack_is_refused_if_the_config_requires_signatures(feed, users_config, mode):
    setting = f'<config><add key="signatureValidationMode" value="{mode}"/></config>'
    feeds.configure(users_config, setting)
    feed.package = pack(version="8.0.10")
    if mode == "require":
        with pytest.raises(SetupError, match=r"signatureValidationMode.*NU3004"):
            packs.get("8", PLATFORM)
        assert cached() == []
    else:
        assert packs.get("8", PLATFORM).version == "8.0.10"


def test_a_member_cannot_leave_the_cache(feed, tmp_path):
    feed.package = pack(
        f"runtimes/{PLATFORM.rid}/native/../../../../../../../escaped", "../escaped"
    )
    packs.get("8", PLATFORM)
    assert not list(tmp_path.parent.rglob("escaped"))


def flipped(data):
    return data[:5000] + b"\1" + data[5001:]


def encrypted(data):
    flags = data.index(b"PK\1\2") + 8
    return data[:flags] + b"\1" + data[flags + 1 :]


def older(_):
    return pack(version="8.0.2")


def crowded(_):
    return pack(*(f"runtimes/{PLATFORM.rid}/native/{n}" for n in range(2000)))


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        ({"after_half": lambda: None}, "the download stopped after"),
        ({"package": b"<html>Sign in</html>"}, "the package is damaged"),
        ({"package": flipped}, "the package is damaged: Bad CRC"),
        ({"package": b"PK\5\6" + bytes(18)}, "the package is no runtime"),
        ({"package": encrypted}, "is encrypted"),
        ({"package": older}, f"says that it is {ID} 8.0.2"),
        ({"package": crowded}, "more than 2000 files"),
        ({"claimed_size": 1 << 40}, "larger than 512 MiB"),
        ({"versions": ["9.0.1"]}, "it has no version 8"),
    ],
)
def test_a_bad_download_leaves_nothing(feed, harm, cause):
    ((name, value),) = harm.items()
    sound = getattr(feed, name)
    setattr(feed, name, value(sound) if name == "package" and callable(value) else value)
    with pytest.raises(SetupError, match=cause):
        packs.get("8", PLATFORM)
    assert cached() == []
    setattr(feed, name, sound)
    assert packs.get("8", PLATFORM).version == "8.0.10"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_download_does_not_poison_the_cache(feed, stop, as_a_job):
    stalled, over = threading.Event(), threading.Event()
    feed.after_half = lambda: (stalled.set(), over.wait(PATIENCE))
    code = f"from corcheck.runtimes.packs import *; get('8', {PLATFORM!r})"
    env = os.environ | {"PYTHONPATH": str(layout.ROOT / "pytest")}
    with subprocess.Popen([sys.executable, "-c", code], env=env, **as_a_job) as child:
        assert stalled.wait(PATIENCE)
        child.send_signal(stop)
    over.set()
    assert not [name for name in cached() if not name.startswith(".")]

    feed.after_half = None
    assert (packs.get("8", PLATFORM).framework / "A.dll").stat().st_size == 64 + (1 << 20)
    assert cached() == [f"{PLATFORM.rid}-8.0.10"]


def test_runs_at_once_share_one_download(feed):
    threads = [threading.Thread(target=packs.get, args=["8", PLATFORM]) for _ in range(4)]
    for action in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            action(thread)
    assert len(feed.downloads) == 1


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("{url}/missing.json", "HTTP status 404"),
        ("{url}/other.json", "not that of a NuGet feed"),
        ("{url}/deep.json", "not that of a NuGet feed"),
        ("https://[", "an address is malformed"),
        ("file://elsewhere/folder", "on another machine"),
        ("/no/such/folder", "no such directory"),
    ],
)
def test_a_bad_source(feed, monkeypatch, source, cause):
    monkeypatch.setenv(nuget_config.SOURCE_VARIABLE, source.format(url=feed.url))
    with pytest.raises(SetupError, match=cause):
        packs.get("8", PLATFORM)


def test_a_password_is_not_shown(feed, monkeypatch):
    monkeypatch.setenv(nuget_config.SOURCE_VARIABLE, feed.url.replace("//", "//me:secret@"))
    with pytest.raises(SetupError, match="password is not supported") as refusal:
        packs.get("8", PLATFORM)
    assert "secret" not in str(refusal.value)


def test_no_network_gives_the_cause_and_the_fix(shell, feed):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        source = {
            nuget_config.SOURCE_VARIABLE: f"https://127.0.0.1:{deaf.getsockname()[1]}/index.json"
        }
        ran = shell.run("--runtime", "10,8.0.999", env=source)
    ran.assert_refused("Connection refused")
    assert nuget_config.SOURCE_VARIABLE in ran.err
    assert (ran.out, ran.json) == ("", None)


def test_a_cache_that_cannot_be_written(feed, monkeypatch):
    monkeypatch.setenv(cache.VARIABLE, "/dev/null/cache")
    with pytest.raises(SetupError, match=f"Not a directory; set {cache.VARIABLE}"):
        packs.get("8", PLATFORM)


def test_a_runtime_that_cannot_start_is_no_pass(shell, feed):
    feed.versions = ["8.0.999"]
    ran = shell.run("--runtime", "10,8.0.999")
    assert (ran.status, ran.out) == (2, "")
    assert "8.0.999" in ran.err.splitlines()[-1]
    assert "cannot run an app, even with no profiler" in ran.err
