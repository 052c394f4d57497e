import signal

import pytest

pytest.register_assert_rewrite("support", "whole_suite")

from dying import dying  # noqa: E402, F401
from project import Project  # noqa: E402
from support import Shell, Unruly  # noqa: E402


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path)


@pytest.fixture
def project(pytester, monkeypatch):
    return Project(pytester, monkeypatch)


@pytest.fixture(scope="session")
def unruly(tmp_path_factory):
    return Unruly(tmp_path_factory.mktemp("subject") / "un ruly é.so")


@pytest.fixture
def as_a_job():
    """Popen arguments for a shell's foreground job, whatever signals our own caller ignores."""

    def restore_signals():
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)

    return {"start_new_session": True, "preexec_fn": restore_signals}
