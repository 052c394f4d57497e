"""The profiling API's callbacks, mask flags and failures, from the table behind the C."""

import functools
from dataclasses import dataclass

from corcheck.product import layout


@dataclass(frozen=True)
class Callback:
    name: str
    interface: str
    never_issued: str | None  # why no runtime calls it
    windows_only: str | None = None  # why only Windows' runtime does


@dataclass(frozen=True)
class Failure:
    kind: str  # of the injection that uses it, or "request" if only a test asks for it
    api: str  # INTERFACE::METHOD
    result: str
    value: int
    effect: str  # on the outputs
    cause: str  # when the runtime really does this; for a request, why --inject does not
    passing: bool

    @property
    def method(self) -> str:
        return self.api.partition("::")[2]


@dataclass(frozen=True)
class Api:
    callbacks: tuple[Callback, ...]
    flags: dict[str, int]  # without COR_PRF_; the high word's are already shifted
    answers: tuple[Failure, ...]  # every row of the tables of failures
    requests: tuple[str, ...]  # the names of the methods that a profiler can call
    events: dict[str, list[str]]  # all that a trace can hold, each with the keys of its line

    def injected_by(self, kind: str) -> list[Failure]:
        return [each for each in self.answers if each.kind == kind]

    @property
    def nameable(self) -> list[Failure]:
        """What a test can ask for. Of two rows with one result, it gets the one on request."""
        rows = [*self.injected_by("failure"), *self.injected_by("request")]
        return list({(each.api, each.result): each for each in rows}.values())

    @property
    def failures(self) -> list[Failure]:
        """What a test may mean if it names no result: a method's rows on request, if it has any."""
        asked = {each.api for each in self.injected_by("request")}
        return [each for each in self.nameable if each.kind == "request" or each.api not in asked]

    def names(self, *, is_api: bool) -> list[str]:
        return list(self.requests) if is_api else [each.name for each in self.callbacks]


@functools.cache
def load() -> Api:
    with layout.generated(layout.API_TABLE) as table:
        callbacks = tuple(
            Callback(row["name"], row["interface"], row["never_issued"], row["windows_only"])
            for row in table["callbacks"]
        )
        failures = tuple(Failure(**row) for row in table["failures"])
        return Api(callbacks, table["flags"], failures, tuple(table["requests"]), table["events"])
