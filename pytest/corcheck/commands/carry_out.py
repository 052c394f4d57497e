"""What `run`, `fuzz` and `explore` do alike: a heading, the work with its progress, the reports."""

from collections.abc import Callable, Sequence

from corcheck.base.errors import Interrupted
from corcheck.base.text import one_line, short_path
from corcheck.model.result import Result
from corcheck.reports.account import Account
from corcheck.reports.destinations import Destinations
from corcheck.reports.progress import Progress
from corcheck.runtimes.dotnet import Runtime
from corcheck.session import executor
from corcheck.session.executor import Task
from corcheck.session.options import Options

Show = Callable[[Account], None]

_CELLS_NAMED = 2
_LONGEST_PATH = 50


def main(files: Destinations, work: Callable[[], tuple[Account, Show]]) -> int:
    """WORK gives what it has found, and how to tell the terminal of it."""
    with files.explaining():
        account, show = work()
    exit_status = files.deliver(account, show)
    if account.interrupted:
        raise Interrupted(account.status - 128)
    return exit_status


def announce(what: str, runtimes: Sequence[Runtime], options: Options, *, verbose: bool) -> None:
    """Prints the heading."""
    where = ", ".join(map(str, runtimes))
    if len(runtimes) > _CELLS_NAMED and not verbose:
        majors = ", ".join(dict.fromkeys(str(each.cell.runtime) for each in runtimes))
        where = f"{len(runtimes)} cells of .NET {majors}"
    tested = "the reference profiler"
    if subject := options.subject:
        subject = subject.on(runtimes[0].platform)
        path = short_path(subject.library)
        if subject.fault:
            tested = f"the fault {subject.fault}"
        elif subject.arguments:
            tested = path if verbose or len(path) <= _LONGEST_PATH else subject.library.name
        tested += " and no layer" if options.no_layer else " under the layer"
    repeats = f", {options.repeat} runs each" * (options.repeat > 1)
    print(one_line(f"{what} on {where} with {tested}{repeats}"), flush=True)


def with_progress(
    tasks: Sequence[Task],
    jobs: int,
    progress: Progress,
    nouns: str,
    results: list[Result],
    *,
    deadline: float | None = None,
    weigh: Callable[[Result], float] = lambda _: 1.0,
) -> None:
    """Adds to RESULTS as it goes, so that an interrupt loses nothing.

    DEADLINE, on the monotonic clock, is when tasks stop being done; it bounds the time left.
    WEIGH says how long a task takes beside the others, from its blank or its result.
    """
    whole, weight = sum(weigh(task.blank) for task in tasks), 0.0
    done = failed = 0

    def receive(result: Result) -> None:
        nonlocal weight, done, failed
        results.append(result)
        weight, done, failed = weight + weigh(result), done + 1, failed + result.needs_attention
        progress.update(done, failed, weight / whole)

    progress.begin(nouns, len(tasks), deadline)
    progress.tick()
    executor.run(tasks, jobs, receive, progress.tick, deadline)
