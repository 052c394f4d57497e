"""Fetching runtimes, from a feed of the test's own that serves a small stand-in for a pack."""

import http.server
import io
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import zipfile

import pytest

from corcheck.base.errors import SetupError
from corcheck.product import layout
from corcheck.runtimes import nuget, packs
from corcheck.system import host
from support import PATIENCE, runtime

ARCH = host.arch()
NAME = f"microsoft.netcore.app.runtime.linux-{ARCH}"


def pack(*extra_names):
    with (runtime().framework / "libcoreclr.so").open("rb") as stream:
        header = stream.read(64)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name in ("native/libcoreclr.so", "native/libhostfxr.so", "lib/net8.0/A.dll"):
            archive.writestr(f"runtimes/linux-{ARCH}/{name}", header + bytes(1 << 20))
        for name in extra_names:
            archive.writestr(name, "x")
    return data.getvalue()


class Feed(http.server.ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.versions = ["8.0.2", "8.0.10", "8.0.11-rc.1", "9.0.1", "../8.0.99"]
        self.package, self.downloads = pack(), []
        self.claimed_size = self.after_half = None


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        feed = self.server
        base = {"@type": "PackageBaseAddress/3.0.0", "@id": f"{feed.url}/flat/"}
        documents = {
            "/index.json": {"resources": [base]},
            f"/flat/{NAME}/index.json": {"versions": feed.versions},
            "/other.json": ["no", "feed"],
        }
        if self.path in documents:
            self.answer(json.dumps(documents[self.path]).encode())
        elif self.path.endswith(".nupkg"):
            feed.downloads.append(self.path.rpartition("/")[2])
            self.answer(feed.package, feed.claimed_size, feed.after_half)
        else:
            self.send_error(404)

    def answer(self, body, claimed_size=None, after_half=None):
        self.send_response(200)
        self.send_header("Content-Length", str(claimed_size or len(body)))
        self.end_headers()
        if not claimed_size:
            self.wfile.write(body[: len(body) // 2] if after_half else body)
        if after_half:
            after_half()

    def log_message(self, *_):
        pass


@pytest.fixture
def feed(tmp_path, monkeypatch):
    with Feed() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv(nuget.SOURCE_VARIABLE, f"{server.url}/index.json")
        monkeypatch.setenv(packs.CACHE_VARIABLE, str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "*")
        yield server
        server.shutdown()


def cached():
    return sorted(path.name for path in packs.cache().iterdir() if path.name != ".lock")


def test_newest_release_is_fetched_once_with_progress(feed, capsys):
    first = packs.get("8", ARCH)
    assert (first.version, first.arch) == ("8.0.10", ARCH)
    assert (first.framework / "A.dll").is_file()
    shown = capsys.readouterr()
    assert shown.out == ""
    assert "fetching .NET 8.0.10" in shown.err
    assert " 50% " in shown.err
    assert shown.err.endswith(" 100%\n")

    feed.versions.append("8.0.12")
    assert packs.get("8", ARCH) == first
    assert (feed.downloads, capsys.readouterr().err) == ([f"{NAME}.8.0.10.nupkg"], "")


def test_a_preview_is_used_only_if_named(feed):
    assert packs.get("8.0.11-rc.1", ARCH).version == "8.0.11-rc.1"
    assert packs.get("8", ARCH).version == "8.0.10"


def test_a_folder_is_a_source(feed, tmp_path, monkeypatch):
    (tmp_path / f"Microsoft.NETCore.App.Runtime.linux-{ARCH}.9.0.3.nupkg").write_bytes(pack())
    monkeypatch.setenv(nuget.SOURCE_VARIABLE, str(tmp_path))
    assert (packs.get("9", ARCH).version, feed.downloads) == ("9.0.3", [])


def test_a_member_cannot_leave_the_cache(feed, tmp_path):
    feed.package = pack(f"runtimes/linux-{ARCH}/native/../../../../../../../escaped", "../escaped")
    packs.get("8", ARCH)
    assert not list(tmp_path.parent.rglob("escaped"))


def flipped(data):
    return data[:5000] + b"\1" + data[5001:]


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        ({"after_half": lambda: None}, "the download stopped after"),
        ({"package": b"<html>Sign in</html>"}, "the package is damaged"),
        ({"package": flipped}, "the package is damaged: Bad CRC"),
        ({"package": b"PK\5\6" + bytes(18)}, "the package is no runtime"),
        ({"claimed_size": 1 << 40}, "larger than 512 MiB"),
        ({"versions": ["9.0.1"]}, "it has no version 8"),
    ],
)
def test_a_bad_download_leaves_nothing(feed, harm, cause):
    ((name, value),) = harm.items()
    sound = getattr(feed, name)
    setattr(feed, name, value(sound) if value is flipped else value)
    with pytest.raises(SetupError, match=cause):
        packs.get("8", ARCH)
    assert cached() == []
    setattr(feed, name, sound)
    assert packs.get("8", ARCH).version == "8.0.10"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_download_does_not_poison_the_cache(feed, stop, as_a_job):
    stalled, over = threading.Event(), threading.Event()
    feed.after_half = lambda: (stalled.set(), over.wait(PATIENCE))
    code = f"from corcheck.runtimes import packs; packs.get('8', '{ARCH}')"
    env = os.environ | {"PYTHONPATH": str(layout.ROOT / "pytest")}
    with subprocess.Popen([sys.executable, "-c", code], env=env, **as_a_job) as child:
        assert stalled.wait(PATIENCE)
        child.send_signal(stop)
    over.set()
    assert not [name for name in cached() if not name.startswith(".")]

    feed.after_half = None
    assert (packs.get("8", ARCH).framework / "A.dll").stat().st_size == 64 + (1 << 20)
    assert cached() == [f"linux-{ARCH}-8.0.10"]


def test_runs_at_once_share_one_download(feed):
    threads = [threading.Thread(target=packs.get, args=["8", ARCH]) for _ in range(4)]
    for action in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            action(thread)
    assert len(feed.downloads) == 1


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("{url}/missing.json", "HTTP status 404"),
        ("{url}/other.json", "not that of a NuGet feed"),
        ("/no/such/folder", "no such directory"),
    ],
)
def test_a_bad_source(feed, monkeypatch, source, cause):
    monkeypatch.setenv(nuget.SOURCE_VARIABLE, source.format(url=feed.url))
    with pytest.raises(SetupError, match=cause):
        packs.get("8", ARCH)


