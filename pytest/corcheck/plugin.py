"""The pytest plugin: options and wiring."""

import argparse
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from corcheck import checkfile, options, output, preflight, shards
from corcheck.errors import SetupError
from corcheck.items import CONTEXT, CheckFile, Scenario
from corcheck.session import RESULT_ATTRIBUTE, Conclusion, Context
from corcheck.text import one_line
from corcheck.trial import Trial
from corcheck.work import Work
from corcheck.workspace import Workspace


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("corcheck", "conformance tests for .NET profilers")
    options.declare(group.addoption)
    # How `corcheck run` names its work: pytest would read their neighbours and parse their names.
    group.addoption("--corcheck-work", action="append", default=[], help=argparse.SUPPRESS)
    # The file of a Trial that has been prepared already.
    group.addoption("--corcheck-trial", help=argparse.SUPPRESS)


def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    if config.option.collectonly:
        return
    try:
        if from_controller := getattr(config, "workerinput", None):
            config.stash[CONTEXT] = _join(config.option, from_controller)
        else:
            config.stash[CONTEXT] = _begin(config.option)
            config.pluginmanager.register(Conclusion(config.stash[CONTEXT]))
    except SetupError as error:
        raise pytest.UsageError(one_line(str(error))) from None


def _begin(parsed: argparse.Namespace) -> Context:
    chosen = options.read(parsed)
    runtimes = preflight.runtimes(chosen, prove=not parsed.corcheck_work)
    workspace = Workspace.create()
    try:
        if parsed.corcheck_trial:
            trial: Trial | None = Trial.load(parsed.corcheck_trial)
        else:
            trial = Trial.prepare(chosen, workspace.for_session())
        output.claim(chosen.json, chosen.html)
    except BaseException:
        workspace.clean()
        raise
    return Context(chosen, runtimes, trial, workspace)


def _join(parsed: argparse.Namespace, from_controller: dict[str, str]) -> Context:
    chosen, saved = options.read(parsed), from_controller["corcheck_trial"]
    workspace = Workspace(Path(from_controller["corcheck_workspace"]))
    runtimes = preflight.runtimes(chosen, prove=False)
    return Context(chosen, runtimes, Trial.load(saved) if saved else None, workspace)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    context = node.config.stash[CONTEXT]
    saved = context.trial.save(context.workspace.for_session()) if context.trial else ""
    node.workerinput["corcheck_workspace"] = str(context.workspace.root)
    node.workerinput["corcheck_trial"] = str(saved)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix != checkfile.SUFFIX:
        return None
    collector: pytest.Collector = CheckFile.from_parent(parent, path=file_path)
    return collector


@pytest.hookimpl(hookwrapper=True)
def pytest_collection_modifyitems(
    session: pytest.Session, items: list[pytest.Item]
) -> Generator[None, Any, None]:
    config = session.config
    items += Scenario.standalone(session, map(Work.from_word, config.option.corcheck_work))
    yield  # -k and -m are applied here
    if config.option.corcheck_shard:
        ours = shards.parse(config.option.corcheck_shard).take(items, _group_of)
        config.hook.pytest_deselected(items=list(set(items) - set(ours)))
        items[:] = ours


def _group_of(item: pytest.Item) -> str:
    return item.work.group if isinstance(item, Scenario) else item.nodeid


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if isinstance(item, Scenario) and item.result and report.when == "call":
        setattr(report, RESULT_ATTRIBUTE, item.result.serialize())
