"""The hook library on Windows, from MinGW and from tools like Microsoft's; and a stranger's hooks.

clang-cl, llvm-ml and lld-link stand in for cl, ml64 and link.
"""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

import launching
from corcheck.model.cell import WINDOWS_X64
from corcheck.product import layout
from corcheck.runtimes import windows
from support import PATIENCE, RUNTIME, compiler, runtime

DATA = Path(__file__).parents[1] / "data/windows_hooks"
BUILT = layout.BUILD / "windows-examples"
FROM_MINGW = BUILT / "prefix/lib/libcorcheck_hooks.a"
EXAMPLES = {"call-counts": ("call_counts.dll", "0101"), "call-tree": ("CallTree.dll", "0102")}
SCENARIOS = ["hooks/errno-direct", "hooks/return-registers", "hooks/tailcall-vectors"]
STRANGERS_HOOKS = ["Careful", "IntegersOnly", "Frameless", "ThunkToCareful", "ThunkToFrameless"]
STRANGERS_HOOKS += ["Clearing", "Confusing"]


def llvm(tool=""):
    """Debian puts only some of the tools on PATH."""
    return Path(shutil.which("lld-link")).resolve().parent / tool


def output_of(*command, **how):
    return subprocess.check_output([str(each) for each in command], text=True, **how)


@pytest.fixture(scope="module", autouse=True)
def examples():
    subprocess.run([layout.ROOT / "ci/build", "windows-examples"], check=True, timeout=PATIENCE)


@pytest.fixture(scope="module")
def from_masm(tmp_path_factory):
    build = tmp_path_factory.mktemp("msvc")
    toolchain = f"-DCMAKE_TOOLCHAIN_FILE={DATA}/llvm_as_msvc.cmake"
    source, release = layout.ROOT / "profiler/hooks", "-DCMAKE_BUILD_TYPE=Release"
    variables = {"PATH": os.environ["PATH"], "LLVM_TOOLS": str(llvm())}
    output_of("cmake", "-S", source, "-B", build, toolchain, release, env=variables)
    output_of("cmake", "--build", build, env=variables)
    return build / "corcheck_hooks.lib"


@pytest.fixture(scope="module")
def strangers(tmp_path_factory, from_masm):
    """One profiler, linked to each build of the library and to nothing else but Windows' DLLs."""
    build = tmp_path_factory.mktemp("stranger")
    headers = ["profiler", "profiler/hooks", "build/windows/generated"]
    flags = ["--target=x86_64-pc-windows-msvc", "-idirafter/usr/x86_64-w64-mingw32/include", "-w"]
    flags += [f"-I{layout.ROOT / each}" for each in headers]
    sources = [DATA / "stranger.c", layout.ROOT / "profiler/minimal/subject.c"]
    output_of(llvm("clang"), *flags, "-c", *sources, cwd=build)
    output_of(llvm("llvm-ml"), "-m64", "-c", "-Fo", "hooks.o", DATA / "stranger.asm", cwd=build)

    imports = [
        output_of(*compiler(WINDOWS_X64), f"-print-file-name=lib{name}.a").strip()
        for name in ("kernel32", "ntdllcrt")
    ]
    link = [llvm("lld-link"), "/dll", "/noentry", "/nodefaultlib", *build.glob("*.o"), *imports]
    link += [f"/export:{name}" for name in STRANGERS_HOOKS]
    for name, library in {"mingw": FROM_MINGW, "masm": from_masm}.items():
        output_of(*link, library, f"/out:{name}.dll", cwd=build)
    return build


def run_stranger(library, directory, hook, work="", *, layer=True, scenario="tailcall-vectors"):
    on = runtime(RUNTIME, WINDOWS_X64)
    settings = [("STRANGER_HOOK", hook), ("STRANGER_WORK", work)]
    check = launching.scenario(f"hooks/{scenario}", on)
    profiler = layout.Profiler(library, launching.CLSID)
    return launching.run(profiler, check, directory / "run", settings, layered=layer, on=on)


def complaints(run):
    return sorted({each for each in run.findings if not each[0].startswith("cost.")})


def test_both_assemblers_make_the_same_stubs(tmp_path, from_masm):
    def stubs_in(archive, member):
        name = next(each for each in output_of("llvm-ar", "t", archive).split() if member in each)
        output_of("llvm-ar", "x", archive, name, cwd=tmp_path)
        extracted = tmp_path / Path(name).name
        lines = output_of("llvm-objdump", "-d", extracted).splitlines()
        code = [line.split("#")[0] for line in lines if "\t" in line and "nop" not in line]
        return code[1:], output_of("llvm-objdump", "-s", "-j", ".xdata", extracted).split(":")[-1]

    code, unwind_data = stubs_in(FROM_MINGW, "hooks.S")
    assert sum("retq" in line for line in code) == 3
    assert stubs_in(from_masm, "hooks.asm") == (code, unwind_data)


