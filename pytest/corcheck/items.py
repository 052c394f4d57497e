"""A check file as a pytest item."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pytest

from corcheck import checkfile, layout, pytest_options, shape_runs, terminal
from corcheck.errors import SetupError
from corcheck.results import Outcome, Result
from corcheck.session import context_of
from corcheck.text import one_line, printable
from corcheck.work import Work

_SELECTED = pytest.StashKey[dict[tuple[str, Path], list[Path]]]()


class CheckFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        works = _works(self.config, [self.path])
        among_cells = len({work.cell for work in works}) > 1
        for work in works:
            item = Scenario.from_parent(self, name=_name(work, among_cells=among_cells))
            item.work = work
            yield item


class Suite(pytest.Collector):
    """Our own scenarios, in another project's run. Their IDs are the same on every host."""

    def collect(self) -> list[pytest.Item]:
        files = sorted(layout.CHECKS.rglob(f"*{checkfile.SUFFIX}"))
        return Scenario.standalone(self, _works(self.config, files))


def _works(config: pytest.Config, files: Sequence[Path]) -> list[Work]:
    paths = [path for file in files for path in (file, *checkfile.shape_paths(file))]
    return [Work(path, cell.label) for cell in pytest_options.cells(config) for path in paths]


def _name(work: Work, *, among_cells: bool) -> str:
    return checkfile.scenario_id(work.path) + f"[{work.cell}]" * among_cells


class Scenario(pytest.Item):
    """Parsed only when it runs, so that one malformed file does not stop the others."""

    work: Work
    result: Result | None = None

    @functools.cached_property
    def file(self) -> Path:
        return checkfile.split(self.work.path)[0]

    @classmethod
    def standalone(cls, parent: pytest.Collector, works: Iterable[Work]) -> list[pytest.Item]:
        """Items with no directories above them, so that -k sees an ID and nothing else."""
        chosen, items = list(works), []
        among_cells = len({work.cell for work in chosen}) > 1
        for work in chosen:
            name = _name(work, among_cells=among_cells)
            nodeid = f"{parent.nodeid}::{name}" if isinstance(parent, Suite) else name
            # With no path of its own, or pytest would read each conftest.py above the file.
            item = cls.from_parent(parent, name=name, nodeid=nodeid)
            item.work = work
            items.append(item)
        return list(items)

    def runtest(self) -> None:
        try:
            context, cell = context_of(self.config), self.work.cell
        except SetupError as error:
            raise pytest.fail.Exception(printable(str(error)), pytrace=False) from None
        together = _selected(self.session)[cell, self.file]
        shares = len(together) > 1 and self.file in together
        runtime = context.runtimes[cell]
        self.result = shape_runs.run(self.work.path, runtime, context, whole_is_selected=shares)
        if self.result.needs_attention:
            details = terminal.details(self.result, terminal.reproducer(context.options))
            pytest.fail(details, pytrace=False)
        if self.result.outcome is not Outcome.PASSED:
            pytest.skip(printable(f"{self.result.outcome.value}: {self.result.explanation()}"))

    def reportinfo(self) -> tuple[str, int, str]:
        return one_line(str(self.file)), 0, self.name


def _selected(session: pytest.Session) -> dict[tuple[str, Path], list[Path]]:
    """The session's scenarios, by their cell and file."""
    if _SELECTED not in session.stash:
        found: dict[tuple[str, Path], list[Path]] = {}
        session.stash[_SELECTED] = found
        for item in session.items:
            if isinstance(item, Scenario):
                found.setdefault((item.work.cell, item.file), []).append(item.work.path)
    return session.stash[_SELECTED]
