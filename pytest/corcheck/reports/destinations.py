"""The files that --json, --junit and --html name, for `run`, `exec` and plain pytest alike."""

import contextlib
import dataclasses
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from corcheck.base import outfile
from corcheck.base.errors import SetupError, Status, cause_of, signal_of
from corcheck.reports import json_report, junit_report
from corcheck.reports.account import Account


@dataclass(frozen=True)
class Destinations:
    json: Path | None = None
    junit: Path | None = None
    html: Path | None = None

    @staticmethod
    def named(values: Mapping[str, Any]) -> "Destinations":
        """Apart from the other options, since the reports must also tell of a mistake in those."""
        names = (values.get(option) for option in ("json", "junit", "html"))
        return Destinations(*(Path(name) if name else None for name in names))

    def claim(self, *others: Path | None) -> None:
        outfile.claim(self.json, self.junit, self.html, *others)

    def write(self, account: Account) -> None:
        if self.json:
            outfile.write_json(self.json, json_report.document(account))
        if self.junit:
            outfile.write(self.junit, junit_report.render(account))
        if self.html:
            from corcheck.reports.pages import report  # Jinja2 is slow to import

            outfile.write(self.html, report.render(account))

    @contextlib.contextmanager
    def explaining(self, command: Literal["run", "exec"]) -> Iterator[None]:
        """If the work cannot be done, the reports say why: an older run's must not stay."""
        try:
            yield
        except KeyboardInterrupt as interrupt:
            self._explain(command, 128 + signal_of(interrupt), "")
            raise
        except BrokenPipeError:
            raise
        except (SetupError, OSError) as error:
            self._explain(command, Status.ERROR, cause_of(error))
            raise

    def _explain(self, command: Literal["run", "exec"], status: int, cause: str) -> None:
        account = Account(command, None, [], status, lambda _: "", obstacle=cause)
        named = [path.resolve() for path in (self.json, self.junit, self.html) if path]
        if len(set(named)) == len(named):
            with contextlib.suppress(SetupError):  # the first error is the one to tell
                dataclasses.replace(self, json=None).write(account)  # that may be the baseline