@pytest.mark.parametrize("layer", [False, True], ids=["alone", "layered"])
@pytest.mark.parametrize("built_by", ["mingw", "masm"])
def test_the_library_links_with_no_runtime_and_a_stack_walk_gets_through(
    tmp_path, strangers, built_by, layer
):
    run = run_stranger(strangers / f"{built_by}.dll", tmp_path, "library", "walk", layer=layer)
    assert (run.status, run.report.failures) == (0, ())
    assert "the walk was whole" in run.lines
    assert not layer or complaints(run) == []


def test_an_exception_passes_the_stubs_and_the_layer_sees_it(tmp_path, strangers):
    run = run_stranger(strangers / "mingw.dll", tmp_path, "library", "raise")
    assert "life.structured-exception" in dict(run.findings)


def test_without_unwind_data_a_stack_walk_goes_astray(tmp_path, strangers):
    run = run_stranger(strangers / "masm.dll", tmp_path, "Frameless", "walk", layer=False)
    assert "the walk went astray" in run.lines


def about_hooks(rule, message, *hooks):
    return [(rule, f"the {hook} hook {message}") for hook in hooks]


ALL, EXITS = ("enter", "leave", "tailcall"), ("leave", "tailcall")
UNDESCRIBED = about_hooks("hook.no-unwind-data", "moves rsp, but has no unwind data", *ALL)


@pytest.mark.parametrize(
    ("hook", "work", "expected"),
    [
        ("ThunkToCareful", "", []),
        ("ThunkToFrameless", "", UNDESCRIBED),
        ("IntegersOnly", "", about_hooks("hook.register", "changed xmm0", *EXITS)),
        ("Clearing", "", about_hooks("hook.callee-saved", "changed xmm7", *ALL)),
        ("Confusing", "", about_hooks("hook.callee-saved", "changed xmm15", *ALL)),
        ("Careful", "tls", about_hooks("hook.errno", "changed GetLastError", *ALL)),
        ("library", "tls", []),
    ],
)
def test_a_strangers_hooks_are_told_just_their_own_mistakes(
    tmp_path, strangers, hook, work, expected
):
    run = run_stranger(strangers / "masm.dll", tmp_path, hook, work, scenario="errno-direct")
    assert (run.status, run.report.failures, complaints(run)) == (0, (), expected)


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_passes_as_a_subject(shell, example):
    files = [layout.CHECKS / f"{scenario}.check" for scenario in SCENARIOS]
    config = layout.ROOT / "examples" / example / "windows.toml"
    ran = shell.run("--os=windows", "--config", config, *files)

    assert ran.status == 0, ran
    outcomes = {scenario["id"]: scenario["outcome"] for scenario in ran.json["scenarios"]}
    assert outcomes == dict.fromkeys(SCENARIOS, "passed")
    assert set(ran.rules) == {"cost.no-precompiled-code"}


def printed(shell, example, app, number=None):
    """What the example says of an app, with no layer between them."""
    library, own_number = EXAMPLES[example]
    variables = {
        "CORECLR_ENABLE_PROFILING": "1",
        "CORECLR_PROFILER": f"{{8D3C5E71-4B2A-4F96-A1C7-C0C4EC00{number or own_number}}}",
        "CORECLR_PROFILER_PATH": windows.path(WINDOWS_X64, BUILT / "lib" / library),
        "DOTNET_TieredCompilation": "0",
    }
    command = runtime(RUNTIME, WINDOWS_X64).command(layout.RUNNER, app)
    ran = shell.finish(shell.start(command, variables))
    assert ran.status == 0, ran
    return ran.err.splitlines()


def test_the_c_example_counts_exactly(shell):
    lines = [line.split() for line in printed(shell, "call-counts", "Bench.Calls")]
    assert [str(7_049_155 + 3), "Bench.Calls::Fibonacci"] in lines


def test_the_csharp_example_prints_the_main_threads_tree(shell):
    lines = printed(shell, "call-tree", "Harness.CallTree")
    own = [line.replace("Harness.CallTree::", "") for line in lines if "CallTree::" in line]
    assert own[:5] == ["  Run", "    Forward", "    Leaf", "    Catch", "      CleanUp"]
    assert own[-2:] == ["        Leaf", "    Leaf"]


def test_the_csharp_example_survives_being_unloaded_for_a_wrong_clsid(shell):
    assert printed(shell, "call-tree", "Harness.CallTree", "0999") == []
