"""A check file as a pytest item."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from corcheck import checkfile, shape_runs, terminal
from corcheck.results import Outcome, Result
from corcheck.session import Context
from corcheck.text import one_line, printable

CONTEXT = pytest.StashKey[Context]()


class CheckFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        for path in (self.path, *checkfile.shape_paths(self.path)):
            item = Scenario.from_parent(self, name=checkfile.scenario_id(path))
            item.scenario_path = path
            yield item


class Scenario(pytest.Item):
    """Parsed only when it runs, so that one malformed file does not stop the others."""

    scenario_path: Path  # with the shape, if it has one
    result: Result | None = None

    @classmethod
    def standalone(cls, session: pytest.Session, path: Path) -> pytest.Item:
        """An item with no directories above it, so that -k sees its ID and nothing else."""
        name = checkfile.scenario_id(path)
        file = checkfile.split(path)[0]
        item: Scenario = cls.from_parent(session, name=name, nodeid=name, path=file)
        item.scenario_path = path
        return item

    def runtest(self) -> None:
        context = self.config.stash[CONTEXT]
        together = [
            item.scenario_path
            for item in self.session.items
            if isinstance(item, Scenario) and item.path == self.path
        ]
        shares = len(together) > 1 and self.path in together
        self.result = shape_runs.run(self.scenario_path, context, whole_is_selected=shares)
        if self.result.needs_attention:
            details = terminal.details(self.result, terminal.reproducer(context.options))
            pytest.fail(details, pytrace=False)
        if self.result.outcome is not Outcome.PASSED:
            pytest.skip(printable(f"{self.result.outcome.value}: {self.result.explanation()}"))

    def reportinfo(self) -> tuple[str, int, str]:
        return one_line(str(self.path)), 0, self.name
