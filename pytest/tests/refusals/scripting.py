"""Runs the scripted profiler of profiler/tests/subjects, which makes the calls that a test lists.

A step is `PLACE: METHOD(ARGUMENTS)`, or `PLACE#2: ...` for the second time at that place. A method
of another interface than ICorProfilerInfo is `INTERFACE::METHOD`. Missing arguments are 0.
"""

import re
import runpy
from dataclasses import dataclass

import launching
from corcheck.product import api, layout
from support import runtime

INFO = "ICorProfilerInfo15"
PLACES = "MONITOR_MODULE_LOADS|MONITOR_JIT_COMPILATION|MONITOR_EXCEPTIONS|DISABLE_ALL_NGEN_IMAGES"

_SOURCES = layout.ROOT / "profiler/api"
_STEP = re.compile(r"([\w-]+)(?:#(\d+))?: (?:(\w+)::)?(\w+)\((.*)\)")
TABLE = runpy.run_path(str(_SOURCES / "table.py"))["read_table"](_SOURCES)


def mask(*flags, base=PLACES):
    """The arguments of SetEventMask2."""
    bits = sum({api.load().flags[name] for name in "|".join([base, *flags]).split("|")})
    return f"{bits & 0xFFFFFFFF:#x}, {bits >> 32:#x}"


def _line(step):
    place, time, interface, name, arguments = _STEP.fullmatch(step).groups()
    interface = interface or INFO
    (method,) = (each for each in TABLE.interfaces[interface].methods if each.name == name)
    words = [place, time or "1", interface, str(method.number), *arguments.split(", ")]
    return " ".join(words).strip()


@dataclass
class Played:
    run: launching.Run
    answers: list[int | None]  # for each step; None if it was not made, or did not return

    @property
    def findings(self):
        return self.run.summary.findings


def play(directory, steps, flags=(), *, layered=True, base=PLACES, on=None, **settings):
    """The mask is set first, to FLAGS and the events that lead to the usual places."""
    script = [f"Initialize: SetEventMask2({mask(*flags, base=base)})", *steps]
    variables = [("SCRIPT", "\n".join(map(_line, script))), *settings.items()]
    subject, app = (
        launching.subject("scripted", (on or runtime()).platform),
        launching.app("Harness.Observed"),
    )
    run = launching.run(subject, app, directory, variables, layered=layered, on=on)
    said = (line.split() for line in run.lines if line.startswith("answer "))
    answers = {int(number): int(result, 0) for _, number, result in said}
    assert answers[0] == 0, run.lines
    return Played(run, [answers.get(number) for number in range(1, len(script))])
