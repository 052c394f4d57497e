"""The pytest plugin: options and wiring."""

import argparse
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from corcheck import checkfile, options, output
from corcheck.errors import SetupError
from corcheck.items import CONTEXT, CheckFile, Scenario
from corcheck.session import RESULT_ATTRIBUTE, Conclusion, Context, check_setup
from corcheck.workspace import Workspace


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("corcheck", "conformance tests for .NET profilers")
    options.declare(group.addoption)
    # How `corcheck run` names its files: pytest would read their neighbours and parse their names.
    group.addoption("--corcheck-file", action="append", default=[], help=argparse.SUPPRESS)


def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    if config.option.collectonly:
        return
    chosen = options.read(config.option)
    from_controller = getattr(config, "workerinput", None)
    try:
        runtime = check_setup(chosen)
        if not from_controller:
            output.claim(chosen.json)
    except SetupError as error:
        raise pytest.UsageError(str(error)) from None

    if from_controller:
        workspace = Workspace(Path(from_controller["corcheck_workspace"]))
        config.stash[CONTEXT] = Context(chosen, runtime, workspace)
    else:
        config.stash[CONTEXT] = Context(chosen, runtime, Workspace.create())
        config.pluginmanager.register(Conclusion(config.stash[CONTEXT]))


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    node.workerinput["corcheck_workspace"] = str(node.config.stash[CONTEXT].workspace.root)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix != checkfile.SUFFIX:
        return None
    collector: pytest.Collector = CheckFile.from_parent(parent, path=file_path)
    return collector


@pytest.hookimpl(tryfirst=True)  # before -k is applied
def pytest_collection_modifyitems(session: pytest.Session, items: list[pytest.Item]) -> None:
    items += [Scenario.standalone(session, Path(f)) for f in session.config.option.corcheck_file]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if isinstance(item, Scenario) and item.result and report.when == "call":
        setattr(report, RESULT_ATTRIBUTE, item.result.serialize())
