"""A cell is one runtime on one architecture in one mode."""

from dataclasses import dataclass

MACHINES = {"x64": "x86_64", "arm64": "aarch64"}  # by the names that .NET gives them
ARCHES = tuple(MACHINES)


@dataclass(frozen=True)
class Cell:
    """A user's command chooses its own runtime, so there only the first two are known."""

    arch: str | None = None
    runtime: int | None = None  # the major version
    version: str | None = None
    mode: str | None = None
    label: str | None = None  # such as net8-arm64-server-gc
    arguments: tuple[str, ...] = ()  # the options that select it alone
    among_others: bool = False  # the run has several
