"""The installed pytest entry point. Every pytest run in the environment loads it.

So it imports nothing else of ours, and claims only names that start with `corcheck`, until a run
asks for the plugin.
"""

from collections.abc import Generator

import pytest

PLUGIN = "corcheck.plugin"
_PREFIX = "--corcheck"


def pytest_addoption(parser: pytest.Parser) -> None:
    description = "turn corcheck on: its fixture, .check files and options (see --corcheck --help)"
    parser.getgroup("corcheck", "conformance tests for .NET profilers").addoption(
        _PREFIX, action="store_true", help=description
    )
    parser.addini("corcheck", "as --corcheck", type="bool", default=False)
    description = "run corcheck's own suite too, unless the command line names tests"
    parser.addini("corcheck_suite", description, type="bool", default=False)
    parser.addini("corcheck_config", "the profiler's TOML file, relative to this one")


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> Generator[None, None, None]:
    manager = early_config.pluginmanager
    settings = ("corcheck", "corcheck_suite", "corcheck_config")
    if any(word.startswith(_PREFIX) for word in args) or any(map(early_config.getini, settings)):
        manager.import_plugin(PLUGIN)
    yield
    if plugin := manager.get_plugin(PLUGIN):  # a conftest.py may have asked, with pytest_plugins
        args[:] = plugin.options.respelled(args, parser)
    else:
        manager.register(_Reminder())


class _Reminder:
    @pytest.fixture(name="corcheck")
    def fixture(self) -> None:
        """Runs an app under a .NET profiler, once corcheck is turned on."""
        remedy = "pass --corcheck, or set corcheck_config in pytest's ini file"
        pytest.fail(f"corcheck is not turned on: {remedy}", pytrace=False)
