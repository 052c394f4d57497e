"""A config's [budget] table. docs/overhead.md is its reference."""

import re

from corcheck.base.text import clipped
from corcheck.model.budget import FIGURES, Budget
from corcheck.subjects.tomlfile import Table

_AMOUNT = re.compile(r"([0-9]{1,12}(?:\.[0-9]{1,12})?) *([^0-9. ]\S*)")
_UNITS = {
    "s": {"s": 1.0, "ms": 1e-3, "us": 1e-6},
    "bytes": {"GiB": 1 << 30, "MiB": 1 << 20, "KiB": 1 << 10, "GB": 1e9, "MB": 1e6, "kB": 1e3},
    "requests/s": {"requests/s": 1.0},
}
_EXAMPLES = {"s": "50 ms", "bytes": "20 MiB", "requests/s": "500 requests/s"}


def read(table: Table) -> list[Budget]:
    table.allow(FIGURES)
    return [_budget(table, key) for key in table.values]


def _budget(table: Table, key: str) -> Budget:
    figure, written = FIGURES[key], table.values[key]
    expected = f'the most that it may worsen by, like "10%" or "{_EXAMPLES[figure.unit]}"'
    if not isinstance(written, str):
        table.refuse_type(key, expected)
    units = {"%": 0.01, **_UNITS[figure.unit]}
    amount = _AMOUNT.fullmatch(written.strip())
    if not amount:
        table.refuse(key, f"expected {expected}, not '{clipped(written, 40)}'")
    if amount[2] not in units:
        table.refuse(key, f"expected {expected}; its units are {', '.join(units)}")
    limit, is_relative = float(amount[1]) * units[amount[2]], amount[2] == "%"
    if limit == 0:
        table.refuse(key, "no measurement can show that a cost is 0; give a limit above it")
    if is_relative and not figure.more_is_worse and limit >= 1:
        table.refuse(key, "throughput cannot fall by 100% or more, so this would always pass")
    return Budget(figure, limit, is_relative, written.strip(), table.where(key))
