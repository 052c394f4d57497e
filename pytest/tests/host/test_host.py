"""A fetched runtime has no `dotnet` program. A profiler must not be able to tell."""

import shutil
from pathlib import Path

import pytest

import on_arm64
from corcheck.runtimes import cache, packs
from corcheck.system import host
from static_cxx import STARTUP, build, facts, linking
from support import DEFAULT, MAJORS, runtime

HOST = host.arch()


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return build(tmp_path_factory.mktemp("static_cxx"), HOST)


@pytest.mark.parametrize("major", [major for major in MAJORS if major != DEFAULT])
def test_a_profiler_sees_what_it_sees_under_dotnet(shell, library, major):
    real = facts(shell, library)
    fetched = facts(shell, library, "--runtime", packs.get(major, host.platform()).framework)
    assert {'program "dotnet"', '_Znwm "libstdc++.so.6"', "host/fxr 1"} <= set(real)
    assert linking(fetched) == linking(real)
    assert set(fetched) == set(real)


@pytest.mark.skipif(HOST != "x64", reason="nothing is emulated on arm64")
def test_on_arm64(shell, library):
    cell = ["--runtime", on_arm64.runtime().framework]
    emulated = facts(shell, build(shell.directory, on_arm64.ARCH), *cell)
    assert linking(emulated) == linking(facts(shell, library))
    assert 'program "dotnet"' in emulated


def test_with_no_cache_to_write_to_the_libraries_still_match(shell, library):
    cell = ["--runtime", packs.get("8", host.platform()).framework]
    seen = facts(shell, library, *cell, env={cache.VARIABLE: "/dev/null/cache"})
    assert linking(seen) == linking(facts(shell, library))


def test_a_runtime_given_by_path_is_not_written_to(shell):
    root = shell.directory / "a [root]"
    for part in ("host", "shared"):
        shutil.copytree(runtime().host.parent / part, root / part, copy_function=_link)
    env = {cache.VARIABLE: str(shell.directory / "a [cache]")}
    assert shell.run(STARTUP, "--runtime", root, env=env).status == 0
    assert sorted(path.name for path in root.iterdir()) == ["host", "shared"]


def _link(source, target):
    Path(target).symlink_to(source)
