"""A check file as a pytest item."""

from collections.abc import Sequence
from pathlib import Path

import pytest

from corcheck.base.errors import SetupError
from corcheck.base.text import one_line, printable
from corcheck.checks import checkfile
from corcheck.model.result import Outcome, Result
from corcheck.plugin import options, state
from corcheck.reports import reproduce, result_text
from corcheck.session import suite
from corcheck.session.executor import Task
from corcheck.session.work import Work, without_later_shapes

_TASKS = pytest.StashKey[dict[Work, Task]]()


class CheckFile(pytest.File):
    def collect(self) -> list[pytest.Item]:
        return _scenarios(self, [self.path])


class Suite(pytest.Collector):
    """Our own scenarios, in another project's run. Their IDs are the same on every host."""

    def collect(self) -> list[pytest.Item]:
        return _scenarios(self, checkfile.suite())


def _scenarios(parent: pytest.Collector, files: Sequence[Path]) -> list[pytest.Item]:
    paths = [path for file in files for path in (file, *checkfile.shape_paths(file))]
    choices, items = options.choices(parent.config), list[pytest.Item]()
    works = [Work(path, choice.label) for choice in choices for path in paths]
    for work in without_later_shapes(works, choices):
        # With no path of its own, or pytest would read each conftest.py above the file.
        item = Scenario.from_parent(parent, name=work.name(among_cells=len(choices) > 1))
        item.work = work
        items.append(item)
    return items


class Scenario(pytest.Item):
    """Parsed only when it runs, so that one malformed file does not stop the others."""

    work: Work
    result: Result | None = None

    def runtest(self) -> None:
        try:
            session = state.session_of(self.config)
        except SetupError as error:
            raise pytest.fail.Exception(printable(str(error)), pytrace=False) from None
        if _TASKS not in self.config.stash:
            works = [item.work for item in self.session.items if isinstance(item, Scenario)]
            self.config.stash[_TASKS] = suite.tasks(session, works)
        self.result = self.config.stash[_TASKS][self.work]()
        if self.result.needs_attention:
            again, verbose = reproduce.of_scenarios(session.options), self.config.option.verbose > 0
            details = result_text.details(self.result, again, verbose=verbose)
            pytest.fail(details, pytrace=False)
        if self.result.outcome is not Outcome.PASSED:
            pytest.skip(printable(f"{self.result.outcome.value}: {self.result.explanation()}"))

    def reportinfo(self) -> tuple[str, int, str]:
        return one_line(str(checkfile.split(self.work.path)[0])), 0, self.name
