"""How an xdist worker gets its session, beside the controller or on another host."""

import contextlib
import pickle
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pytest

from corcheck.base.errors import SetupError, cause_of
from corcheck.plugin import options
from corcheck.session import arguments, context, preflight
from corcheck.session.context import Session
from corcheck.system import host
from corcheck.system.wine import server


def briefing(session: Session, is_child: bool | None) -> dict[str, object]:
    """For a worker, which IS_CHILD if the controller started it on its own machine."""
    return {
        "corcheck_session": pickle.dumps(session),
        "corcheck_wine": pickle.dumps(server.current()),
        "corcheck_is_child": bool(is_child),
    }


def join(
    config: pytest.Config, briefed: Mapping[str, Any], stack: contextlib.ExitStack
) -> Session | SetupError:
    """A worker with the controller's temporary directory shares its set-up. Others make theirs."""
    theirs: Session = pickle.loads(briefed["corcheck_session"])
    is_beside = theirs.workspace.root.parent == Path(tempfile.gettempdir()).absolute()
    if briefed["corcheck_is_child"] and is_beside:
        if running := pickle.loads(briefed["corcheck_wine"]):
            server.join(running)
        return theirs
    try:
        chosen = arguments.read(options.values(config))
        # The baseline's file may be on the controller's host alone.
        own = context.opened(chosen, preflight.runtimes(chosen), theirs.baseline)
        return stack.enter_context(own)
    except (SetupError, OSError) as error:
        return SetupError(f"worker {briefed['workerid']} on {host.name()}: {cause_of(error)}")
