"""Makes docs/rules.md from the catalogues of rules and faults, and prints it."""

import itertools
import re
import sys

from corcheck.faults import FAULTS, NEAR_MISS, Fault
from corcheck.rules import RULES, Rule

COMMAND = "PYTHONPATH=pytest python3 -m corcheck.rules_page >docs/rules.md"

_INTRODUCTION = f"""\
# Rules

<!-- Generated from the .ini files in profiler/layer/rules and profiler/faults by:
     {COMMAND} -->

An `error` is a broken contract and fails the run. A `warning` is legal, but costly or risky.
A rule is checked only when the subject does what it needs; otherwise it is reported as not checked.

A *fault* is a bug in corcheck's own misbehaving profiler that trips the rule in the scenario given.
Its *near miss* is the legal twin, which must not. To see both:

    ci/corcheck run checks/threads/life.check --fault use-destroyed-thread
    ci/corcheck run checks/threads/life.check --fault use-destroyed-thread --env {NEAR_MISS}

The `clobber-` faults take two more settings with `--env`:

| Variable | Values |
|---|---|
| `CORCHECK_FAULT_REGISTER` | an integer register but `rsp`, `sp` and `x30`; a vector's lower \
half, such as `xmm0` or `v0`; its upper half, such as `v0-upper`; `flags`. With commas between \
several, each call changes the next. |
| `CORCHECK_FAULT_HOOKS` | any of `enter`, `leave` and `tailcall`, with commas between |

A fault marked `--inject` passes until [injection](injection.md) exposes it.
"""


def _plain(text: str) -> str:
    return re.sub(r"([|*$<])", r"\\\1", text)


def _row(fault: Fault) -> str:
    scenario = f"`{fault.scenario}`" + (" with `--inject`" if fault.inject else "")
    scenario += f" on {fault.arch}" if fault.arch else ""
    symptom = _plain(fault.symptom)
    if fault.jit:
        symptom += f" **JIT:** {_plain(fault.jit)}"
    if fault.report:
        symptom += f" ([report]({fault.report}))"
    cells = [f"`{fault.name}`", scenario, _plain(fault.summary), symptom, _plain(fault.near_miss)]
    return f"| {' | '.join(cells)} |".replace("\n", " ")


def _section(rule: Rule) -> list[str]:
    lines = [
        f"### {rule.id}",
        "",
        f"`{rule.severity}`: {_plain(rule.summary)}",
        "",
        f"- **Source:** {_plain(rule.source)}",
        f"- **Fix:** {_plain(rule.fix)}",
        f"- **Needs:** {_plain(rule.needs)}",
        "",
    ]
    rows = [_row(each) for each in FAULTS.values() if each.rule == rule]
    heading = ["| Fault | Scenario | What it does | Symptom | Near miss |", "|---|---|---|---|---|"]
    return [*lines, *heading, *rows, ""] if rows else lines


def render() -> str:
    lines = [_INTRODUCTION]
    for family, members in itertools.groupby(RULES.values(), lambda rule: rule.family):
        lines += [f"## {family}", ""]
        for rule in members:
            lines += _section(rule)
    return "\n".join(lines)


if __name__ == "__main__":
    sys.stdout.write(render())
