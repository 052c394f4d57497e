"""musl's threads are small, and its code has no unwind tables."""

import re
import subprocess
from pathlib import Path

import pytest

import launching
from corcheck.model.cell import MUSL_X64
from corcheck.product import layout
from on_musl import OS, x64_only
from support import DEFAULT, PATIENCE, Unruly, compiler, runtime

pytestmark = x64_only

HERE = Path(__file__).parent
SCENARIOS = {
    "own": "threads/workers",
    "managed": "threads/workers",
    "native": "threads/native-thread",
    "attaching": "attach/catch-up",
}


class SmallStacks(Unruly):
    SOURCE = HERE / "small_stacks.c"


@pytest.fixture(scope="module")
def subject(tmp_path_factory):
    return SmallStacks(tmp_path_factory.mktemp("build") / "stacks.so", MUSL_X64)


def using(shell, subject, kind, size):
    check = layout.CHECKS / f"{SCENARIOS[kind]}.check"
    return shell.run(check, *OS, *subject(), f"--env=STACK={kind},{size}")


@pytest.mark.parametrize(
    ("kind", "size"), [("own", 128), ("native", 128), ("managed", 1536), ("attaching", 1536)]
)
def test_the_size_of_a_thread(tmp_path, subject, kind, size):
    musls, profiler = runtime(DEFAULT, MUSL_X64), layout.Profiler(subject.library, launching.CLSID)
    check = launching.scenario(SCENARIOS[kind], musls)
    ran = launching.run(profiler, check, tmp_path / "run", layered=True, on=musls)
    sizes = re.findall(rf"stack {kind} (\d+)", "\n".join(ran.lines))
    assert {int(each) // 8 * 8 for each in sizes} == {size}


@pytest.mark.parametrize("kind", ["own", "native"])
def test_the_layer_leaves_a_small_thread_its_room(shell, subject, kind):
    ran = using(shell, subject, kind, 96)
    assert (ran.status, ran.errors) == (0, []), ran.out


@pytest.mark.parametrize(
    ("kind", "size", "told"),
    [("own", 200, "128 KB"), ("native", 200, "128 KB"), ("managed", 2500, "1.5 MB")],
)
def test_a_frame_that_would_jump_the_guard_is_an_overflow(shell, subject, kind, size, told):
    ran = using(shell, subject, kind, size)
    (crash,) = (each for each in ran.json["findings"] if each["rule"] == "app.crash")
    assert re.search(f"stack of {told}.*a stack overflow", crash["message"]), ran.out
    assert crash["site"]["symbol"] == "format_line"


def test_a_walk_gets_out_of_musl_from_every_instruction(tmp_path):
    names = ("frames", "image", "instruction", "unwind_tables")
    sources = [
        HERE / "single_step.c",
        *(layout.ROOT / f"profiler/os/linux/musl/{n}.c" for n in names),
    ]
    flags = ["-O2", "-w", "-fno-builtin", "-D_GNU_SOURCE", f"-I{layout.ROOT}/profiler"]
    program = tmp_path / "step"
    command = [*compiler(MUSL_X64), *flags, "-static-libgcc", *sources, "-o", program]
    subprocess.run(command, check=True)
    *lost, walks = subprocess.check_output([program], text=True, timeout=PATIENCE).splitlines()
    assert (lost, int(walks.split()[0]) > 50_000) == ([], True)
