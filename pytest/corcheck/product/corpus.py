"""The corpus: the methods of each shape that the build has generated."""

import functools

from corcheck.model.result import Method
from corcheck.product import layout

_HEAVY_FAMILIES = ("large", "tiers")


@functools.cache
def _rows() -> list[list[str]]:
    return [row.split("\t") for row in layout.built(layout.CORPUS).read_text("utf-8").splitlines()]


@functools.cache
def shapes(major: int | None = None) -> dict[str, list[Method]]:
    """All of them, or those that the runtime of this MAJOR version can load."""
    found: dict[str, list[Method]] = {}
    for _, shape, module, token, type_name, name, first in _rows():
        if major is None or major >= int(first):
            found.setdefault(shape, []).append(Method(module, int(token), type_name, name))
    return found


def first_runtime(shape: str) -> int:
    """The major version; 0 if any runtime can load the shape, or there is no such shape."""
    return _first_runtimes().get(shape, 0)


@functools.cache
def _first_runtimes() -> dict[str, int]:
    return {shape: int(first) for _, shape, *_, first in _rows()}


def modules() -> set[str]:
    return {methods[0].module for methods in shapes().values()}


@functools.cache
def heavy() -> frozenset[str]:
    """The shapes with huge bodies or long loops. Under a correct profiler they may take seconds."""
    return frozenset(shape for family, shape, *_ in _rows() if family in _HEAVY_FAMILIES)
