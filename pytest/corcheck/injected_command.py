"""`exec --inject`: the user's command, run again for each plan in turn: it may own a port."""

import dataclasses
import sys
from collections.abc import Sequence

from corcheck import layered, options, process, sweep, tally, users_app
from corcheck.errors import signal_of
from corcheck.exec_verdict import SCENARIO
from corcheck.plans import SURVEY, Plan, Proposal
from corcheck.progress import Progress
from corcheck.results import Outcome, Result
from corcheck.text import counted, indented
from corcheck.users_command import Command

_PATIENCE = 10  # times what the command took with nothing injected, if no limit was given


class Reruns:
    def __init__(self, command: Command, ended: process.Exit, results: Sequence[Result]) -> None:
        self.command, self.expected, self.natural = command, ended.status, _as_one(results)
        patience = max(options.DEFAULT_TIMEOUT, _PATIENCE * command.seconds)
        self.timeout = command.timeout or patience

    def run(self, request: sweep.Request) -> tuple[sweep.Sweep, int | None]:
        """Also returns the signal that cut it short, if one did."""
        swept = sweep.Sweep(self.command.trial.subject.library, [self.natural])
        try:
            with process.on_stop_signal(lambda _: None):
                if proposals := request.proposals(swept):
                    self._carry_out(swept, proposals)
        except KeyboardInterrupt as interrupt:
            return swept, signal_of(interrupt)
        return swept, None

    def _carry_out(self, swept: sweep.Sweep, proposals: Sequence[Proposal]) -> None:
        control = self._attempt(SURVEY, self.natural)
        if ending := next(filter(layered.is_ending, control.findings), None):
            swept.obstacle = f"run again with no input and nothing injected, {ending.message}"
            return
        users_app.tell([f"{counted(len(proposals), 'injection')}, with the app's output hidden"])
        progress = Progress(len(proposals), sys.stderr)
        with progress.ticking():
            for proposal in proposals:
                swept.results.append(swept.carry_out(proposal, self._attempt))
                progress(swept.results[-1])

    def _attempt(self, plan: Plan, _natural: Result) -> Result:
        results, said = self.command.rerun(plan, self.timeout, self.expected)
        result = _as_one(results)
        plain = (dataclasses.replace(f, excuse="", suppression=None) for f in result.findings)
        trial = dataclasses.replace(self.command.trial, plan=plan)
        result.findings = [trial.excused(sweep.at_site(f, plan), result) for f in plain]
        if result.outcome is not Outcome.ERROR and said:
            result.reason = f"the app's last output:\n{indented(said)}"
        return result


def _as_one(results: Sequence[Result]) -> Result:
    errors = [result.reason for result in results if result.outcome is Outcome.ERROR]
    return Result(
        SCENARIO,
        "",
        Outcome.ERROR if errors else Outcome.PASSED,
        "\n".join(errors),
        [finding for result in results for finding in result.findings],
        runtime=next((result.runtime for result in results if result.runtime), None),
        arch=results[0].arch,
        app_exit=results[0].app_exit,
        runs=1,
        loaded=any(result.loaded for result in results),
        counters=tally.combined(result.counters for result in results),
    )