def test_a_password_is_not_shown(feed, monkeypatch):
    monkeypatch.setenv(nuget.SOURCE_VARIABLE, feed.url.replace("//", "//me:secret@"))
    with pytest.raises(SetupError, match="password is not supported") as refusal:
        packs.get("8", ARCH)
    assert "secret" not in str(refusal.value)


def test_no_network_gives_the_cause_and_the_fix(shell, feed):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        source = {nuget.SOURCE_VARIABLE: f"http://127.0.0.1:{deaf.getsockname()[1]}/index.json"}
        ran = shell.run("--runtime", "10,8.0.999", env=source)
    ran.assert_refused("Connection refused")
    assert nuget.SOURCE_VARIABLE in ran.err
    assert (ran.out, ran.json) == ("", None)


def test_a_cache_that_cannot_be_written(feed, monkeypatch):
    monkeypatch.setenv(packs.CACHE_VARIABLE, "/dev/null/cache")
    with pytest.raises(SetupError, match=f"Not a directory; set {packs.CACHE_VARIABLE}"):
        packs.get("8", ARCH)


def test_a_runtime_that_cannot_start_is_no_pass(shell, feed):
    feed.versions = ["8.0.999"]
    ran = shell.run("--runtime", "10,8.0.999")
    assert (ran.status, ran.out) == (2, "")
    assert "8.0.999" in ran.err.splitlines()[-1]
    assert "cannot run an app, even with no profiler" in ran.err
