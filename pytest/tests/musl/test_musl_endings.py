"""The stacks of crashes and hangs get through musl's frames, to the profiler's and the app's."""

import pytest
from elftools.elf.elffile import ELFFile

from corcheck.model.cell import MUSL_X64
from corcheck.model.finding import Frame
from corcheck.system import musl, symbols
from on_musl import OS, x64_only
from stacks.test_stacks import Entangled, lines, managed
from support import EXERCISED

pytestmark = x64_only


@pytest.fixture(scope="module")
def entangled(tmp_path_factory):
    return Entangled(tmp_path_factory.mktemp("entangled") / "libentangled.so", MUSL_X64)


def only_error(shell, subject):
    ran = shell.run(shell.check("Throws", EXERCISED), *OS, *subject, "--watch=lock")
    (found,) = (each for each in ran.json["findings"] if each["severity"] == "error")
    return found


@pytest.mark.parametrize(
    ("words", "mark"),
    [
        ("strlen callback", "the null string"),
        ("assert callback", "the assertion"),
        ("write sample", "the null write"),
        ("write callback handler aborts", "the null write"),
    ],
)
def test_a_crash_is_placed(shell, entangled, words, mark):
    crash = only_error(shell, entangled(*words.split()))
    assert (crash["rule"], crash["site"]["line"]) == ("app.crash", entangled.line_of(mark))
    assert managed(crash["stack"])[-1] == "Corcheck.Program::Main(string[])"


def test_a_deadlock_shows_where_each_thread_waits(shell, entangled):
    callback, _, _, worker, _, _ = only_error(shell, entangled("deadlock", "callback"))["related"][
        -6:
    ]
    places = [lines(each["stack"])[0] for each in (callback, worker)]
    assert places == [entangled.line_of(f"{who}'s second lock") for who in ("callback", "worker")]
    assert managed(callback["stack"])


def test_musls_hidden_code_is_not_named_after_the_export_before_it():
    with musl.LOADER.open("rb") as file:
        table = ELFFile(file).get_section_by_name(".dynsym")
        starts = {each.name: each["st_value"] for each in table.iter_symbols()}
    # The code in which threads wait lies between memset and the loader's entry.
    waiting = Frame(str(musl.LOADER), starts["_dlstart"] - 1, "memset")
    sized = Frame(str(musl.LOADER), starts["qsort"] + 1)
    frames = symbols.resolve([waiting, sized])
    assert [frames[each][0].symbol for each in (waiting, sized)] == [None, "qsort"]
