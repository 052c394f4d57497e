"""Helpers for tests that drive the real command, on the real runtime."""

import functools
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from corcheck.model.cell import Platform
from corcheck.product import catalogue, layout
from corcheck.runtimes import dotnet, modes, packs
from corcheck.runtimes.matrix import Choice
from corcheck.system import host, musl, wine

THROWN = "ExceptionThrown object=Harness.Marker"
EXERCISED = f"EXERCISES: {THROWN}\nCHECK: {THROWN}"
# What ci/corcheck starts, once it has found that nothing is missing or stale.
_MAIN = "import sys; sys.path.insert(0, sys.argv.pop(1)); from corcheck.commands import cli"
CORCHECK = [sys.executable, "-I", "-c", f"{_MAIN}; sys.exit(cli.main())", layout.ROOT / "pytest"]
PATIENCE = 300  # seconds after which a test gives up; it asserts nothing about speed
HANG_LIMIT = "8"  # --timeout for an app that hangs: ample time to get there
MAJORS = [str(major) for major in dotnet.MAJORS]
DEFAULT, NEWEST = str(dotnet.DEFAULT_MAJOR), MAJORS[-1]
# The cell of the tests that name none. ci/matrix moves them to the others.
RUNTIME = os.environ.get("FAULTS_RUNTIME", DEFAULT)
PLATFORM = Platform(
    os.environ.get("FAULTS_OS", host.platform().os), os.environ.get("FAULTS_ARCH", host.arch())
)
CELL = Choice(RUNTIME, PLATFORM, modes.DEFAULT)
IS_LENT = PLATFORM.os != host.platform().os  # `exec` lends the runtime


@dataclass
class Ran:
    status: int
    out: str
    err: str
    json: dict | None = None

    @property
    def scenario(self):
        (only,) = self.json["scenarios"]
        return only

    @property
    def rules(self):
        return [finding["rule"] for finding in self.json["findings"]]

    @property
    def errors(self):
        return [each["rule"] for each in self.json["findings"] if each["severity"] == "error"]

    def assert_refused(self, cause):
        """Exit status 2, and one line that names the cause."""
        assert self.status == 2, self
        (line,) = self.err.splitlines()
        assert line.startswith("corcheck: ")
        assert cause in line


class Shell:
    """Runs commands in a directory of the test's own, which also takes what they keep."""

    def __init__(self, directory):
        self.directory = directory
        self.temporary = directory / "tmp"
        self.temporary.mkdir()

    def start(self, command, env=None, **popen):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(
            [str(word) for word in command],
            env=inherited | {"TMPDIR": str(self.temporary)} | (env or {}),
            **{"cwd": self.directory, "text": True, **pipes, **popen},
        )

    def finish(self, process, stdin="", patience=PATIENCE):
        try:
            out, err = process.communicate(stdin, timeout=patience)
        finally:
            process.kill()
        return self.conclude(process.returncode, out, err)

    def conclude(self, status, out, err):
        assert "Traceback" not in out + err, out + err
        report = self.directory / "report.json"
        text = report.read_text() if report.exists() else ""
        report.unlink(missing_ok=True)
        return Ran(status, out, err, json.loads(text) if text else None)

    def corcheck(self, *arguments, env=None, **finish):
        return self.finish(self.start([*CORCHECK, *arguments], env), **finish)

    def run(self, *arguments, **how):
        return self.corcheck("run", "--json", "report.json", *CELL.arguments, *arguments, **how)

    def record(self, *arguments, env=None, stdin=""):
        start = ["record", "--json", "report.json", "-o", "trace"]
        return self.corcheck(*start, *arguments, env=env, stdin=stdin)

    def exec(self, *arguments, env=None, stdin=""):
        cell = ["--os", PLATFORM.os, "--runtime", RUNTIME] * IS_LENT
        start = ["exec", "--json", "report.json", *cell]
        return self.corcheck(*start, *arguments, env=env, stdin=stdin)

    def pytest(self, *arguments):
        report = f"--json={self.directory}/report.json"
        command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", report, *arguments]
        return self.finish(self.start(command, cwd=layout.ROOT))

    def check(self, app, lines=f"CHECK: {THROWN}", name="area/name"):
        """Writes a check file. LINES start at line 4."""
        path = self.directory / f"{name}.check"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"FORMAT: 1\nAPP: Harness.{app}\nMASK: MONITOR_EXCEPTIONS\n{lines}\n")
        return path


def compiler(platform=PLATFORM):
    """Of C. musl-gcc, unlike a musl machine's gcc, does not index the unwind tables by itself."""
    if wine.is_needed(platform):
        return ["x86_64-w64-mingw32-gcc"]
    return ["musl-gcc", "-Wl,--eh-frame-hdr"] if musl.is_guest(platform) else ["cc"]


def build_subject(library, words, platform=PLATFORM, *, on_linux=()):
    """WORDS are the sources of a profiler that uses profiler/minimal, and any flags."""
    headers = [layout.ROOT / "profiler", layout.BUILD / "native/generated"]
    flags = ["-shared", "-fPIC", "-g", "-D_GNU_SOURCE", *(f"-I{each}" for each in headers)]
    own = on_linux
    if wine.is_needed(platform):
        posix = layout.ROOT / "profiler/tests/subjects/windows"
        own = [f"-I{posix}", "-include", "posix.h", "-static", "-lpthread"]
    subprocess.run([*compiler(platform), *flags, *words, *own, "-o", library], check=True)


class Unruly:
    """A third party's profiler, built from data/unruly.c."""

    SOURCE = Path(__file__).parent / "data/unruly.c"
    CLSID = "0a1b2c3d-0000-4000-8000-00000000abcd"

    def __init__(self, library, platform=PLATFORM):
        self.library = library
        sources = [self.SOURCE, layout.ROOT / "profiler/minimal/subject.c"]
        build_subject(library, sources, platform, on_linux=["-Wl,-z,lazy"])

    def __call__(self, *misdeeds):
        """The arguments that name it."""
        named = [f"--profiler={self.library}", f"--clsid={self.CLSID}"]
        return [*named, f"--env=UNRULY={','.join(misdeeds)}"]

    def config(self, directory, misdeeds="", rest=""):
        path = directory / "unruly.toml"
        text = f'format = 1\nlibrary = "{self.library}"\nclsid = "{self.CLSID}"\n{rest}\n'
        path.write_text(f'{text}[env]\nUNRULY = "{misdeeds}"\n', encoding="utf-8")
        return f"--config={path}"

    def line_of(self, text):
        return self.SOURCE.read_text().partition(text)[0].count("\n") + 1


@functools.cache
def runtime(wanted=RUNTIME, platform=PLATFORM):
    """It is fetched if it is not installed."""
    return dotnet.installed(wanted, platform) or packs.get(wanted, platform)


def consequences(fault, platform=PLATFORM):
    rules = catalogue.rules()
    return {each for each in fault.also if rules[each].applies_under([platform.os])}


def app_command(name):
    if IS_LENT:
        return ["dotnet", layout.RUNNER, f"Harness.{name}"]
    return runtime().command(layout.RUNNER, f"Harness.{name}")


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def read_pids(path):
    """The process IDs of Harness.HangsWithChildren, once it has started them all."""
    wait_until(path.exists)
    pids = [int(word) for word in path.read_text().split()]
    assert len(pids) == 3
    return pids


@functools.cache
def async_runtime():
    """The first with runtime-async methods."""
    return packs.get("11", host.platform())
