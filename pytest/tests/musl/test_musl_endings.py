"""The stacks of crashes and hangs get through musl's frames, to the profiler's and the app's."""

import pytest

from corcheck.model.cell import MUSL_X64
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
