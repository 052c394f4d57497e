"""The `corcheck` fixture, with an app that needs more than the musl runtime's pack."""

import json
import shutil

import pytest

from corcheck.model.cell import MUSL_X64
from corcheck.product import layout
from corcheck.runtimes import cache, dotnet, packs
from on_musl import OS, x64_only
from support import DEFAULT

pytestmark = x64_only

CACHE = cache.directory()  # before pytester moves HOME


@pytest.fixture(autouse=True)
def usual_cache(monkeypatch):
    monkeypatch.setenv(cache.VARIABLE, str(CACHE))


def run(project, assembly, *arguments):
    project.tests(f"def test_app(corcheck): corcheck.run(*{(str(assembly), *arguments)!r})")
    library = layout.for_platform(layout.REFERENCE.library, MUSL_X64)
    subject = (f"--profiler={library}", f"--clsid={layout.REFERENCE.clsid}")
    return project.pytest("--corcheck", *subject, *OS)


def test_an_app_that_uses_cultures_runs_with_no_icu(project):
    apps = shutil.copytree(layout.RUNNER.parent, project.root / "tmp-apps")
    config = apps / layout.RUNNER.with_suffix(".runtimeconfig.json").name
    settings = json.loads(config.read_text())
    del settings["runtimeOptions"]["configProperties"]
    config.write_text(json.dumps(settings))
    ran = run(project, apps / layout.RUNNER.name, "Loader.Satellites")
    assert ran.status == pytest.ExitCode.OK, ran


def test_a_web_app_has_its_framework_fetched(project, monkeypatch, tmp_path):
    cached = packs.get(DEFAULT, MUSL_X64).host.parent
    monkeypatch.setenv(cache.VARIABLE, str(tmp_path))
    bare = packs.directory() / cached.name
    (bare / "shared").mkdir(parents=True)
    for part in ("host", dotnet.FRAMEWORKS):
        (bare / part).symlink_to(cached / part)
    (feed := tmp_path / "feed").mkdir()
    monkeypatch.setenv("CORCHECK_NUGET_SOURCE", str(feed))
    ran = run(project, layout.SERVER, "0")
    assert ran.status != pytest.ExitCode.OK
    assert "microsoft.aspnetcore.app.runtime.linux-musl-x64" in ran.out, ran
