"""The corpus: the methods of each shape that the build has generated."""

import functools

from corcheck.model.result import Method
from corcheck.product import layout


@functools.cache
def shapes() -> dict[str, list[Method]]:
    found: dict[str, list[Method]] = {}
    for row in layout.built(layout.CORPUS).read_text("utf-8").splitlines():
        _, shape, module, token, type_name, name = row.split("\t")
        found.setdefault(shape, []).append(Method(module, int(token), type_name, name))
    return found
