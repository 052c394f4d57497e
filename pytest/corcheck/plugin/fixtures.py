"""The `corcheck` fixture: a test that takes it runs in each cell of the matrix."""

import functools
import shlex
from collections.abc import Generator, Iterator
from typing import Any, NoReturn

import pytest

from corcheck.base.errors import SetupError
from corcheck.base.text import clipped, one_line, printable, short_path
from corcheck.model.result import FromFile, Outcome, Result
from corcheck.plugin import options, state
from corcheck.product import layout
from corcheck.runtimes.dotnet import Runtime
from corcheck.session.context import Session
from corcheck.session.own_test import Ledger
from corcheck.testing import Harness

NAME = "corcheck"
_LEDGER = pytest.StashKey[Ledger]()
_VOID = pytest.StashKey[str]()  # why the test must not pass, until that is reported


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if NAME not in metafunc.fixturenames:
        return
    cells, repeat = options.choices(metafunc.config), metafunc.config.option.corcheck_repeat
    turns = [
        (cell.label, cell.label + f"-run{number}" * (repeat > 1))
        for cell in cells
        for number in range(1, repeat + 1)
    ]
    if len(turns) > 1:
        metafunc.parametrize(NAME, turns, indirect=True, ids=[name for _, name in turns])


@pytest.fixture(name=NAME)
def harness(request: pytest.FixtureRequest) -> Iterator[Harness]:
    """Runs an app under the .NET profiler that corcheck's options name: corcheck.run(ASSEMBLY)."""
    try:
        session = state.session_of(request.config)
    except SetupError as error:
        _void(request.node, str(error))
    if session.trial is None:
        ways = "--corcheck-config, --corcheck-profiler with --corcheck-clsid, or corcheck_config"
        _void(request.node, f"no profiler is named: use {ways}")
    if len(session.runtimes) > 1 and not hasattr(request, "param"):
        _void(request.node, f"to follow the matrix, a test must take `{NAME}` as an argument")
    if session.options.attach:
        pytest.skip("--attach is for scenarios: the fixture starts an app with its profiler")
    cell, turn = getattr(request, "param", (next(iter(session.runtimes)), ""))
    runtime = session.runtimes[cell]
    blank = _blank_result(request.node, turn, runtime, session)
    with session.workspace.scratch() as scratch:
        ledger = Ledger(session, runtime, scratch, blank)
        request.node.stash[_LEDGER] = ledger
        yield Harness(ledger, functools.partial(_void, request.node))


def _void(item: pytest.Item, cause: str) -> NoReturn:
    """Fails a test that can prove nothing. Neither an except clause nor xfail can undo that."""
    item.stash[_VOID] = printable(f"corcheck: {cause}")
    raise pytest.fail.Exception(item.stash[_VOID], pytrace=False) from None


def _blank_result(item: pytest.Item, turn: str, runtime: Runtime, session: Session) -> Result:
    """Its ID is the same in every cell, as a scenario's is."""
    name = item.nodeid
    for piece in (f"[{turn}]", f"-{turn}", f"{turn}-") if turn else ():
        name = name.replace(piece, "")
    file = str(item.path) if layout.INSTALLED else short_path(item.path)
    words = [*session.options.verdict_arguments(), *session.options.matrix_arguments]
    test = f"{file}::{item.nodeid.partition('::')[2]}"
    rerun = shlex.join(["pytest", test, *options.spelled_out(words)])
    return Result(one_line(name), runtime.cell, FromFile(item.path, rerun))


@pytest.hookimpl(hookwrapper=True, tryfirst=True)  # it has the last word, after xfail's
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if void := item.stash.get(_VOID, ""):
        del item.stash[_VOID]
        report.outcome, report.longrepr = "failed", void
        vars(report).pop("wasxfail", None)
    ledger = item.stash.get(_LEDGER, None)
    is_last = report.when == "call" or (report.when == "setup" and not report.passed)
    if ledger and is_last and (ledger.runs or void):
        outcome, reason = Outcome(report.outcome), ""
        if not report.passed:
            reason = void or (str(call.excinfo.value) if call.excinfo else "")
        result = ledger.conclude(outcome, clipped(reason.partition("\n")[0], 1000))
        if result.kept and report.failed:
            report.sections.append(("corcheck", f"trace and logs: {one_line(str(result.kept))}"))
        state.attach(report, result)
