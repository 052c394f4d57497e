"""For a subject of several libraries: whose each finding is, and each share of the cost."""

import dataclasses
from collections import Counter
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from corcheck.base.text import listed
from corcheck.model.finding import Finding
from corcheck.model.tally import Share, Usage

Record = Mapping[str, Any]

# Rules about a callback as a whole. The layer knows who has control only if it follows the library.
_OF_A_CALLBACK = {"cost.slow-callback", "mem.stack-use"}
_OF_A_CALLBACK |= {"load.declined", "load.initialize-failed", "load.not-attachable"}
# Even then, a loader may collect flags, or call other hooks, by means of its own.
_OF_A_MASK = {"cost.heap-walk", "cost.no-precompiled-code", "call.mask-ineffective"}


class Libraries:
    def __init__(self, said: Record) -> None:
        self._shares = said["shares"]
        roles = [(each["role"], each["path"]) for each in said["libraries"]]
        roles += [("inner", each["library"]) for each in self._shares]
        paths = dict.fromkeys(path for _, path in roles)
        plain = Counter(PurePath(path).name for path in paths)
        # The directory is part of a name only where it has to be, since it may move.
        self._names = {
            path: "/".join(PurePath(path).parts[-1 - (plain[PurePath(path).name] > 1) :])
            for path in paths
        }
        self._own = next((path for role, path in roles if role == "subject"), None)
        self._inner = {path for role, path in roles if role == "inner"}
        self._others = {path for role, path in roles if role == "other"} - self._inner
        self._partly_seen = {path for role, path in roles if role == "partly-seen"}

    @property
    def loader(self) -> str:
        return self._names[self._own] if self._inner and self._own else ""

    @property
    def undivided(self) -> frozenset[str]:
        return frozenset(self._names[path] for path in self._others)

    def shares(self) -> dict[Share, Usage]:
        found: dict[Share, Usage] = {}
        for each in self._shares:
            share = Share(self._names[each["library"]], each["name"], each.get("direct", False))
            usage = Usage(*(each.get(k, 0) for k in ("calls", "ns", "longest_ns", "stack_bytes")))
            found[share] = found.get(share, Usage()) + usage
        return found

    def attributed(self, finding: Finding) -> Finding:
        site = finding.stack[0].library if finding.stack else None
        if site not in self._names:
            return finding
        suspects: set[str] = set()
        if site == self._own and finding.rule.id in _OF_A_CALLBACK:
            suspects = self._others | self._partly_seen
        elif site == self._own and (finding.rule.id in _OF_A_MASK or finding.rule.family == "hook"):
            suspects = self._others | self._inner
        names = listed(sorted(self._names[path] for path in suspects))
        doubt = f"corcheck cannot tell whether this came from {self._names[site]} or from {names}"
        history = "\n".join(filter(None, (finding.history, doubt * bool(suspects))))
        library = self._names[site] if self._inner else ""
        return dataclasses.replace(finding, history=history, library=library)
