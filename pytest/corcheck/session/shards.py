"""`--shard I/N`: every job that is given the same work takes a part that no other takes."""

import argparse
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

Item = TypeVar("Item")


@dataclass(frozen=True)
class Shard:
    number: int  # from 1
    total: int

    def take(self, items: Sequence[Item], group_of: Callable[[Item], str]) -> list[Item]:
        """Groups stay whole. They are dealt in turn, so that each shard has some of every cell."""
        groups = sorted({group_of(item) for item in items})
        ours = set(groups[self.number - 1 :: self.total])
        return [item for item in items if group_of(item) in ours]


def parse(text: str) -> Shard:
    parts = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise argparse.ArgumentTypeError(f"expected I/N, with I from 1 to N, not '{text}'")
    return Shard(int(parts[1]), int(parts[2]))


def validated(text: str) -> str:
    parse(text)
    return text
