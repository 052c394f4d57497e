"""Wine itself: where it comes from, what it may touch, and that it ends with the run."""

import os
import shutil
import signal
from pathlib import Path

import pytest

from corcheck.base.errors import SetupError
from corcheck.model.cell import WINDOWS_X64
from corcheck.product import layout
from corcheck.runtimes import packs
from corcheck.system import procfs
from corcheck.system.wine import program
from on_windows import LENT, OS, REFERENCE, app, wine_processes
from support import CORCHECK, DEFAULT, HANG_LIMIT, wait_until


def idling(shell, *arguments, **how):
    """A run whose app has started, and will not end."""
    process = shell.start([*CORCHECK, *arguments], **how)

    def is_ready():  # not rglob, which fails if Wine's set-up removes a folder meanwhile
        return any("ready" in files for _, _, files in os.walk(shell.directory))

    wait_until(lambda: process.poll() is not None or is_ready())
    assert process.poll() is None, process.communicate()
    return process


def server_of(shell):
    pids = wine_processes(shell.temporary)
    (pid,) = (each for each in pids if "wineserver" in Path(f"/proc/{each}/comm").read_text())
    return pid


def leftovers(shell):
    return [*wine_processes(shell.temporary), *shell.temporary.glob("corcheck-wine-*")]


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.killpg, signal.SIGINT), (os.kill, signal.SIGKILL), (os.killpg, signal.SIGKILL)],
)
def test_nothing_outlives_a_run_that_is_stopped(shell, as_a_job, send, number):
    process = idling(shell, "run", *OS, shell.check("Idles"), "--timeout=600", **as_a_job)
    socket = Path(f"/proc/{server_of(shell)}/cwd").resolve()
    assert len(wine_processes(shell.temporary)) >= 3
    send(process.pid, number)
    ran = shell.finish(process)
    if number == signal.SIGKILL:
        wait_until(lambda: not leftovers(shell))
    else:
        assert (ran.status, leftovers(shell), list(shell.temporary.iterdir())) == (130, [], [])
    assert not socket.exists()


def test_nothing_outlives_a_time_out(shell):
    ran = shell.exec(*REFERENCE, *LENT, "--timeout", HANG_LIMIT, "--", *app("Idles"))
    assert (ran.status, ran.rules, leftovers(shell)) == (1, ["app.hang"], []), ran


def test_a_daemon_of_the_command_ends_with_wine(shell):
    script = '"$@" >/dev/null 2>&1 & until [ -e ready ]; do sleep 0.05; done'
    ran = shell.exec(*REFERENCE, *LENT, "--", "sh", "-c", script, "-", *app("Idles"))
    assert "still running" in ran.err, ran
    assert (ran.status, list(shell.temporary.iterdir())) == (0, []), ran
    wait_until(lambda: not leftovers(shell))


def test_the_death_of_wine_is_no_fault_of_the_profiler(shell):
    process = idling(shell, "exec", *REFERENCE, *LENT, "--", *app("Idles"))
    apps = [pid for pid in wine_processes(shell.temporary) if "Idles" in procfs.command_of(pid)]
    for pid in (server_of(shell), *apps):
        os.kill(pid, signal.SIGKILL)
    ran = shell.finish(process)
    assert (ran.status, "ended while corcheck needed it" in ran.err) == (2, True), ran
    assert leftovers(shell) == []


def fake_wine(directory, says):
    wine = directory / "wine"
    wine.write_text(f"#!/bin/sh\n[ $1 = --version ] && echo '{says}' || echo 'no luck' >&2\n")
    wine.chmod(0o755)
    return wine


@pytest.mark.parametrize(
    ("says", "cause"),
    [
        (
            "wine-8.0 (Debian 8.0~repack-4)",
            "is Wine 8.0, and --os windows needs 10 or later: under",
        ),
        ("GNU bash", "is no working Wine: to --version it says GNU bash"),
        (None, "CORCHECK_WINE is"),
    ],
)
def test_an_unfit_wine_is_refused(shell, says, cause):
    wine = fake_wine(shell.directory, says) if says else shell.directory / "absent"
    shell.run(*OS, env={program.VARIABLE: str(wine)}).assert_refused(cause)


