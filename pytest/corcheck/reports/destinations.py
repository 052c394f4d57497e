"""The report files that the options name, for each command and plain pytest alike."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from corcheck.base import outfile
from corcheck.base.errors import SetupError, Status, cause_of, signal_of
from corcheck.base.text import tell
from corcheck.reports import coverage, json_report, junit_report, sarif
from corcheck.reports.account import Account, Front

UNFINISHED = "corcheck has not finished; it is still running, or it was killed"


class Destinations:
    def __init__(self, values: Mapping[str, Any], command: Front = "run") -> None:
        """Apart from the other options, since the reports must also tell of a mistake in those."""
        self._command = command
        options = ("json", "junit", "html", "sarif", "coverage", "baseline", "config", "profiler")
        paths = (Path(values[name]) if values.get(name) else None for name in options)
        self._json, self._junit, self._html, self._sarif, self._coverage, *read = paths
        baseline, self._config, library = read
        self._has_baseline = baseline is not None
        self._renews_baseline = bool(
            self._json and baseline and outfile.is_same(self._json, baseline)
        )
        named = [*map(Path, values.get("paths", ())), *outfile.named_by(values.get("command", ()))]
        self._inputs = [self._config, library, *named, None if self._renews_baseline else baseline]

    @property
    def _reports(self) -> list[Path]:
        return [each for each in (self._json, self._junit, self._html, self._sarif) if each]

    def claim(self, inputs: Iterable[Path] = ()) -> None:
        """Refuses a bad path before any app runs. INPUTS are those that the options do not name."""
        self._inputs += inputs
        outfile.claim(*self._reports, self._coverage, inputs=self._inputs)
        self._explain(Status.ERROR, UNFINISHED, on_disk_only=True)

    def deliver(self, account: Account, show: Callable[[Account], None]) -> int:
        """Writes the files, has SHOW tell the terminal, and gives the status to exit with."""
        failures = self.write(account)
        try:
            show(account)
        finally:
            tell(failures)
        return Status.ERROR if failures and not account.interrupted else account.status

    def write(self, account: Account) -> list[str]:
        """Writes every report that can be written, and says why each of the others cannot."""
        reports: dict[Path | None, Callable[[], str]] = {
            self._junit: lambda: junit_report.render(account),
            self._html: lambda: _page(account),
            self._sarif: lambda: self._as_sarif(account),
        }
        if not account.interrupted:
            reports[self._coverage] = lambda: coverage.markdown(coverage.of(account.results))
        # An interrupted run would make its new findings known without having failed for them.
        if not (self._renews_baseline and (account.interrupted or not account.results)):
            document = json_report.document(account, as_baseline=self._renews_baseline)
            reports = {self._json: lambda: outfile.as_json(document), **reports}

        failures = []
        for path, render in reports.items():
            try:
                if path:
                    outfile.write(path, render())
            except (SetupError, OSError) as error:
                failures.append(cause_of(error))
        return failures

    @contextlib.contextmanager
    def explaining(self) -> Iterator[None]:
        """If the work cannot be done, the reports say why."""
        try:
            yield
        except KeyboardInterrupt as interrupt:
            self._explain(128 + signal_of(interrupt), "")
            raise
        except BrokenPipeError:
            raise
        except (SetupError, OSError) as error:
            self._explain(Status.ERROR, cause_of(error))
            raise

    def _explain(self, status: int, cause: str, *, on_disk_only: bool = False) -> None:
        """CI would publish an older run's verdict. The JSON stays, since it may be a baseline."""
        account = Account(self._command, None, [], status, lambda _: "", obstacle=cause)
        for path, render, opening in (
            (self._junit, junit_report.render, b"<"),
            (self._html, _page, b"<"),
            (self._sarif, self._as_sarif, sarif.OPENING),
        ):
            with contextlib.suppress(SetupError, OSError):  # the first error is the one to tell
                if (
                    path
                    and self._is_ours(path, opening)
                    and (outfile.is_replaceable(path) or not on_disk_only)
                ):
                    outfile.write(path, render(account))

    def _is_ours(self, path: Path, opening: bytes) -> bool:
        """A config that could not be read has not told us its inputs, so the text decides too."""
        named = [*self._reports, *filter(None, self._inputs)]
        if sum(outfile.is_same(path, each) for each in named) > 1:
            return False
        if not path.is_file():
            return True
        with path.open("rb") as stream:
            return stream.read(len(opening)) in (b"", opening)

    def _as_sarif(self, account: Account) -> str:
        return sarif.render(account, self._config, has_baseline=self._has_baseline)


def _page(account: Account) -> str:
    from corcheck.reports.pages import report  # Jinja2 is slow to import

    return report.render(account)
