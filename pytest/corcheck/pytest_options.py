"""The command's options, inside a pytest that other plugins and a project's conftest.py share.

Each is declared as --corcheck-NAME. The installed plugin never declares the plain --NAME, which
would clash with whoever else has it: it takes that word only when no one else has claimed it.
"""

import argparse
import functools
from collections.abc import Sequence
from typing import Any

import pytest

from corcheck import dormant, matrix, options

_PREFIX = "--corcheck-"
_SUBJECT = ("corcheck_profiler", "corcheck_config", "corcheck_fault")


@functools.cache
def _shared() -> dict[str, dict[str, Any]]:
    """By plain name. Each has the destination that options.read() expects."""
    found = {}

    def add(name: str, **details: Any) -> None:
        found[name] = {"dest": name.removeprefix("--").replace("-", "_"), **details}

    options.declare(add)
    return found


def _prefixed(word: str) -> str:
    return _PREFIX + word.removeprefix("--")


def _own_destination(details: dict[str, Any]) -> str:
    return f"corcheck_{details['dest'].removeprefix('corcheck_')}"


def declare(parser: pytest.Parser, *, plain_too: bool) -> None:
    add = parser.getgroup("corcheck", "conformance tests for .NET profilers").addoption
    add("--corcheck-suite", action="store_true", help="run corcheck's own suite too")
    for name, details in _shared().items():
        names = [name, _prefixed(name)] if plain_too else [_prefixed(name)]
        add(*names, **details | {"dest": _own_destination(details)})
    # How `corcheck run` names its work: pytest would read their neighbours and parse their names.
    add("--corcheck-work", action="append", default=[], help=argparse.SUPPRESS)
    # The file of a Trial that has been prepared already.
    add("--corcheck-trial", help=argparse.SUPPRESS)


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


def read(config: pytest.Config) -> options.Options:
    """From our own values alone: another plugin's --inject or --replay is nothing to us."""
    values = {d["dest"]: getattr(config.option, _own_destination(d)) for d in _shared().values()}
    file = _setting(config, "corcheck_config")
    if file and not any(values[name] for name in _SUBJECT):
        home = config.inipath.parent if config.inipath else config.invocation_params.dir
        values["corcheck_config"] = str(home / file)
    return options.read(argparse.Namespace(**values))


def cells(config: pytest.Config) -> list[matrix.Cell]:
    """For collection, which needs no profiler and no runtime."""
    chosen = config.option
    return matrix.cells(chosen.corcheck_runtime, chosen.corcheck_arch, chosen.corcheck_mode)


def wants_suite(config: pytest.Config) -> bool:
    named_tests = config.args_source is pytest.Config.ArgsSource.ARGS
    by_default = _setting(config, "corcheck_suite") and not named_tests
    return bool(config.option.corcheck_suite or by_default)
