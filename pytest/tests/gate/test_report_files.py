"""Writing a report never costs an input, an older report or another report."""

import json
import os
import resource

import pytest

from corcheck.base import outfile
from support import CORCHECK, EXERCISED


@pytest.mark.parametrize("option", ["--json", "--junit", "--html"])
@pytest.mark.parametrize(
    "victim", ["unruly.toml", "copy.so", "area/name.check", "aim.sh", "hard-link", "known.json"]
)
def test_an_input_is_refused_as_a_report(shell, unruly, option, victim):
    check, here = shell.check("Throws", EXERCISED), shell.directory
    (here / "copy.so").write_bytes(unruly.library.read_bytes())
    (here / "aim.sh").write_text("true")
    (here / "known.json").write_text('{"schema": 1, "scenarios": [], "findings": []}')
    config = here / "unruly.toml"
    config.write_text(f"library='copy.so'\nclsid='{unruly.CLSID}'\nsetup.command='sh aim.sh'")
    os.link(config, here / "hard-link")
    before = (here / victim).read_bytes()
    words = ["run", check.parent, "--config", config, "--baseline=known.json", option, victim]
    if (option, victim) == ("--json", "known.json"):
        assert shell.corcheck(*words).status == 0
        return
    shell.corcheck(*words).assert_refused("is an input")
    shell.corcheck(*words, "--runtime=1").assert_refused("runtime")
    assert (here / victim).read_bytes() == before


@pytest.mark.parametrize("word", ["app.csproj", "--project=app.csproj"])
def test_a_commands_own_file_is_an_input(shell, unruly, word):
    (shell.directory / "app.csproj").write_text("<Project/>")
    ran = shell.corcheck("exec", *unruly(), "--junit=app.csproj", "cat", word)
    ran.assert_refused("is an input")
    assert (shell.directory / "app.csproj").read_text() == "<Project/>"


def test_doctor_keeps_its_config(shell, unruly):
    config = unruly.config(shell.directory)
    shell.corcheck("doctor", config, "--json=unruly.toml").assert_refused("is an input")


def test_one_report_that_cannot_be_written_costs_no_other(shell, unruly):
    reports = ["--json=/dev/full", "--junit=junit.xml", "--html=page.html", "--sarif=out.sarif"]
    ran = shell.corcheck("run", shell.check("Throws", EXERCISED), *unruly("null-output"), *reports)
    assert (ran.status, ran.err) == (
        2,
        "corcheck: cannot write /dev/full: No space left on device\n",
    )
    written = ("junit.xml", "page.html", "out.sarif")
    for text in ran.out, *((shell.directory / name).read_text() for name in written):
        assert "call.null-argument" in text


def test_a_write_that_fails_half_way_leaves_the_old_report(shell):
    def with_little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    (shell.directory / "old.json").write_text("old")
    python, *rest = CORCHECK  # without -B, Python would leave half a cached module behind
    words = [python, "-B", *rest, "rules", "--json=old.json"]
    process = shell.start(words, preexec_fn=with_little_room)
    shell.finish(process).assert_refused("cannot write")
    assert (shell.directory / "old.json").read_text() == "old"
    assert sorted(each.name for each in shell.directory.iterdir()) == ["old.json", "tmp"]


def test_a_report_keeps_its_link_and_its_permissions(tmp_path):
    (real := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link").symlink_to(real)
    outfile.write(link, "new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )


def test_a_report_can_go_to_a_pipe(shell):
    ran = shell.corcheck("rules", "id.dead", "--json=/dev/stdout")
    document, _ = json.JSONDecoder().raw_decode(ran.out, ran.out.index('{\n  "schema"'))
    assert document["rules"][0]["id"] == "id.dead"
