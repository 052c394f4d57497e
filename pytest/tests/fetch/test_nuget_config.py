"""Which sources may supply a pack. Each case is also put to the SDK's own NuGet."""

from pathlib import Path

import pytest

import feeds
from corcheck.base.errors import SetupError
from corcheck.runtimes import dotnet, nuget_config, packs
from feeds import ID, NAME, PLATFORM
from support import runtime

VERSIONS = {"a": "8.0.1", "b": "8.0.2", "c": "8.0.3"}  # each folder has one
PLACES = {
    "near": "work/project/nuget.config",
    "shadowed": "work/project/NuGet.Config",
    "far": "work/NuGet.config",
    "user": "home/.nuget/NuGet/NuGet.Config",
    "extra": "home/.nuget/NuGet/config/more.config",
    "machine": "machine/NuGet/Config/site.Config",
}
ALL = feeds.sources(a="%FEEDS%/a", b="file://%FEEDS%/b", c="%FEEDS%/c")
PROJECT = f"""<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
<TargetFramework>net10.0</TargetFramework><NuGetAudit>false</NuGetAudit>
<DisableImplicitFrameworkReferences>true</DisableImplicitFrameworkReferences>
</PropertyGroup><ItemGroup>
<PackageDownload Include="{ID}" Version="[8.0.1];[8.0.2];[8.0.3]"/>
</ItemGroup></Project>"""


def mapping(first="", **patterns):
    def item(key):
        listed = "".join(f'<package pattern="{each}"/>' for each in patterns[key].split())
        return f'<packageSource key="{key}">{listed}</packageSource>'

    return f"<packageSourceMapping>{first}{''.join(map(item, patterns))}</packageSourceMapping>"


def disabled(key, value="true", first=""):
    item = f'<add key="{key}" value="{value}"/>'
    return f"<disabledPackageSources>{first}{item}</disabledPackageSources>"


CASES = {
    "no mapping": ("abc", {"near": "<packageSourceMapping/>"}),
    "longest prefix": ("b", {"near": mapping(a="* Microsoft.*", b="MICROSOFT.net*", c="Other.*")}),
    "whole name": ("c", {"near": mapping(a=f"{ID[:-1]}*", b=ID[:-1], c=NAME)}),
    "a tie": ("ac", {"near": mapping(a=f"{ID}*", b="*", c=ID)}),
    "no pattern": ("", {"near": mapping(a="Other.*", b="Microsoft")}),
    "a key's case": ("a", {"near": mapping(A="Microsoft.*", b="*")}),
    "merged": ("ab", {"near": mapping(a="*"), "machine": mapping(b="*")}),
    "replaced": ("b", {"near": mapping(a="Other.*"), "far": mapping(a=ID, b="*")}),
    "cleared": ("a", {"near": mapping("<clear/>", a="*"), "extra": mapping(b=ID)}),
    "cleared away": ("abc", {"far": mapping("<clear/>"), "machine": mapping(b=ID)}),
    "shadowed": ("a", {"near": mapping(a="*"), "shadowed": mapping(b=ID)}),
    "mapped but disabled": ("", {"near": mapping(a=ID, b="*"), "extra": disabled("a")}),
    "disabled by any value": ("bc", {"far": disabled("a", "false")}),
    "disabled in another case": ("abc", {"far": disabled("A")}),
    "enabled again": ("ac", {"near": disabled("b", first="<clear/>"), "far": disabled("a")}),
    "sources cleared": (
        "c",
        {"far": feeds.sources(a="../feeds/c").replace("<add", "<clear/><add")},
    ),
    "a source replaced": ("c", {"near": mapping(a="*") + feeds.sources(a="../../feeds/c")}),
}


@pytest.fixture
def arrange(users_config, tmp_path, monkeypatch):
    def write(**files):
        for place, sections in ({"user": ALL} | files).items():
            feeds.configure(tmp_path / PLACES[place], sections)

    for name, version in VERSIONS.items():
        feeds.folder(tmp_path / "feeds" / name, version)
    (tmp_path / "work/project").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "work/project")
    monkeypatch.setenv("FEEDS", str(tmp_path / "feeds"))
    return write


def is_fetched(version):
    try:
        return bool(packs.get(version, PLATFORM))
    except SetupError:
        return False


@pytest.mark.parametrize("case", CASES)
def test_corcheck_uses_the_sources_that_nuget_uses(arrange, tmp_path, case):
    expected, files = CASES[case]
    arrange(**files)
    assert "".join(name for name, version in VERSIONS.items() if is_fetched(version)) == expected

    Path("a.csproj").write_text(PROJECT)
    packages = tmp_path / "packages"
    words = ["restore", "--disable-build-servers", "--packages", str(packages)]
    said = dotnet.run(str(runtime().host), *words).stdout
    restored = [name for name, version in VERSIONS.items() if (packages / NAME / version).exists()]
    assert "".join(restored) == expected, said
    assert expected or b"NU1100" in said, said


@pytest.mark.parametrize(
    ("sections", "cause"),
    [
        (mapping(a="Other.*"), f"no pattern in NuGet.Config's packageSourceMapping matches {NAME}"),
        (mapping(gone="*"), "maps it to gone, which is no enabled source"),
        ("<packageSources><clear/></packageSources>", "no source that is enabled"),
        ("<packageSourceMapping>", r"project/nuget.config is not valid XML: .* line 1"),
        (" " * (1 << 20), "is over 1 MiB"),
    ],
    ids=range(5),
)
def test_the_cause_is_named(arrange, sections, cause):
    arrange(near=sections)
    with pytest.raises(SetupError, match=cause):
        packs.get("8", PLATFORM)


def test_the_nearest_files_source_is_asked_first(arrange):
    arrange(near=feeds.sources(missing="nowhere", z="%FEEDS%/b"))
    assert packs.get("8", PLATFORM).version == VERSIONS["b"]


def test_the_variable_overrides_the_mapping(arrange, tmp_path, monkeypatch):
    arrange(near=mapping(a="*"))
    monkeypatch.setenv(nuget_config.SOURCE_VARIABLE, str(tmp_path / "feeds/c"))
    assert packs.get("8", PLATFORM).version == VERSIONS["c"]


def test_a_new_user_gets_the_sdks_default_source(users_config):
    users_config.unlink()
    (source,) = nuget_config.Config().sources_for(NAME)
    assert source.location.startswith("https://")