def test_a_wine_that_cannot_start_leaves_nothing_in_the_cache(shell):
    runtime, cache = packs.get(DEFAULT, WINDOWS_X64), shell.directory / "cache"
    env = {
        program.VARIABLE: str(fake_wine(shell.directory, "wine-10.3")),
        "CORCHECK_CACHE": str(cache),
    }
    ran = shell.run("--runtime", runtime.host.parent, env=env)
    assert (ran.status, "could not make a prefix" in ran.err, "no luck" in ran.err) == (
        2,
        True,
        True,
    )
    assert os.listdir(cache / "wine") == [".lock"]


def test_with_none_of_its_own_corcheck_takes_the_wine_on_path(tmp_path, monkeypatch):
    monkeypatch.delenv(program.VARIABLE, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    if not Path("/usr/lib/wine/wine64").exists():
        with pytest.raises(SetupError, match="needs Wine 10 or later, and found none; get one"):
            program.find(tmp_path / "absent", "get one")
    wine = fake_wine(tmp_path, "wine-11.2 (Staging)")
    assert program.find(tmp_path / "absent", "get one") == program.Wine(wine, "11.2")


def mapped_files(pid):
    lines = Path(f"/proc/{pid}/maps").read_text().splitlines()
    return {Path(line[line.index("/") :]) for line in lines if "/" in line}


@pytest.mark.skipif(not shutil.which("apt-get"), reason="ci/setup needs apt")
def test_a_checkout_brings_its_own_wine_and_leaves_the_machine_alone(shell, as_a_job):
    """Two first runs at once, in the C locale, after the checkout has moved."""
    first, checkout = shell.directory / "first", shell.directory / "a checkout é"
    shutil.copytree(layout.ROOT / "ci", first / "ci")
    packages = Path("/var/lib/dpkg/status").read_bytes()
    for root in (first, checkout):
        ran = shell.finish(shell.start([root / "ci/setup", "wine"], {program.VARIABLE: ""}))
        assert (ran.status, "unpacking Wine" in ran.err) == (0, root == first), ran
        root.rename(checkout)
    assert b"Package: libwine" not in Path("/var/lib/dpkg/status").read_bytes().replace(
        packages, b""
    )

    own, home = checkout / "build/tools/wine", shell.directory / "home"
    (home / "Documents").mkdir(parents=True)
    (link := shell.directory / "wine").symlink_to(own / "usr/lib/wine/wine64")
    cache = shell.directory / "a cache é"
    env = {"HOME": str(home), "CORCHECK_CACHE": str(cache), "LC_ALL": "C", "DISPLAY": ":99"}
    env |= {"WINEPREFIX": str(home / "prefix"), program.VARIABLE: str(link)}
    run = ["run", "--runtime", packs.get(DEFAULT, WINDOWS_X64).host.parent]
    other = shell.start([*CORCHECK, *run, shell.check("Throws", name="a/b")], env)
    process = idling(shell, *run, shell.check("Idles"), "--timeout=600", env=env, **as_a_job)
    passed = shell.finish(other)
    files = set().union(*map(mapped_files, wine_processes(shell.temporary)))
    process.send_signal(signal.SIGINT)
    stopped = shell.finish(process)

    assert (passed.status, (passed.err + stopped.err).count("preparing Wine")) == (0, 1), passed
    vital = [each for each in files if each.name in ("libc.so.6", "ntdll.so", "ntdll.dll")]
    assert (len(vital), all(each.is_relative_to(own) for each in vital)) == (3, True), vital
    assert [each for each in files if each.is_relative_to("/usr") and "wine" in str(each)] == []
    assert list(home.rglob("*")) == [home / "Documents"]
    links = [each.resolve() for each in cache.rglob("*") if each.is_symlink()]
    assert [each for each in links if each.is_relative_to(home)] == []
    real = (each for each in (cache / "wine").rglob("*") if not each.is_symlink())
    assert sum(each.stat().st_size for each in real) < 100 << 20
    assert leftovers(shell) == []
    shutil.rmtree(checkout)  # it is large
