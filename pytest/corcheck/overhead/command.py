"""The workload of `overhead -- COMMAND`: a user's command, from its start to its end."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from corcheck.base.statuses import describe_exit
from corcheck.base.text import command_line
from corcheck.judge import fates
from corcheck.launch import files, launcher, notes
from corcheck.launch.request import Command
from corcheck.model.evidence import Profiling
from corcheck.overhead import runs
from corcheck.overhead.runs import Counts, Run, Sample
from corcheck.repros.overload.server import Failure
from corcheck.runtimes import environment
from corcheck.system import host, metering, procfs
from corcheck.system.files import last_lines
from corcheck.system.metering import Metered

_NO_REQUESTS = "a command gets no requests; if it is a web server, give --url"
_LEAST_LIMIT = 120.0
_SLOWDOWN_ALLOWED = 200  # hooks on every call can cost a hundred times


@contextlib.contextmanager
def started(words: Sequence[str], run: Run) -> Iterator[Metered]:
    """A Failure in the block is blamed, and given the command's last output."""
    if run.profiling is Profiling.LAYERED:
        variables = run.under_layer(words)
    else:
        variables = run.variables(environment.for_users_app(host.initial_variables()))
    output = run.directory / files.OUTPUT
    with metering.started(words, variables, output) as metered:
        try:
            yield metered
            return
        except Failure as failure:
            message = str(failure)
    said = last_lines(output)
    raise run.blamed(f"{message}: {said}" if said else message)


def ending(status: int) -> str:
    return f"{'died of' if status < 0 else 'ended with'} {describe_exit(status)}"


def of_processes(run: Run, began: float) -> Sample:
    """Call it before those that are left are killed."""
    living = {each.pid: procfs.peak_bytes(each.pid) for each in notes.read(run.directory)}
    # Read again, for one that has exited meanwhile.
    processes = [each for each in notes.read(run.directory) if each.pid in living]
    peaks = [each.peak_bytes or living[each.pid] for each in processes]
    started = processes[0].started if processes else None
    loading = {runs.LOADING: started - began} if started else {}
    most, pid = max(zip(peaks, (each.pid for each in processes), strict=True), default=(0, 0))
    return {"memory": most, runs.PROCESS_OF["memory"]: pid, runs.LOST: peaks.count(0), **loading}


@dataclass
class Finite:
    words: Sequence[str]
    expected_exit: int
    timeout: float | None
    _seconds_without: float = 0.0

    @property
    def title(self) -> str:
        return command_line(self.words)

    @property
    def unmeasurable(self) -> Mapping[str, str]:
        return dict.fromkeys(("throughput", "cpu_per_request", "p50", "p99"), _NO_REQUESTS)

    def measure(self, run: Run) -> Sample:
        with started(self.words, run) as metered:
            times = {"wall": self._await_end(metered, run), "cpu": metered.cpu_seconds()}
            return times | of_processes(run, metered.began)

    def time(self, run: Run) -> Sample:
        with started(self.words, run) as metered:
            self._await_end(metered, run)
        processes = notes.read(run.directory)
        sample = runs.of_pauses([pause for each in processes for pause in each.pauses])
        compilations = [end - began for each in processes for began, end in each.compilations]
        sample |= {runs.WORK_JIT: sum(compilations), runs.WORK_METHODS: len(compilations)}
        if mains := [(each.main, each.pid) for each in processes if each.main]:
            main, pid = min(mains)
            sample |= {"startup": main - metered.began, runs.PROCESS_OF["startup"]: pid}
            sample |= runs.of_start_jit(processes, main)
        return sample | {"gc_total": sample[runs.WORK_PAUSE]}

    def count(self, run: Run) -> Counts:
        with started(self.words, run) as metered:
            self._await_end(metered, run)
        # The layer's counters cannot be divided at Main, but these are known to come before it.
        first = [each.tally.activities for each in run.summaries() if each.ready][:1]
        early = {a: usage for each in first for a, usage in each.items() if a.name == "Initialize"}
        return Counts(early, run.activities())

    def crashes(self, run: Run) -> list[str]:
        launch = run.launch(Command(self.words, on_terminal=False), self._limit(run))
        return sorted(fates.bad_endings(launcher.run(launch, run.directory / "run")))

    def calibrate(self, without: Sample, with_it: Sample) -> None:
        pass

    def _limit(self, run: Run) -> float | None:
        limit = self.timeout or run.subject.timeout
        if limit is None and run.profiling is not Profiling.BARE:
            return max(_LEAST_LIMIT, _SLOWDOWN_ALLOWED * self._seconds_without)
        return limit

    def _await_end(self, metered: Metered, run: Run) -> float:
        """Gives the wall time."""
        metered.wait(limit := self._limit(run))
        if metered.tree.first is None or metered.status is None:
            raise Failure(f"the command was still running after {limit:g} s (see --timeout)")
        if self.expected_exit not in (metered.status, metered.tree.first.status):
            is_usual = run.profiling is Profiling.BARE and metered.status > 0
            raise Failure(
                f"the command {ending(metered.status)}{' (see --expect-exit)' * is_usual}"
            )
        seconds = metered.tree.first.at_ns / 1e9 - metered.began
        if run.profiling is Profiling.BARE:
            self._seconds_without = seconds
        return seconds
