"""The profiling API's callbacks and mask flags, from the table that the C is generated from."""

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
class Api:
    callbacks: tuple[Callback, ...]
    flags: dict[str, int]  # without COR_PRF_; the high word's are already shifted


@functools.cache
def load() -> Api:
    try:
        table = json.loads(layout.built(layout.API_TABLE).read_bytes())
        callbacks = tuple(
            Callback(row["name"], row["interface"], row["never_issued"])
            for row in table["callbacks"]
        )
        return Api(callbacks, table["flags"])
    except (ValueError, KeyError) as error:
        raise SetupError(f"{layout.API_TABLE} is damaged; delete it and run ci/build") from error
