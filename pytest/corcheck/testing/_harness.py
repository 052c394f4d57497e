"""The `corcheck` fixture's value."""

from collections.abc import Callable, Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import NoReturn

import pytest

from corcheck.base.errors import SetupError, cause_of, unknown
from corcheck.base.statuses import describe_exit
from corcheck.base.text import indented, printable
from corcheck.launch import files
from corcheck.model.plan import Plan
from corcheck.model.result import Outcome
from corcheck.product import api
from corcheck.reports import reproduce, result_text
from corcheck.runtimes import modes
from corcheck.session.own_test import Ledger, Ran
from corcheck.testing._run import Failure, Finding, Run
from corcheck.testing._trace import JudgedTrace


class Harness:
    """Runs apps under the profiler, in one cell of the matrix. Get it as the `corcheck` fixture."""

    def __init__(self, ledger: Ledger, void: Callable[[str], NoReturn]) -> None:
        self._ledger, self._void = ledger, void

    def __repr__(self) -> str:
        return f"<corcheck on {self._ledger.runtime}>"

    @property
    def runtime(self) -> int:
        """The major version of .NET."""
        return self._ledger.runtime.major

    @property
    def os(self) -> str:
        """One of "linux", "linux-musl" and "windows"."""
        return self._ledger.runtime.platform.os

    @property
    def arch(self) -> str:
        """Either "x64" or "arm64"."""
        return self._ledger.runtime.arch

    @property
    def mode(self) -> str:
        """As --mode names it, such as "default" or "server-gc"."""
        return self._ledger.runtime.mode

    def run(
        self,
        assembly: str | PathLike[str],
        *arguments: str,
        env: Mapping[str, str] | None = None,
        inject: Failure | None = None,
        timeout: float | None = None,
        check: bool = True,
    ) -> Run:
        """Runs ASSEMBLY, an app's .dll, with the profiler under the layer.

        The test fails if the profiler does not load or INJECT never strikes, whatever it catches
        or is marked with. With CHECK it also fails on an error finding, on a status other than 0,
        and if the profiler did nothing.
        """
        __tracebackhide__ = True
        ledger, settings = self._ledger, list((env or {}).items())
        if variable := modes.overridden(self.mode, settings, self._ledger.runtime.platform):
            pytest.skip(f"needs its own {variable}, which is not that of the mode")
        try:
            plan = None if inject is None else _plan(inject)
            words = [fspath(word) for word in arguments]
            ran = ledger.run(Path(assembly).absolute(), words, settings, plan, timeout)
        except (SetupError, OSError) as error:
            self._void(cause_of(error))

        result, status = ran.result, ran.evidence.ended.status
        if ran.void:
            self._void(self._explained(ran, ran.void))
        if not check:
            ledger.leave_to_test(ran)
        elif result.outcome is not Outcome.PASSED or result.not_loaded:
            pytest.fail(self._explained(ran, "the profiler did not pass"), pytrace=False)
        elif status != 0:
            ending = "ran out of time" if status is None else describe_exit(status)
            pytest.fail(self._explained(ran, f"the app's ending: {ending}"), pytrace=False)
        findings = [
            Finding(
                rule=each.rule.id,
                severity=each.severity,
                message=each.message,
                count=each.count,
                method=each.method,
                suppressed=bool(each.excuse),
            )
            for each in result.findings
        ]
        output = (ran.evidence.directory / files.OUTPUT).read_text("utf-8", "replace")
        return Run(
            status=ran.evidence.ended.code,
            output=output,
            trace=JudgedTrace(ran.trace),
            _findings=findings,
        )

    def _explained(self, ran: Ran, heading: str) -> str:
        details = result_text.details(
            ran.result, reproduce.of_scenarios(self._ledger.session.options)
        )
        said = printable(ran.evidence.output)
        parts = [heading, details, said and f"The app's last output:\n{indented(said)}"]
        return "\n".join(part for part in parts if part)


def _plan(failure: Failure) -> Plan:
    if not isinstance(failure, Failure):
        raise SetupError(f"inject takes a corcheck.testing.Failure, not {failure!r}")
    known = api.load().failures if failure.result is None else api.load().nameable
    ways = [way for way in known if failure.method in (way.api, way.api.partition("::")[2])]
    if not ways:
        names = {way.api if "::" in failure.method else way.api.partition("::")[2] for way in known}
        raise SetupError(unknown("method that can fail", failure.method, names))
    chosen = [way for way in ways if failure.result in (None, way.result)]
    if len(chosen) != 1:
        choices = ", ".join(f'Failure("{way.api}", "{way.result}")' for way in ways)
        raise SetupError(f"{failure} is not one way for it to fail; choose from {choices}")
    if failure.call is not None and not (type(failure.call) is int and 0 < failure.call < 10**9):
        raise SetupError(f"{failure}: calls are counted from 1")
    arguments = {"api": chosen[0].api, "result": chosen[0].result, "site": "*"}
    return Plan("failure", arguments | {"call": str(failure.call or "all")})
