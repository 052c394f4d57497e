"""What `explore` and `targets` make of real assemblies, and of files that are none."""

import json
import shutil
import struct

import pytest
from exploring import SAMPLE, SAMPLES, explore, figures, offered

from aiming import aimed
from corcheck.explore import names
from corcheck.model.exploration import Definition
from corcheck.model.suppression import matches
from corcheck.product import layout
from support import MAJORS, runtime


def by_name(ran):
    return {each["id"].removeprefix("explore/"): each for each in ran.json["scenarios"]}


@pytest.mark.parametrize("mode", ["default", "no-tiering"])
def test_every_kind_of_method_is_rewritten_and_none_runs(shell, mode):
    proof = shell.directory / "ran"
    cells = [f"--runtime={','.join(MAJORS)}", f"--mode={mode}"]
    ran = explore(shell, SAMPLE, *cells, env={"SAMPLE_RAN": str(proof)})
    assert ran.status == 0, ran
    assert not proof.exists(), proof.read_text()
    assert len(ran.json["explore"]["assemblies"]) == len(MAJORS)
    for each in ran.json["explore"]["assemblies"]:
        assert each["offered"] == len(offered())
        assert each["rewritten"] == each["compiled"] == len(offered()) - 1
        causes = {"abstract": 3, "no-body": 1, "unsatisfiable-constraints": 1}
        assert each["not_compiled_by_cause"] == causes
        assert [method["method"] for method in each["not_compiled_methods"]] == ["Impossible"]
    assert list(shell.temporary.iterdir()) == []


def test_generics_get_a_reference_and_a_value_instantiation(shell):
    logged = ["--env=CORCHECK_LAYER_LOG=1", "--keep=kept"]
    ran = explore(shell, SAMPLE, "--method=Sample.Box::*", "--method=*::Step", *logged)
    assert ran.status == 0, ran
    log = (shell.directory / "kept/explore/Sample/1/text.log").read_text()
    started = "\n".join(line for line in log.splitlines() if "JITCompilationStarted" in line)
    for name in (
        "Box<System.Int32>::Count",
        "Box<System.__Canon>::Count",
        "Box<System.Int32>::Map<System.Int32>",
        "Box<System.__Canon>::Map<System.__Canon>",
        "Step<Sample.Stay<System.Int32>,System.Int32>",
    ):
        assert name in started


@pytest.mark.parametrize(
    ("name", "owner"), [("System.Private.CoreLib", "Queue"), ("System.Collections.dll", "Stack")]
)
def test_precompiled_methods_reach_a_profiler_that_does_not_refuse_their_code(shell, name, owner):
    chosen = f"--method=System.Collections.Generic.{owner}*"
    ran = explore(shell, aimed(shell, "jit", module=f"/{name}"), name, chosen)
    assert (ran.status, ran.rules) == (0, []), ran
    offers, rewrites = figures(ran, "offered", "rewritten")
    assert offers == rewrites > 20


def patched(data, old, new):
    assert data.count(old) == 1
    return data.replace(old, new)


