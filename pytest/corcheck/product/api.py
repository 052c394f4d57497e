"""The profiling API's callbacks, mask flags and failures, from the table behind the C."""

import functools
from dataclasses import dataclass

from corcheck.product import layout


@dataclass(frozen=True)
class Callback:
    name: str
    interface: str
    never_issued: str | None  # why no Linux runtime calls it


@dataclass(frozen=True)
class Failure:
    api: str  # INTERFACE::METHOD
    result: str
    value: int
    effect: str  # on the outputs
    cause: str  # when the runtime really does this
    passing: bool


@dataclass(frozen=True)
class Api:
    callbacks: tuple[Callback, ...]
    flags: dict[str, int]  # without COR_PRF_; the high word's are already shifted
    failures: tuple[Failure, ...]
    requests: tuple[str, ...]  # the names of the methods that a profiler can call
    events: dict[str, list[str]]  # all that a trace can hold, each with the keys of its line

    def names(self, *, is_api: bool) -> list[str]:
        return list(self.requests) if is_api else [each.name for each in self.callbacks]


@functools.cache
def load() -> Api:
    with layout.generated(layout.API_TABLE) as table:
        callbacks = tuple(
            Callback(row["name"], row["interface"], row["never_issued"])
            for row in table["callbacks"]
        )
        failures = tuple(Failure(**row) for row in table["failures"])
        return Api(callbacks, table["flags"], failures, tuple(table["requests"]), table["events"])
