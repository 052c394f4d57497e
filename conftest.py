"""Makes plain pytest work in a checkout: loads the plugin and builds what is stale."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent
sys.path.insert(0, str(ROOT / "pytest"))

pytest_plugins = ["corcheck.plugin"]


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    if hasattr(session.config, "workerinput") or session.config.option.collectonly:
        return
    cross = ["arm64"] * ("arm64" in (session.config.option.corcheck_arch or ""))
    for script, *usual in (("ci/setup", "native", "suite"), ("ci/build", "native", "apps")):
        if subprocess.run([ROOT / script, *usual, *cross], check=False).returncode != 0:
            raise pytest.UsageError(f"{script} failed")
