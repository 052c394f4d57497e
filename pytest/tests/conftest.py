import signal

import pytest

pytest.register_assert_rewrite("support")

from support import Shell  # noqa: E402


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path)


@pytest.fixture
def as_a_job():
    """Popen arguments for a shell's foreground job, whatever signals our own caller ignores."""

    def restore_signals():
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)

    return {"start_new_session": True, "preexec_fn": restore_signals}
