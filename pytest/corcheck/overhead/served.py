"""The workload of a web server: its start, then all that it can serve, then a fixed rate."""

from collections.abc import Mapping
from dataclasses import dataclass

from corcheck.base.errors import SetupError
from corcheck.launch import notes
from corcheck.overhead import command, runs
from corcheck.overhead.hosts import Host
from corcheck.overhead.runs import Counts, Run, Sample
from corcheck.repros.overload import figures, load

_USUAL_RATE = 1000.0
_ENDLESS = "a server runs for as long as it is loaded; this figure needs -- COMMAND with no --url"


@dataclass
class Served:
    host: Host
    seconds: float  # of each kind of load
    asked_rate: int | None
    rate: float | None = None  # once it is calibrated

    @property
    def title(self) -> str:
        return self.host.title

    @property
    def unmeasurable(self) -> Mapping[str, str]:
        return dict.fromkeys(("wall", "cpu", "gc_total"), _ENDLESS)

    def measure(self, run: Run) -> Sample:
        with self.host.started(run) as server:
            with load.connected(server.target) as client:
                is_warm = server.warm_up(client, self.seconds)
                before, flood = server.cpu_seconds(), client.flood(self.seconds, server.depth)
                cpu, seconds = server.cpu_seconds() - before, flood.end - flood.start
                throughput = flood.answered / seconds
                burst = client.drive(self.rate or _bearable(throughput), self.seconds)
            return {
                "startup": server.ready - server.began,
                "throughput": throughput,
                "cpu_per_request": cpu / flood.answered,
                "p50": figures.latency([burst], 50),
                "p99": figures.latency([burst], 99),
                runs.COLD: not is_warm,
                runs.CLIENT_BUSY: flood.own_seconds / seconds,
                **command.of_processes(run, server.began),
            }

    def time(self, run: Run) -> Sample:
        with self.host.started(run) as server:
            began, requests = server.collect(self.seconds)
            processes = notes.read(run.directory)
        pauses = [pause for each in processes for pause in each.pauses if pause[0] >= began]
        return runs.of_pauses(pauses, max(1, requests)) | runs.of_start_jit(processes, server.ready)

    def count(self, run: Run) -> Counts:
        with self.host.started(run) as server:
            startup = run.activities()
            with load.connected(server.target) as client:
                server.warm_up(client, self.seconds)
                before, flood = run.activities(), client.flood(self.seconds, server.depth)
            return Counts(startup, runs.since(before, run.activities()), flood.answered)

    def crashes(self, run: Run) -> list[str]:
        return []  # the server's own shows in its answers

    def calibrate(self, without: Sample, with_it: Sample) -> None:
        """At a rate that a server cannot keep up with, latency only tells how long the run was."""
        most = min(without["throughput"], with_it["throughput"])
        if self.asked_rate and self.asked_rate > most:
            raise SetupError(
                f"--rate {self.asked_rate} is more than the {most:,.0f} requests a second that the"
                f" server answers {'with' if most == with_it['throughput'] else 'without'} the"
                " profiler"
            )
        self.rate = self.asked_rate or _bearable(most)


def _bearable(throughput: float) -> float:
    return min(_USUAL_RATE, float(f"{throughput / 3:.2g}"))
