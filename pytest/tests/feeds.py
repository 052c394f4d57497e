"""NuGet feeds on loopback that serve a small stand-in for a runtime pack, and configs for them."""

import contextlib
import http.server
import io
import json
import ssl
import subprocess
import threading
import zipfile
from pathlib import Path

from corcheck.runtimes import cache, nuget_config, packs
from corcheck.system import host
from support import runtime

PLATFORM = host.platform()
ID = f"Microsoft.NETCore.App.Runtime.{PLATFORM.rid}"
NAME = ID.lower()


def pack(*extra_names, version=None, padding=1 << 20, deflated=False):
    """It has a manifest if it has a VERSION."""
    with (runtime().framework / "libcoreclr.so").open("rb") as stream:
        header = stream.read(64)
    data = io.BytesIO()
    with zipfile.ZipFile(
        data, "w", zipfile.ZIP_DEFLATED if deflated else zipfile.ZIP_STORED
    ) as archive:
        for name in ("native/libcoreclr.so", "native/libhostfxr.so", "lib/net8.0/A.dll"):
            archive.writestr(f"runtimes/{PLATFORM.rid}/{name}", header + bytes(padding))
        for name in extra_names:
            archive.writestr(name, "x")
        if version:
            facts = f"<id>{ID}</id><version>{version}</version><authors>a</authors>"
            facts = f"<metadata>{facts}<description>d</description></metadata>"
            archive.writestr(f"{ID}.nuspec", f'<package xmlns="urn:any">{facts}</package>')
    return data.getvalue()


def folder(path, version):
    path.mkdir(parents=True, exist_ok=True)
    (path / f"{ID}.{version}.nupkg").write_bytes(pack(version=version, padding=0))
    return path


def configure(path, sections):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"<configuration>{sections}</configuration>")
    return path


def sources(attributes="", **locations):
    added = (f'<add key="{key}" value="{value}" {attributes}/>' for key, value in locations.items())
    return f"<packageSources>{''.join(added)}</packageSources>"


def isolate(directory, monkeypatch):
    """Gives NuGet an empty config and corcheck an empty cache. Returns the user's config file."""
    runtime()
    monkeypatch.chdir(directory)
    monkeypatch.delenv(nuget_config.SOURCE_VARIABLE, raising=False)
    monkeypatch.setenv(cache.VARIABLE, str(directory / "cache"))
    monkeypatch.setenv("DOTNET_CLI_HOME", str(directory / "home"))
    monkeypatch.setenv("NUGET_COMMON_APPLICATION_DATA", str(directory / "machine"))
    monkeypatch.setenv("no_proxy", "*")
    return configure(directory / "home/.nuget/NuGet/NuGet.Config", "")


def cached():
    return sorted(path.name for path in packs.directory().iterdir() if path.name != ".lock")


def make_certificate(directory):
    """A file with a key and its certificate, for 127.0.0.1."""
    path = Path(directory, "feed.pem")
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "-"]
    names = ["-subj", "/CN=feed", "-addext", "subjectAltName=IP:127.0.0.1"]
    made = subprocess.run(
        ["openssl", "req", "-x509", *key, *names], capture_output=True, check=True
    )
    path.write_bytes(made.stdout)
    return path


class Feed(http.server.ThreadingHTTPServer):
    def __init__(self, certificate):
        super().__init__(("127.0.0.1", 0), _Handler)
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' * bool(certificate)}://127.0.0.1:{self.server_port}"
        self.index, self.base = f"{self.url}/index.json", f"{self.url}/flat/"
        self.versions = ["8.0.2", "8.0.10", "8.0.11-rc.1", "9.0.1", "../8.0.99"]
        self.package, self.downloads, self.requests = pack(), [], []
        self.claimed_size = self.after_half = None
        self.first_answers = {}  # the end of a path, to a list of (status, headers)


@contextlib.contextmanager
def serving(certificate=None):
    with Feed(certificate) as feed:
        threading.Thread(target=feed.serve_forever, args=[0.01], daemon=True).start()
        yield feed
        feed.shutdown()


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        feed = self.server
        feed.requests.append(self.path)
        base = {"@type": "PackageBaseAddress/3.0.0", "@id": feed.base}
        documents = {
            "/index.json": json.dumps({"resources": [base]}),
            f"/flat/{NAME}/index.json": json.dumps({"versions": feed.versions}),
            "/other.json": '["no", "feed"]',
            "/deep.json": "[" * 200_000,
        }
        waiting = [each for end, each in feed.first_answers.items() if self.path.endswith(end)]
        if waiting and waiting[0]:
            self.start(*waiting[0].pop(0))
        elif self.path in documents:
            self.answer(documents[self.path].encode())
        elif self.path.endswith(".nupkg"):
            feed.downloads.append(self.path.rpartition("/")[2])
            self.answer(feed.package, feed.claimed_size, feed.after_half)
        else:
            self.send_error(404)

    def start(self, status, headers):
        self.send_response(status)
        for name, value in ({"Content-Length": 0} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()

    def answer(self, body, claimed_size=None, after_half=None):
        self.start(200, {"Content-Length": claimed_size or len(body)})
        if not claimed_size:
            with contextlib.suppress(OSError):  # the client may give up
                self.wfile.write(body[: len(body) // 2] if after_half else body)
        if after_half:
            after_half()

    def log_message(self, *_):
        pass
