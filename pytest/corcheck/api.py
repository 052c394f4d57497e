"""The profiling API's callbacks, mask flags and failures, from the table behind the C."""

import functools
import json
from dataclasses import dataclass

from corcheck import layout
from corcheck.errors import SetupError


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
    try:
        table = json.loads(layout.built(layout.API_TABLE).read_bytes())
        callbacks = tuple(
            Callback(row["name"], row["interface"], row["never_issued"])
            for row in table["callbacks"]
        )
        return Api(
            callbacks,
            table["flags"],
            tuple(Failure(**row) for row in table["failures"]),
            tuple(table["requests"]),
            table["events"],
        )
    except (ValueError, KeyError) as error:
        cause = f"{layout.API_TABLE} is damaged; delete it and {layout.remedy()}"
        raise SetupError(cause) from error
