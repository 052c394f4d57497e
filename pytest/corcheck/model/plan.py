"""A plan is one way to make the runtime hostile, for one run of an app."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Plan:
    kind: str
    arguments: Mapping[str, str]  # a seed is one of them
    library: str | None = None  # the one that holds its call site
    held_seconds: float = 0.0  # the most that it holds a process up; the time limit grows by it
    other_libraries: tuple[str, ...] = ()  # those that hold callers of its site
    natural_seconds: float = 0.0  # how long the app took with nothing injected; 0 if unknown
    is_replay: bool = False  # then only proof of a hang ends the app before its time limit

    def variables(self) -> dict[str, str]:
        """How it reaches the layer."""
        named = {f"CORCHECK_INJECT_{name}": value for name, value in self.arguments.items()}
        return {"CORCHECK_INJECT": self.kind, **named}


SURVEY = Plan("survey", {})  # it injects nothing, and notes what could be injected
