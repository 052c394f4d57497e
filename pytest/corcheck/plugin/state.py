"""What the plugin's parts share in one pytest process."""

import base64
import pickle

import pytest

from corcheck.base.errors import SetupError
from corcheck.model.result import Result
from corcheck.session.context import Session

SUITE = "corcheck-suite"  # the node above our scenarios, in another project's run

# An xdist worker that could not get ready has the reason instead, and fails each test with it.
SESSION = pytest.StashKey[Session | SetupError]()

_RESULT_ATTRIBUTE = "corcheck_result"


def session_of(config: pytest.Config) -> Session:
    if isinstance(session := config.stash[SESSION], SetupError):
        raise SetupError(str(session))
    return session


def attach(report: pytest.TestReport, result: Result) -> None:
    """As text, since xdist and other plugins send a report's attributes on."""
    setattr(report, _RESULT_ATTRIBUTE, base64.b64encode(pickle.dumps(result)).decode())


def attached(report: pytest.TestReport) -> Result | None:
    text = getattr(report, _RESULT_ATTRIBUTE, None)
    return pickle.loads(base64.b64decode(text)) if text else None
