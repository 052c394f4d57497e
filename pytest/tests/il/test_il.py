"""The verifier and the rewriters on real code: the shared framework and the C# compiler."""

import subprocess

import pytest

from corcheck.product import corpus, layout
from corcheck.runtimes import dotnet
from corcheck.traces import summaries, tool
from support import PATIENCE, async_runtime, runtime

CORPUS = layout.CHECKS / "shapes/corpus.check"
REFERENCE = ("--profiler", layout.REFERENCE.library, "--clsid", layout.REFERENCE.clsid)


def survey(*assemblies, option="--round-trip", on=None):
    program = layout.TRACE_TOOL.with_name("il-survey")
    command = [program, option, (on or runtime()).framework / "libcoreclr.so", *assemblies]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)
    rows = [line.split(" ") for line in done.stdout.splitlines()]
    return {row[0]: int(row[1]) for row in rows if len(row) == 2}, done.stdout + done.stderr


def test_every_body_of_the_framework_verifies_and_survives_a_round_trip():
    totals, said = survey(*runtime().framework.glob("*.dll"))
    assert (totals["errors"], totals["warnings"], totals["changed"]) == (0, 0, 0), said
    assert totals["bodies"] > 100_000
    assert totals["checked.byref-like-argument"] > 10_000
    assert totals["typed-values"] > 0.999 * totals["values"] > 1_000_000


def test_so_do_the_runtime_async_bodies_of_net11_and_their_rewrites():
    later = async_runtime()
    totals, said = survey(*later.framework.glob("*.dll"), on=later)
    assert (totals["errors"], totals["warnings"], totals["changed"]) == (0, 0, 0), said
    assert totals["runtime-async"] >= totals["checked.lost-at-await"] > 500
    totals, said = survey(later.framework / "System.Net.Http.dll", option="--rewrites", on=later)
    assert totals["checked.await"] > 50
    assert (totals["sound.found"], totals["marks.wrong"]) == (0, 0), said


def framework(*names):
    return [runtime().framework / f"{name}.dll" for name in names]


def of_sdk(path):
    return max(dotnet.find().host.parent.glob(f"sdk/*/{path}"))


def test_the_fsharp_library_has_no_misfit():
    library = of_sdk("FSharp/FSharp.Core.dll")
    totals, said = survey(library, *framework("System.Private.CoreLib"))
    assert (totals["errors"], totals["warnings"]) == (0, 0), said
    # The library refers to netstandard, which is not among these two.
    assert totals["values"] - totals["typed-values"] < 1000


def test_real_bodies_rewritten_rightly_and_wrongly():
    totals, said = survey(*framework("System.Private.CoreLib"), option="--rewrites")
    assert totals["sound.made"] > 50_000
    assert (totals["sound.found"], totals["marks.wrong"]) == (0, 0), said
    assert totals["this-as-object.found"] == totals["this-as-object.made"] > 1000
    for name, share in {"dropped-result": 0.999, "missing-box": 0.9, "marks": 0.98}.items():
        assert totals[f"{name}.found"] > share * totals[f"{name}.made"] > 100, name


def test_the_survey_sees_a_damaged_body(tmp_path):
    image = (layout.CORPUS.parent / "Corpus.Empty.dll").read_bytes()
    only_ret = bytes([1 << 2 | 2, 0x2A])
    assert image.count(only_ret) == 1
    (tmp_path / "damaged.dll").write_bytes(image.replace(only_ret, bytes([1 << 2 | 2, 0xFF])))
    totals, said = survey(tmp_path / "damaged.dll")
    assert "il.opcode" in said
    assert totals["changed"] == 1


@pytest.mark.parametrize(
    ("settings", "proof"),
    [
        (["CORCHECK_REWRITE=*"], "ProbeEnter"),
        (
            [
                "CORCHECK_WRAP=Microsoft.CodeAnalysis.*",
                f"DOTNET_STARTUP_HOOKS={layout.RUNNER.with_name('Corcheck.Helper.dll')}",
            ],
            "WrapReturn",
        ),
    ],
    ids=["probes", "wrappers"],
)
def test_the_instrumented_compiler_gives_the_same_output(shell, settings, proof):
    compiler = of_sdk("Roslyn/bincore/csc.dll")
    corelib = runtime().framework / "System.Private.CoreLib.dll"
    (shell.directory / "a.cs").write_text("public class A { public int F<T>(T[] t) => t.Length; }")
    command = [
        dotnet.find().host,
        compiler,
        "-deterministic",
        "-t:library",
        f"-r:{corelib}",
        "a.cs",
    ]
    env = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
    product, trace = shell.directory / "a.dll", shell.directory / "own-trace"
    shell.finish(shell.start(command, env))
    expected = product.read_bytes()
    product.unlink()

    variables = [f"--env={each}" for each in (*settings, f"CORCHECK_TRACE={trace}")]
    ran = shell.exec(*REFERENCE, *variables, "--", *command, env=env)
    assert ran.status == 0, ran.err
    assert product.read_bytes() == expected
    assert ran.errors == []
    events = summaries.read(trace).events
    assert events["ILRewritten"] > 100
    assert events[proof] > events["ILRewritten"]
    if events.get("ILNotRewritten"):  # only for a request that was still queued at the end
        late = tool.render("text", trace).count('reason="the process ended first"')
        assert events["ILNotRewritten"] == late


@pytest.mark.parametrize("major", [10, 11])
def test_wrappers_keep_every_shape_or_say_why_not(shell, major):
    helper = layout.RUNNER.with_name("Corcheck.Helper.dll")
    settings = ["CORCHECK_REWRITE=", "CORCHECK_WRAP=Corpus.*", f"DOTNET_STARTUP_HOOKS={helper}"]
    variables = [f"--env={each}" for each in settings]
    ran = shell.run(CORPUS, *REFERENCE, *variables, f"--runtime={major}", "--keep=kept")
    assert ran.status == 0, ran.out
    others = {each["id"] for each in ran.json["scenarios"] if each["outcome"] != "passed"}
    log = tool.render("canonical", shell.directory / "kept/shapes/corpus/trace")
    skipped = {
        f"shapes/{shape}"
        for shape, methods in corpus.shapes(major).items()
        if f"ILNotRewritten method={methods[0].type}::{methods[0].name}" in log
    }
    assert others == skipped
    assert "shapes/jmp" in skipped
    assert len(skipped) < 10
