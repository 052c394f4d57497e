"""Makes docs/rules.md from the catalogues of rules and faults, and prints it."""

import itertools
import re
import sys

from corcheck.model.rule import NEAR_MISS, Fault, Rule
from corcheck.product import catalogue

COMMAND = "PYTHONPATH=pytest python3 -m corcheck.manual.rules_page >docs/rules.md"

_NEAR_MISS = "=".join(NEAR_MISS)
_INTRODUCTION = f"""\
# Rules

<!-- Generated from the .ini files in profiler/layer/rules and profiler/faults by:
     {COMMAND} -->

Each rule is one requirement on a profiler. Breaking an `error` rule can harm the app or disable
part of the profiler, and fails the run. A `warning` marks something costly, risky or safely
refused, and does not fail the run. Some `error` rules have cases that are only warnings; their
summaries say which. **Needs** says what must happen for the rule to be checked.
If that does not happen, the rule is reported as not checked. So is a rule marked **Only on**,
in a run on any other system.

Under each rule are the [faults](glossary.md#fault) that break it, each with its
[near miss](glossary.md#near-miss). To run a fault, and then its near miss:

    ci/corcheck run checks/threads/life.check --fault use-destroyed-thread
    ci/corcheck run checks/threads/life.check --fault use-destroyed-thread --env {_NEAR_MISS}

The `clobber-` faults take two more settings with `--env`:

| Variable | Values |
|---|---|
| `CORCHECK_FAULT_REGISTER` | an integer register but `rsp`, `sp` and `x30`; a vector's lower \
half, such as `xmm0` or `v0`; its upper half, such as `v0-upper` or `ymm0-upper`; `flags`. \
Given a list with commas, each hook call changes the next register in turn. |
| `CORCHECK_FAULT_HOOKS` | any of `enter`, `leave` and `tailcall`, with commas between |

A fault marked `--inject` passes until [injection](injection.md) exposes it. One whose scenario is
`fuzz` passes the whole suite, and [`corcheck fuzz`](fuzz.md) finds it.
"""


def _plain(text: str) -> str:
    return re.sub(r"([|*$<])", r"\\\1", text)


def _row(fault: Fault) -> str:
    scenario = f"`{fault.scenario}`" + (" with `--inject`" if fault.inject else "")
    scenario += f", only on {fault.limits}" if fault.limits != fault.rule.limits else ""
    scenario += "; only a warning" if fault.severity != fault.rule.severity else ""
    symptom = _plain(fault.symptom)
    if fault.jit:
        symptom += f" The JIT {fault.jit} the method."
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
        f"- **Why:** {_plain(rule.source)}",
        f"- **Fix:** {_plain(rule.fix)}",
        *([f"- **Fix on Windows:** {_plain(rule.windows_fix)}"] if rule.windows_fix else []),
        f"- **Needs:** {_plain(rule.needs)}",
        *([f"- **Only on:** {rule.limits}"] if rule.limits else []),
        "",
    ]
    rows = [_row(each) for each in catalogue.faults().values() if each.rule == rule]
    heading = ["| Fault | Scenario | What it does | Symptom | Near miss |", "|---|---|---|---|---|"]
    return [*lines, *heading, *rows, ""] if rows else lines


def render() -> str:
    lines = [_INTRODUCTION]
    for family, members in itertools.groupby(catalogue.rules().values(), lambda rule: rule.family):
        lines += [f"## {family}", ""]
        for rule in members:
            lines += _section(rule)
    return "\n".join(lines)


if __name__ == "__main__":
    sys.stdout.write(render())
