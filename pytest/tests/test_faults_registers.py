"""One self-test for each register, both ways, on the real runtime for x64.

These start the app themselves, since some must run without the layer and all are many.
"""

import json
import os
import re
import subprocess
from dataclasses import dataclass

import pytest

from corcheck import api, arches, checkfile, environment, layout
from support import PATIENCE, runtime

pytestmark = pytest.mark.skipif(arches.host() != "x64", reason="test_arm64.py has these for arm64")

VECTORS = [f"xmm{n}" for n in range(16)]
INTEGERS = ["rax", "rbx", "rcx", "rdx", "rsi", "rdi", "rbp", *(f"r{n}" for n in range(8, 16))]
EVERY_REGISTER = [*INTEGERS, *VECTORS, *(f"{name}-upper" for name in VECTORS), "flags"]

ARGUMENTS = ["rdi", "rsi", "rdx", "rcx", "r8", "r9", *VECTORS[:8]]
RESULTS = ["rax", "rdx", "xmm0", "xmm1"]
CALLEE_SAVED = dict.fromkeys(["rbx", "rbp", "r12", "r13", "r14", "r15"], "hook.callee-saved")
AT_EXIT = CALLEE_SAVED | dict.fromkeys(RESULTS, "hook.register")
CONTRACT = {
    "enter": CALLEE_SAVED
    | dict.fromkeys(ARGUMENTS, "hook.register")
    | dict.fromkeys(["r14", "r15"], "hook.id-register"),
    "leave": AT_EXIT,
    "tailcall": AT_EXIT,
}


@dataclass
class Clobbered:
    status: int
    wrong_results: list[str]
    fired: bool


def summary_of(trace):
    command = [layout.TRACE_TOOL, "summary", trace]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def clobber(directory, scenario, register, hooks, layer):
    check = checkfile.parse(layout.CHECKS / f"hooks/{scenario}.check", api.load().flags)
    subject = str(layout.built(layout.MISBEHAVING.library))
    variables = environment.overridden(environment.for_scenario(os.environ), check.settings) | {
        "CORECLR_ENABLE_PROFILING": "1",
        "CORECLR_PROFILER": layout.MISBEHAVING.clsid,
        "CORECLR_PROFILER_PATH": subject,
        "CORCHECK_TRACE": str(directory / "trace"),
        "CORCHECK_MASK": hex(check.mask),
        "CORCHECK_RESULT": str(directory / "result"),
        "CORCHECK_FAULT": "clobber-argument-register",
        "CORCHECK_FAULT_REGISTER": register,
        "CORCHECK_FAULT_HOOKS": ",".join(hooks),
        "TMPDIR": str(directory),
    }
    if layer:
        variables |= {
            "CORECLR_PROFILER_PATH": str(layout.built(layout.LAYER)),
            "CORCHECK_LAYER": str(layout.LAYER),
            "CORCHECK_SUBJECT": subject,
            "CORCHECK_LAYER_TRACE": str(directory / "layer"),
        }
    command = runtime().command(layout.RUNNER, check.app)
    status = subprocess.run(command, env=variables, timeout=PATIENCE, check=False).returncode
    failures = re.findall(r"^failed (.*)", (directory / "result").read_text(), re.MULTILINE)
    return Clobbered(status, failures, summary_of(directory / "trace")["fault_fired"])


@pytest.mark.parametrize("register", EVERY_REGISTER)
def test_a_register_is_flagged_in_just_the_hooks_that_must_keep_it(tmp_path, register):
    ran = clobber(tmp_path, "tailcall-registers", register, CONTRACT, layer=True)
    assert ran == Clobbered(status=0, wrong_results=[], fired=True)  # the layer repairs it

    summary = summary_of(tmp_path / "layer")
    for hook in CONTRACT:
        assert summary["counters"][f"hook direct {hook}"]["calls"] > 0
    flagged = []
    for finding in summary["findings"]:
        if not finding["rule"].startswith("cost."):
            words = re.findall(r"\w+", finding["message"])
            assert [word for word in words if word in EVERY_REGISTER] == [register]
            (hook,) = CONTRACT.keys() & words
            flagged.append((hook, finding["rule"]))
    expected = [(hook, kept[register]) for hook, kept in CONTRACT.items() if register in kept]
    assert sorted(flagged) == expected


@pytest.mark.parametrize(
    ("scenario", "hook", "register"),
    [
        *(("argument-registers", "enter", register) for register in ARGUMENTS),
        *(("return-registers", "leave", register) for register in RESULTS),
        *(("tailcall-registers", "tailcall", register) for register in RESULTS),
    ],
)
def test_without_the_layer_the_app_notices(tmp_path, scenario, hook, register):
    ran = clobber(tmp_path, scenario, register, [hook], layer=False)
    assert ran.fired
    assert ran.wrong_results


def test_a_hook_with_info_may_overwrite_all_that_c_may(shell):
    check = layout.CHECKS / "hooks/version-3-with-info.check"
    reference = ["--profiler", layout.REFERENCE.library, "--clsid", layout.REFERENCE.clsid]
    ran = shell.run(check, *reference, "--env", "CORCHECK_DIRTY_REGISTERS=1")
    assert (ran.status, ran.scenario["outcome"]) == (0, "passed"), ran.out
    assert [rule for rule in ran.rules if rule.startswith("hook.")] == []
    assert {rule["id"]: rule["checked"] for rule in ran.json["rules"]}["hook.errno"] > 0
