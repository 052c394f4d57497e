"""The files that --json, --junit and --html name, for `run`, `exec` and plain pytest alike."""

import contextlib
import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from corcheck import output, report, sweep_report
from corcheck.account import Account
from corcheck.errors import SetupError, Status, describe_os_error, signal_of


@dataclass(frozen=True)
class ReportFiles:
    json: Path | None = None
    junit: Path | None = None
    html: Path | None = None

    @staticmethod
    def named(json: str | None, junit: str | None, html: str | None) -> "ReportFiles":
        return ReportFiles(*(Path(name) if name else None for name in (json, junit, html)))

    def claim(self, *others: Path | None) -> None:
        output.claim(self.json, self.junit, self.html, *others)

    def write(self, account: Account) -> None:
        if self.json:
            output.write_json(self.json, _as_json(account))
        if self.junit:
            no_pass = ". ".join(account.verdict()) if account.status != Status.PASSED else ""
            output.write(
                self.junit, report.as_junit(account.everything, account.reproduce, no_pass)
            )
        if self.html:
            from corcheck.pages import report as page  # only a page needs Jinja2

            output.write(self.html, page.render(account))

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
            cause = describe_os_error(error) if isinstance(error, OSError) else str(error)
            self._explain(command, Status.ERROR, cause)
            raise

    def _explain(self, command: Literal["run", "exec"], status: int, cause: str) -> None:
        account = Account(command, None, [], status, lambda _: "", obstacle=cause)
        named = [path.resolve() for path in (self.json, self.junit, self.html) if path]
        if len(set(named)) == len(named):
            with contextlib.suppress(SetupError):  # the first error is the one to tell
                dataclasses.replace(self, json=None).write(account)  # that may be the baseline


def _as_json(account: Account) -> dict[str, object]:
    document = report.as_json(account.results, account.subject, account.review)
    if account.swept:
        document = sweep_report.added_to(document, account.swept, account.reproduce)
    return {
        "status": account.status,
        "interrupted": account.interrupted,
        **document,
        **account.facts,
    }
