"""How an xdist worker gets its context, beside the controller or on another host."""

import dataclasses
import os
import pickle
import platform
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pytest

from corcheck import preflight, pytest_options
from corcheck.errors import SetupError, describe_os_error
from corcheck.session import Context
from corcheck.trial import Trial
from corcheck.workspace import Workspace


def briefing(context: Context, is_child: bool | None) -> dict[str, object]:
    """For a worker, which IS_CHILD if the controller started it on its own machine."""
    return {
        "corcheck_workspace": bytes(context.workspace.root) if is_child else None,
        "corcheck_trial": pickle.dumps(context.trial),
    }


def join(config: pytest.Config, briefed: Mapping[str, Any]) -> Context | SetupError:
    """A worker with the controller's temporary directory shares its set-up. Others make theirs."""
    try:
        chosen, trial = pytest_options.read(config), pickle.loads(briefed["corcheck_trial"])
        root = Path(os.fsdecode(briefed["corcheck_workspace"] or b""))
        if root.parent == Path(tempfile.gettempdir()).absolute():
            return Context(chosen, preflight.runtimes(chosen, prove=False), trial, Workspace(root))

        runtimes, workspace = preflight.runtimes(chosen), Workspace.create()
        config.add_cleanup(workspace.clean)
        # The baseline's file may be gone by now, replaced by this run's report.
        own = Trial.prepare(dataclasses.replace(chosen, baseline=None), workspace.for_session())
        own = dataclasses.replace(own, baseline=trial.baseline) if own else None
        return Context(chosen, runtimes, own, workspace)
    except (SetupError, OSError) as error:
        cause = describe_os_error(error) if isinstance(error, OSError) else error
        return SetupError(f"worker {briefed['workerid']} on {platform.node()}: {cause}")
