"""The pytest plugin's wiring. Once corcheck is installed, dormant.py loads it on request."""

import contextlib
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from corcheck import dormant
from corcheck.base.errors import SetupError
from corcheck.base.text import one_line, short_path
from corcheck.checks import checkfile
from corcheck.plugin import options, state, xdist_workers
from corcheck.plugin.conclusion import Conclusion
from corcheck.plugin.items import CheckFile, Scenario, Suite
from corcheck.reports.destinations import Destinations
from corcheck.session import arguments, context, preflight, shards
from corcheck.session.context import Session
from corcheck.subjects import own_launcher

pytest_plugins = ["corcheck.plugin.fixtures"]


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    # A checkout has no other plugin to clash with.
    options.declare(parser, plain_too=not pluginmanager.is_registered(dormant))


def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    config.add_cleanup((stack := contextlib.ExitStack()).close)
    stack.enter_context(own_launcher.scope())
    if briefing := getattr(config, "workerinput", None):
        config.stash[state.SESSION] = xdist_workers.join(config, briefing, stack)
        return
    try:
        if config.option.collectonly or config.option.showfixtures:
            options.choices(config)
            return
        values = options.values(config)
        chosen, files = arguments.read(values), Destinations(values)
        ours = stack.enter_context(context.opened(chosen, preflight.runtimes(chosen)))
        files.claim(ours.inputs())
    except SetupError as error:
        raise pytest.UsageError(one_line(str(error))) from None
    config.stash[state.SESSION] = ours
    config.pluginmanager.register(Conclusion(ours, files))


def pytest_report_header(config: pytest.Config) -> list[str]:
    """Says what is tested: a plain option, such as --config, may have gone to someone else."""
    if not isinstance(session := config.stash.get(state.SESSION, None), Session):
        return []
    subject = session.options.subject
    tested = one_line(short_path(subject.library)) if subject else "the reference profiler"
    return [f"corcheck: {tested} on {', '.join(map(str, session.runtimes.values()))}"]


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    session = state.session_of(node.config)
    node.workerinput.update(xdist_workers.briefing(session, node.gateway.spec.popen))


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if isinstance(collector, pytest.Session) and options.wants_suite(collector.config):
        report.result.append(Suite.from_parent(collector, name=state.SUITE, nodeid=state.SUITE))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix != checkfile.SUFFIX:
        return None
    collector: pytest.Collector = CheckFile.from_parent(parent, path=file_path)
    return collector


@pytest.hookimpl(hookwrapper=True)
def pytest_collection_modifyitems(
    config: pytest.Config, items: list[pytest.Item]
) -> Generator[None, Any, None]:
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
        state.attach(report, item.result)
