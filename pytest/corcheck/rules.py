"""The catalogue of rules. An ID never changes and is never reused: users' files name them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rule:
    id: str
    severity: str
    summary: str


APP_CRASH = Rule("app.crash", "error", "The app dies of a signal under the profiler.")
APP_HANG = Rule("app.hang", "error", "The app does not end within the time limit.")
APP_WRONG_RESULT = Rule("app.wrong-result", "error", "The app computes or returns something else.")
NOT_LOADED = Rule("load.not-loaded", "error", "The profiler did not load, so nothing was tested.")

RULES = {rule.id: rule for rule in (APP_CRASH, APP_HANG, APP_WRONG_RESULT, NOT_LOADED)}
