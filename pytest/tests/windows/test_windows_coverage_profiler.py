"""The Windows build of Microsoft's coverage profiler, as examples/code-coverage has it."""

import subprocess
from xml.etree import ElementTree

import pytest

from corcheck.product import corpus, layout
from on_windows import OS
from support import PATIENCE

EXAMPLE = layout.ROOT / "examples/code-coverage"
TOOL = layout.BUILD / "tools/code-coverage/tool"
ENGINE = "{324F817A-7420-4E6D-B3C1-143FBED6D855}"
REWRITTEN = ["loader/collectible-unload", "rewrite/concurrent-instantiations", "shapes/corpus"]


@pytest.fixture(scope="module", autouse=True)
def downloaded():
    subprocess.run([EXAMPLE / "fetch"], check=True, timeout=PATIENCE)


def test_it_loads_rewrites_the_corpus_and_draws_no_error(shell):
    report = shell.directory / "coverage.xml"
    checks = [layout.CHECKS / f"{each}.check" for each in (*REWRITTEN, "gc/heap-graph")]
    command = ["run", *OS, "--config", EXAMPLE / "windows.toml", "--json", "report.json", *checks]
    ran = shell.corcheck(*command, env={"COVERAGE_REPORT": str(report)})

    assert (ran.status, ran.errors) == (0, []), ran
    outcomes = {each["id"]: each["outcome"] for each in ran.json["scenarios"]}
    assert [outcomes[each] for each in REWRITTEN[:2]] == ["passed", "passed"]
    assert outcomes["gc/heap-graph"] == "not-exercised"
    # A shape passes only if the layer has seen its method's IL replaced, and its result is right.
    passed = [name for name in corpus.shapes(10) if outcomes[f"shapes/{name}"] == "passed"]
    assert len(passed) >= 0.9 * len(corpus.shapes(10))
    # The collector's own account: its probes have run, in a shape in IL and in one in C#.
    covered = {
        f"{method.get('namespace')}.{method.get('type_name')}::{method.get('name')}"
        for method in ElementTree.parse(report).iter("function")
        if int(method.get("blocks_covered"))
    }
    assert {"Corpus.Fault::Shape(int)", "Corpus.LongLoop::Shape(int)"} <= covered
    assert sum(name.startswith("Corpus.") for name in covered) >= len(passed)


def test_its_build_for_x86_is_named_as_that(shell):
    library = TOOL / "x86/MicrosoftInstrumentationEngine_x86.dll"
    subject = ["--profiler", library, "--clsid", ENGINE, "--json", "report.json"]
    ran = shell.corcheck("doctor", *OS, *subject)
    assert (ran.status, ran.rules) == (3, ["load.wrong-architecture"]), ran
    assert "a 32-bit DLL for x86" in ran.out
