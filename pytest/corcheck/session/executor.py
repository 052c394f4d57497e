"""The one executor: scenarios and injections are tasks, and worker processes carry them out."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from corcheck.base.errors import SetupError, cause_of
from corcheck.inject.sweep import CUT_OFF, NO_TIME
from corcheck.model.result import Outcome, Result
from corcheck.system import workers


@dataclass(frozen=True)
class Task:
    blank: Result  # names it, should it give no result of its own
    work: Callable[[], Result]

    def __call__(self) -> Result:
        try:
            return self.work()
        except (SetupError, OSError) as error:
            return self.blank.but(outcome=Outcome.ERROR, reason=cause_of(error))
        except MemoryError:
            return self.blank.but(outcome=Outcome.ERROR, reason="corcheck ran out of memory")


def run(
    tasks: Sequence[Task],
    jobs: int,
    receive: Callable[[Result], None],
    tick: Callable[[], None],
    deadline: float | None = None,
) -> None:
    """RECEIVE gets each result as it comes, so that an interrupt loses none.

    At DEADLINE, on the monotonic clock, the tasks that are left are stopped and skipped.
    """
    unfinished = dict(enumerate(tasks))

    def deliver(index: int, result: Result | None) -> None:
        lost = "no result: corcheck's worker process was killed, or crashed"
        blank = unfinished.pop(index).blank
        receive(result or blank.but(outcome=Outcome.ERROR, reason=lost))

    workers.call_each(tasks, jobs, deliver, tick, deadline or math.inf)
    for index, task in unfinished.items():
        # They start in order, and each that has finished has made room for one more.
        was_running = index < len(tasks) - len(unfinished) + jobs
        receive(task.blank.but(outcome=Outcome.SKIPPED, reason=CUT_OFF if was_running else NO_TIME))
