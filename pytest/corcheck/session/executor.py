"""The one executor: scenarios and injections are tasks, and worker processes carry them out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from corcheck.base.errors import SetupError, cause_of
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
    tasks: Sequence[Task], jobs: int, receive: Callable[[Result], None], tick: Callable[[], None]
) -> None:
    """RECEIVE gets each result as it comes, so that an interrupt loses none."""

    def deliver(index: int, result: Result | None) -> None:
        lost = "no result: corcheck's worker process was killed, or crashed"
        receive(result or tasks[index].blank.but(outcome=Outcome.ERROR, reason=lost))

    workers.call_each(tasks, jobs, deliver, tick)
