"""One workload with no profiler, sampled and traced: what each way of measuring does to it."""

import argparse
import math
import re
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

from corcheck.base import outfile
from corcheck.base.errors import SetupError, Status
from corcheck.base.statuses import describe_ending
from corcheck.launch import files, launcher
from corcheck.launch.request import Assembly, Launch
from corcheck.model.evidence import Profiling
from corcheck.product import events, layout
from corcheck.runtimes import dotnet
from corcheck.traces import tool

_APP = "Sampling.ObserverEffect"
_REPORT = re.compile(r"^observer-effect (\d+) (\d+) (\d+) (\d+)$", re.M)
_TIMEOUT = 120
_FEWEST_SAMPLES = 30

# Each variant's event groups, and its settings.
_VARIANTS: dict[str, tuple[list[str], dict[str, str]]] = {
    "none": ([], {}),
    # Any faster, and on a busy machine the app barely runs between one sample and the next.
    "sampled": (["samples"], {"CORCHECK_SAMPLE_INTERVAL": "500"}),
    "traced": (["calls"], {"CORCHECK_INCLUDE": f"{_APP}::Small(*\n{_APP}::Large(*"}),
}


@dataclass
class Variant:
    name: str
    cpu_ms: float
    small_share: float | None  # of the time, as this way of measuring tells it
    calls_made: dict[str, int]
    calls_counted: dict[str, int] | None = None
    samples: int | None = None


def declare(add: Callable[..., object]) -> None:
    """It has no options."""


def main(arguments: argparse.Namespace) -> Status:
    json_file = Path(arguments.json) if arguments.json else None
    outfile.claim(json_file)
    with tempfile.TemporaryDirectory(prefix="corcheck-") as directory:
        variants = [_measure(name, Path(directory) / name) for name in _VARIANTS]
    status, conclusion = conclude(*variants)
    print(f"{_table(variants)}\n\n{conclusion}")
    if json_file:
        rows = [asdict(variant) for variant in variants]
        outfile.write_json(json_file, {"variants": rows, "conclusion": conclusion})
    return status


def conclude(none: Variant, sampled: Variant, traced: Variant) -> tuple[Status, str]:
    if traced.calls_counted != traced.calls_made:
        counts = f"counted {traced.calls_counted}, and the app made {traced.calls_made}"
        return Status.FAILED, f"Tracing lost calls: it {counts}."
    samples = sampled.samples or 0
    true, by_samples, by_trace = (each.small_share or 0.0 for each in (none, sampled, traced))
    if samples < _FEWEST_SAMPLES:
        return Status.NOTHING_TESTED, f"Not reproduced: {samples} samples are too few to compare."
    margin = 3 * math.sqrt(true * (1 - true) / samples)  # three standard errors
    if abs(by_samples - true) > margin:
        miss = f"sampling missed by more than chance would, {margin:.0%}"
        return Status.NOTHING_TESTED, f"Not reproduced: {miss}. Is the machine busy?"
    if by_trace - true <= margin:
        return Status.NOTHING_TESTED, "Not reproduced: tracing was within sampling's margin."
    return Status.PASSED, (
        f"The small calls take {true:.0%} of the time.\n"
        f"Tracing counts them exactly, and its hooks make that {by_trace:.0%}.\n"
        f"Sampling cannot count them, and says {by_samples:.0%}, give or take {margin:.0%}."
    )


def _measure(name: str, directory: Path) -> Variant:
    small_calls, small, large_calls, large = _run(name, directory)
    made = {"Small": small_calls, "Large": large_calls}
    variant = Variant(name, (small + large) / 1e6, small / (small + large), made)
    if name == "sampled":
        # By the loop that makes the calls: a sample seldom stops in a method as small as Small.
        frames = _count(directory, {"Small": "::CallSmall(", "Large": "::Large("})
        variant.samples = frames.total()
        variant.small_share = frames["Small"] / variant.samples if variant.samples else None
    if name == "traced":
        enters = {method: f" FunctionEnter3 function={_APP}::{method}(" for method in made}
        variant.calls_counted = dict(_count(directory, enters))
    return variant


def _run(name: str, directory: Path) -> list[int]:
    groups, settings = _VARIANTS[name]
    app = Assembly(layout.built(layout.RUNNER), [_APP], dotnet.find())
    profiling = Profiling.REFERENCE if groups else Profiling.BARE
    variables = [*settings.items(), ("CORCHECK_MASK", hex(events.mask(groups)))]
    run = launcher.run(Launch(app, profiling, None, variables, _TIMEOUT), directory)
    report, summary = _REPORT.search(run.output), run.processes[0].summary
    if run.ended.status != 0 or not report:
        ending = describe_ending(run.ended.status)
        raise SetupError(f"the workload of the variant '{name}' {ending}: {run.output}")
    if groups and not (summary and summary.ready and summary.complete):
        cause = "; ".join(summary.errors if summary else ()) or f"is {directory.parents[1]} full?"
        raise SetupError(f"the trace of the variant '{name}' is incomplete: {cause}")
    return [int(number) for number in report.groups()]


def _count(directory: Path, texts: dict[str, str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for lines in tool.text_in_blocks(directory / files.TRACE):
        counts.update({key: lines.count(text.encode()) for key, text in texts.items()})
    return counts


def _table(variants: list[Variant]) -> str:
    rows = [("variant", "CPU time", "small calls' share", "small calls counted", "samples")]
    rows += [
        (
            each.name,
            f"{each.cpu_ms:.0f} ms",
            "-" if each.small_share is None else f"{each.small_share:.1%}",
            f"{each.calls_counted['Small']:,}" if each.calls_counted else "-",
            "-" if each.samples is None else str(each.samples),
        )
        for each in variants
    ]
    return "\n".join("{:8}{:>10}{:>21}{:>22}{:>10}".format(*row) for row in rows)
