"""The hook contract of Windows x64, register by register, and the stubs' unwind data."""

import re
import subprocess
from pathlib import Path

import pytest

import launching
from corcheck.launch import files
from corcheck.model.cell import WINDOWS_X64
from corcheck.product import api, layout
from corcheck.runtimes import windows
from support import PATIENCE, RUNTIME, compiler, runtime


def whole(numbers):
    return [name for n in numbers for name in (f"xmm{n}", f"xmm{n}-upper")]


INTEGERS = ["rax", "rbx", "rcx", "rdx", "rsi", "rdi", "rbp", *(f"r{n}" for n in range(8, 16))]
EVERY_REGISTER = [*INTEGERS, *whole(range(16)), *(f"ymm{n}-upper" for n in range(16)), "flags"]
CALLEE_SAVED = ["rbx", "rbp", "rsi", "rdi", "r12", "r13", "r14", "r15", *whole(range(6, 16))]

ALWAYS = dict.fromkeys(CALLEE_SAVED, "hook.callee-saved")
AT_EXIT = ALWAYS | dict.fromkeys(["rax", "xmm0"], "hook.register")
CONTRACT = {
    "enter": ALWAYS,
    "leave": AT_EXIT,
    "tailcall": AT_EXIT | {"xmm0-upper": "hook.register"},
}
CALLS_IN_A_ROUND = {"enter": 3, "leave": 2, "tailcall": 1}
HOOKED = {"WindowsRounds": ["Hooked*"], "TailcallVectors": ["Run*", "Pass*"]}


def on_windows():
    return runtime(RUNTIME, WINDOWS_X64)


def clobber(directory, hook, registers, *, layer, app="WindowsRounds"):
    """Each call of the hook changes the next of the registers."""
    settings = [
        ("CORCHECK_FAULT", "clobber-return-register"),
        ("CORCHECK_FAULT_REGISTER", ",".join(registers)),
        ("CORCHECK_FAULT_HOOKS", hook),
        ("CORCHECK_INCLUDE", "\n".join(f"Hooks.{app}::{each}" for each in HOOKED[app])),
    ]
    check = launching.app(f"Hooks.{app}", api.load().flags["MONITOR_ENTERLEAVE"])
    library = layout.for_platform(layout.MISBEHAVING.library, WINDOWS_X64)
    profiler = layout.Profiler(library, layout.MISBEHAVING.clsid)
    run = launching.run(
        profiler, check, directory / "run", settings, layered=layer, on=on_windows()
    )
    assert run.fault_fired
    return run


def in_words(register):
    name, _, upper = register.partition("-")
    return f"the upper half of {name}" if upper else name


@pytest.mark.parametrize("hook", CONTRACT)
def test_the_layer_names_just_the_registers_that_a_hook_must_keep(tmp_path, hook):
    run = clobber(tmp_path, hook, EVERY_REGISTER, layer=True)
    assert (run.status, run.report.failures) == (0, ())  # the layer repairs it

    assert {found for found in run.findings if not found[0].startswith("cost.")} == {
        (rule, f"the {hook} hook changed {in_words(register)}")
        for register, rule in CONTRACT[hook].items()
    }
    # Each call was blamed for its own register alone.
    calls = re.findall(rf'HookChecked hook={hook.upper()} .* changed="(.*)"', run.view("text"))
    expected = [in_words(each) if each in CONTRACT[hook] else "" for each in EVERY_REGISTER]
    assert calls[: len(expected)] == expected


@pytest.mark.parametrize("hook", CONTRACT)
def test_without_the_layer_the_app_notices_just_those(tmp_path, hook):
    by_round = [each for each in EVERY_REGISTER if each != "rbp"]
    by_call = [each for each in by_round for _ in range(CALLS_IN_A_ROUND[hook])]
    wrong = clobber(tmp_path, hook, by_call, layer=False).report.failures
    noticed = {by_round[int(each) % len(by_round)] for each in wrong}
    assert noticed == set(CONTRACT[hook]) - {"rbp", "xmm0-upper"}  # see below for these


@pytest.mark.parametrize("hook", CONTRACT)
def test_a_method_needs_its_frame_pointer(tmp_path, monkeypatch, hook):
    """After a leave hook that is so only with `stackalloc`, which this app has."""
    # The fault looks like a stack overflow, on which .NET 8 may hang under Wine.
    monkeypatch.setattr(launching, "PATIENCE", 30)
    assert clobber(tmp_path, hook, ["rbp"], layer=False, app="TailcallVectors").status != 0


@pytest.mark.parametrize(
    ("register", "harmed"),
    [("xmm0-upper", ["the highest of 2 lanes"]), ("ymm0-upper", []), ("xmm1", [])],
)
def test_a_tailcall_hook_need_keep_only_128_bits_of_a_vector(tmp_path, register, harmed):
    run = clobber(tmp_path, "tailcall", [register], layer=False, app="TailcallVectors")
    assert [each.partition(" is ")[0] for each in run.report.failures] == harmed
    log = run.view("text", files.TRACE)
    assert "FunctionTailcall3 function=Hooks.TailcallVectors::Pass256(" in log


def test_the_runtimes_own_stub_loses_no_vector(shell):
    check = layout.CHECKS / "arguments/tailcall-vectors.check"
    library = layout.for_platform(layout.REFERENCE.library, WINDOWS_X64)
    ran = shell.run(check, "--os=windows", "--profiler", library, "--clsid", layout.REFERENCE.clsid)
    assert (ran.status, ran.scenario["outcome"]) == (0, "passed"), ran.out
    assert ran.rules == ["cost.no-precompiled-code"]


@pytest.mark.parametrize("events", ["calls", "calls,time"])
def test_the_recording_hooks_lose_no_call_and_change_no_result(shell, events):
    app = ["dotnet", layout.RUNNER, "Hooks.WindowsRounds"]
    optimised = {"DOTNET_TieredCompilation": "0"}
    ran = shell.record("--os=windows", f"--events={events}", "--", *app, env=optimised)
    assert (ran.status, ran.json["app_exit"], ran.json["errors"]) == (0, 0, []), ran
    tree = shell.corcheck("show", "trace", "--format=tree").out
    counts = [tree.count(each) for each in ("::HookedInteger(", "::HookedDouble(", "::HookedPass(")]
    assert counts == [64, 64, 64]
    assert len(re.findall(r"::HookedPass\(.*\n.*\(tail call\)", tree)) == 64


def test_every_instruction_of_the_stubs_can_be_unwound_and_an_exception_passes(tmp_path):
    source = Path(__file__).parents[1] / "data/windows_hooks/stepping.c"
    libraries = [layout.BUILD / f"windows/profiler/libcc_{name}.a" for name in ("asm", "os")]
    headers = [f"-I{layout.ROOT}", f"-I{layout.ROOT}/profiler"]
    program = tmp_path / "stepping.exe"
    subprocess.run(
        [*compiler(WINDOWS_X64), "-O1", *headers, source, *libraries, "-o", program], check=True
    )
    output = subprocess.check_output(
        windows.command(WINDOWS_X64, program), text=True, timeout=PATIENCE
    )
    rows = {name: [int(n) for n in rest] for name, *rest in map(str.split, output.splitlines())}

    _, wrong, _ = rows.pop("cc_leave_calling_undescribed")
    assert wrong > 0
    assert len(rows) == 8
    for name, (steps, wrong, watched) in rows.items():
        is_checked = name.startswith(("cc_checked", "cc_junk"))
        # The layer's watcher is told in the search for a handler, and as the frame is unwound.
        assert (steps > 20, wrong, watched) == (True, 0, 2 * is_checked), name
