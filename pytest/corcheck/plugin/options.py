"""The command's options, inside a pytest that other plugins and a project's conftest.py share.

Each is declared as --corcheck-NAME. The installed plugin never declares the plain --NAME, which
would clash with whoever else has it: it takes that word only when no one else has claimed it.
"""

import functools
from collections.abc import Sequence
from typing import Any

import pytest

from corcheck import dormant
from corcheck.plugin import state
from corcheck.runtimes.matrix import Choice
from corcheck.session import arguments
from corcheck.session.context import Session

_PREFIX = "--corcheck-"


@functools.cache
def _shared() -> dict[str, dict[str, Any]]:
    """What argparse needs to know of each, by its plain name."""
    found: dict[str, dict[str, Any]] = {}
    for group in (arguments.declare_scenarios, arguments.declare_reports):
        group(lambda name, **details: found.setdefault(name, details))
    del found["--junit"]  # pytest has its own --junitxml
    return found


def _prefixed(word: str) -> str:
    return _PREFIX + word.removeprefix("--")


def _key(name: str) -> str:
    return name.removeprefix("--").replace("-", "_")


def declare(parser: pytest.Parser, *, plain_too: bool) -> None:
    add = parser.getgroup("corcheck", "conformance tests for .NET profilers").addoption
    add("--corcheck-suite", action="store_true", help="run corcheck's own suite too")
    for name, details in _shared().items():
        names = [name, _prefixed(name)] if plain_too else [_prefixed(name)]
        add(*names, dest=_key(_prefixed(name)), **details)


def respelled(words: Sequence[str], parser: pytest.Parser) -> list[str]:
    """WORDS, with the prefix on each plain option of ours that PARSER does not know."""
    end = words.index("--") if "--" in words else len(words)
    ours = {word for word in words[:end] if word.partition("=")[0] in _shared()}
    if ours:
        known, unknown = parser.parse_known_and_unknown_args(words)
        # argparse takes an unknown option for a path if it has a space in it.
        ours &= {*unknown, *known.file_or_dir}
    return [*(_prefixed(word) if word in ours else word for word in words[:end]), *words[end:]]


def spelled_out(words: Sequence[str]) -> list[str]:
    """Options of ours, as --corcheck-NAME=VALUE: no one else takes that, not even for a path."""
    spelled: list[str] = []
    for word in words:
        if word.startswith("--"):
            spelled.append(_prefixed(word))
        else:
            spelled[-1] += f"={word}"
    return spelled


def _setting(config: pytest.Config, name: str) -> Any:
    """An ini value. A checkout runs without the entry point that declares them."""
    return config.getini(name) if config.pluginmanager.is_registered(dormant) else None


def values(config: pytest.Config) -> arguments.Values:
    """Our own alone: another plugin's --inject or --replay is nothing to us."""
    found = {_key(name): config.getoption(_key(_prefixed(name))) for name in _shared()}
    file = _setting(config, "corcheck_config")
    if file and not any(found[name] for name in ("profiler", "config", "fault")):
        home = config.inipath.parent if config.inipath else config.invocation_params.dir
        found["config"] = str(home / file)
    return found


def choices(config: pytest.Config) -> Sequence[Choice]:
    """A run that only collects has no session, and needs no profiler and no runtime."""
    if isinstance(session := config.stash.get(state.SESSION, None), Session):
        return session.options.choices
    return arguments.choices(values(config))


def wants_suite(config: pytest.Config) -> bool:
    named_tests = config.args_source is pytest.Config.ArgsSource.ARGS
    by_default = _setting(config, "corcheck_suite") and not named_tests
    return bool(config.option.corcheck_suite or by_default)
