"""A check file as a pytest item."""

from collections.abc import Iterable, Iterator

import pytest

from corcheck import checkfile, matrix, shape_runs, terminal
from corcheck.results import Outcome, Result
from corcheck.session import Context
from corcheck.text import one_line, printable
from corcheck.work import Work

CONTEXT = pytest.StashKey[Context]()


class CheckFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        chosen = self.config.option
        cells = matrix.cells(chosen.corcheck_runtime, chosen.corcheck_arch, chosen.corcheck_mode)
        for cell in cells:
            for path in (self.path, *checkfile.shape_paths(self.path)):
                work = Work(path, cell.label)
                item = Scenario.from_parent(self, name=_name(work, among_cells=len(cells) > 1))
                item.work = work
                yield item


def _name(work: Work, *, among_cells: bool) -> str:
    return checkfile.scenario_id(work.path) + f"[{work.cell}]" * among_cells


class Scenario(pytest.Item):
    """Parsed only when it runs, so that one malformed file does not stop the others."""

    work: Work
    result: Result | None = None

    @classmethod
    def standalone(cls, session: pytest.Session, works: Iterable[Work]) -> list[pytest.Item]:
        """Items with no directories above them, so that -k sees an ID and nothing else."""
        chosen, items = list(works), []
        among_cells = len({work.cell for work in chosen}) > 1
        for work in chosen:
            name, file = _name(work, among_cells=among_cells), checkfile.split(work.path)[0]
            item = cls.from_parent(session, name=name, nodeid=name, path=file)
            item.work = work
            items.append(item)
        return list(items)

    def runtest(self) -> None:
        context, cell = self.config.stash[CONTEXT], self.work.cell
        together = [
            item.work.path
            for item in self.session.items
            if isinstance(item, Scenario) and item.work.cell == cell and item.path == self.path
        ]
        shares = len(together) > 1 and self.path in together
        runtime = context.runtimes[cell]
        self.result = shape_runs.run(self.work.path, runtime, context, whole_is_selected=shares)
        if self.result.needs_attention:
            details = terminal.details(self.result, terminal.reproducer(context.options))
            pytest.fail(details, pytrace=False)
        if self.result.outcome is not Outcome.PASSED:
            pytest.skip(printable(f"{self.result.outcome.value}: {self.result.explanation()}"))

    def reportinfo(self) -> tuple[str, int, str]:
        return one_line(str(self.path)), 0, self.name