def test_each_bad_file_gets_its_cause_and_stops_no_other(shell):
    good = (SAMPLES / "Dependency.dll").read_bytes()
    headers, magic, metadata = good.partition(b"BSJB")
    newer = metadata.replace(struct.pack("<4H", 8, 0, 0, 0), struct.pack("<4H", 99, 0, 0, 0))
    files = {
        "empty": (b"", "is empty"),
        "text": (b"hello", "no PE header"),
        "native": (layout.LAYER.read_bytes()[:4096], "native code (ELF)"),
        "headers": (good[:200], "truncated"),
        "half": (good[: len(good) // 2], "truncated"),
        "tables": (patched(good, b"BSJB", b"XXXX"), "metadata is damaged"),
        "reference": ((SAMPLES / "Sample.ref").read_bytes(), "reference assembly"),
        "machine": (patched(good, b"PE\0\0\x4c\x01", b"PE\0\0\xc4\x01"), "built for arm,"),
        "newer": (headers + magic + newer, "built for .NET 99"),
        "facade": ((runtime().framework / "System.Runtime.dll").read_bytes(), "no method with"),
        "good é\n": (good, ""),
    }
    (folder := shell.directory / "files").mkdir()
    for name, (data, _) in files.items():
        (folder / f"{name}.dll").write_bytes(data)
    ran = explore(shell, folder, "--verbose")
    assert ran.status == 0, ran
    for name, (_, cause) in files.items():
        assert by_name(ran)[name]["outcome"] == ("skipped" if cause else "passed")
        assert cause in (by_name(ran)[name]["reason"] or "")
        assert cause in ran.out
    assert explore(shell, folder / "empty.dll").status == 3


def test_a_path_that_names_nothing_is_an_error_that_stops_no_other(shell):
    ran = explore(shell, "typo.dll", "tmp", SAMPLES / "Dependency.dll")
    assert ran.status == 2
    assert "no such file" in by_name(ran)["typo"]["reason"]
    assert by_name(ran)["Dependency"]["outcome"] == "passed"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "needs an assembly"),
        ([SAMPLE, "--method=Nothing"], "no method of these assemblies matches"),
        ([SAMPLE, "--method=*::Step", "--method=Typo"], "matches --method Typo"),
        ([SAMPLE, "--lib=nowhere"], "is not a directory"),
        (["own.dll", "--html=own.dll"], "own.dll"),
    ],
)
def test_usage(shell, arguments, cause):
    shutil.copy(SAMPLE, shell.directory / "own.dll")
    explore(shell, *arguments).assert_refused(cause)
    assert (shell.directory / "own.dll").read_bytes() == SAMPLE.read_bytes()


def test_a_missing_dependency_costs_only_the_methods_that_need_it(shell):
    shutil.copy(SAMPLE, shell.directory)
    ran = explore(shell, "Sample.dll", "--verbose")
    assert (ran.status, ran.rules) == (0, [])
    (sample,) = ran.json["explore"]["assemblies"]
    needy = [each for each in sample["not_compiled_methods"] if each["detail"] == "Dependency"]
    assert sorted(each["method"] for each in needy) == [".cctor", ".cctor", ".cctor", "OfModule"]
    assert sample["compiled"] == len(offered()) - 5
    assert "4  a dependency is missing (see --lib): Dependency" in ran.out
    assert figures(explore(shell, "Sample.dll", f"--lib={SAMPLES}"), "compiled") == (
        len(offered()) - 1,
    )


def test_a_deps_file_leads_to_a_package(shell):
    shutil.copy(SAMPLE, shell.directory)
    (package := shell.directory / "packages/dependency/1.0.0/lib").mkdir(parents=True)
    shutil.copy(SAMPLES / "Dependency.dll", package)
    deps = {
        "targets": {"net8.0": {"Dependency/1.0.0": {"runtime": {"lib/Dependency.dll": {}}}}},
        "libraries": {"Dependency/1.0.0": {"path": "dependency/1.0.0"}},
    }
    (shell.directory / "Sample.deps.json").write_text(json.dumps(deps))
    (shell.directory / "Damaged.deps.json").write_text('{"targets": [')
    ran = explore(shell, "Sample.dll", env={"NUGET_PACKAGES": str(shell.directory / "packages")})
    assert figures(ran, "compiled") == (len(offered()) - 1,)


def test_targets_of_assemblies_are_spelled_as_the_scenarios_are(shell):
    known = shell.corcheck("targets", "--json=report.json").json["targets"]
    paths = sorted({each["path"] for each in known})
    ran = shell.corcheck("targets", *paths, "--json=report.json", layout.LAYER)
    assert ran.status == 0
    assert "native code" in ran.err
    listed = {(each["path"], each["token"]): each for each in ran.json["targets"]}
    assert [each for each in known if listed[each["path"], each["token"]] != each] == []
    assert len(ran.out.splitlines()) == len(listed) > len(known)
    assert shell.corcheck("targets", layout.LAYER).status == 3
    assert shell.corcheck("targets", "typo.dll").status == 2


@pytest.mark.parametrize("count", [0, 1, 150, 5000])
def test_the_references_patterns_are_few_and_cover_every_method(count):
    methods = [Definition(n, f"N.T{n}`1+In", "M", "", [], True, 0, "") for n in range(count)]
    patterns = names.patterns(methods).splitlines()
    assert len(patterns) <= 200
    for n in range(0, count, 49):
        assert any(matches(each, f"N.T{n}+In<T>::M()") for each in patterns)
    assert not any(matches(each, "System.Object::ToString()") for each in patterns)
