"""The pytest plugin's wiring. Once corcheck is installed, dormant.py loads it on request."""

from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from corcheck import checkfile, dormant, output, preflight, pytest_options, shards, workers
from corcheck.errors import SetupError
from corcheck.items import CheckFile, Scenario, Suite
from corcheck.session import CONTEXT, RESULT_ATTRIBUTE, SUITE, Conclusion, Context, context_of
from corcheck.text import one_line, short_path
from corcheck.trial import Trial
from corcheck.work import Work
from corcheck.workspace import Workspace

pytest_plugins = ["corcheck.fixtures"]


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    # `corcheck run` and a checkout have no other plugin to clash with.
    pytest_options.declare(parser, plain_too=not pluginmanager.is_registered(dormant))


def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    if from_controller := getattr(config, "workerinput", None):
        config.stash[CONTEXT] = workers.join(config, from_controller)
        return
    try:
        pytest_options.cells(config)
        if not config.option.collectonly and not config.option.showfixtures:
            config.stash[CONTEXT] = context = _begin(config)
            config.pluginmanager.register(Conclusion(context))
    except SetupError as error:
        raise pytest.UsageError(one_line(str(error))) from None


def _begin(config: pytest.Config) -> Context:
    chosen, parsed = pytest_options.read(config), config.option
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


def pytest_report_header(config: pytest.Config) -> list[str]:
    """Says what is tested: a plain option, such as --config, may have gone to someone else."""
    if not isinstance(context := config.stash.get(CONTEXT, None), Context):
        return []
    subject = context.options.subject
    tested = one_line(short_path(subject.library)) if subject else "the reference profiler"
    return [f"corcheck: {tested} on {', '.join(map(str, context.runtimes.values()))}"]


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    node.workerinput.update(workers.briefing(context_of(node.config), node.gateway.spec.popen))


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if isinstance(collector, pytest.Session) and pytest_options.wants_suite(collector.config):
        report.result.append(Suite.from_parent(collector, name=SUITE, nodeid=SUITE))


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
