"""The kinds of injection. Each module here lists its own in KINDS, and is found by itself."""

import functools
import importlib
import pkgutil

from corcheck.inject.proposals import Kind


@functools.cache
def by_name() -> dict[str, Kind]:
    names = sorted(module.name for module in pkgutil.iter_modules(__path__))
    modules = [importlib.import_module(f"{__name__}.{name}") for name in names]
    return {kind.name: kind for module in modules for kind in module.KINDS}
