"""Has the executor do some tasks, and shows how far it has got."""

from collections.abc import Sequence
from typing import TextIO

from corcheck.model.result import Result
from corcheck.reports.progress import Progress
from corcheck.session import executor
from corcheck.session.executor import Task


def with_progress(tasks: Sequence[Task], jobs: int, screen: TextIO, results: list[Result]) -> None:
    """Adds to RESULTS as it goes, so that an interrupt loses nothing."""
    progress = Progress(len(tasks), screen)

    def receive(result: Result) -> None:
        results.append(result)
        progress(result)

    executor.run(tasks, jobs, receive, progress.tick)
