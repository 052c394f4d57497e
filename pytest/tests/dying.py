"""The subject of data/dying.c, and commands to run it in."""

from pathlib import Path

import pytest

from support import Unruly, app_command


class Dying(Unruly):
    SOURCE = Path(__file__).parent / "data/dying.c"

    def __call__(self, how="", when="callback"):
        return [*super().__call__(), f"--env=DYING_HOW={how}", f"--env=DYING_WHEN={when}"]


@pytest.fixture(scope="session")
def dying(tmp_path_factory):
    return Dying(tmp_path_factory.mktemp("dying") / "libdying.so")


def in_shell(script, app):
    """In SCRIPT, "$@" runs the app."""
    return ["sh", "-c", script, "sh", *app_command(app)]


def until(file):
    return f"until [ -e {file} ]; do sleep 0.05; done"


def outcomes(ran):
    return sorted(scenario["outcome"] for scenario in ran.json["scenarios"])
