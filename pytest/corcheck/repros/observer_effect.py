"""One workload with no profiler, sampled and traced: what each way of measuring does to it."""

import argparse
import math
import os
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from corcheck import app, dotnet, environment, events, layout, output, process, trace
from corcheck.errors import SetupError, Status
from corcheck.text import describe_exit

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
    output.claim(json_file)
    with tempfile.TemporaryDirectory(prefix="corcheck-") as directory:
        variants = [_measure(name, Path(directory) / name) for name in _VARIANTS]
    status, conclusion = conclude(*variants)
    print(f"{_table(variants)}\n\n{conclusion}")
    if json_file:
        rows = [asdict(variant) for variant in variants]
        output.write_json(json_file, {"variants": rows, "conclusion": conclusion})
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
    directory.mkdir()
    variables = environment.for_scenario(os.environ) | settings
    recording = directory / app.TRACE
    if groups:
        variables |= environment.activation(layout.REFERENCE, recording, events.mask(groups))
    command = dotnet.find().command(layout.built(layout.RUNNER), _APP)
    status = process.run_isolated(command, variables, directory / app.OUTPUT, _TIMEOUT).status
    said = app.last_output(directory)
    report = _REPORT.search(said)
    if status != 0 or not report:
        ending = "timed out" if status is None else f"ended with {describe_exit(status)}"
        raise SetupError(f"the workload of the variant '{name}' {ending}: {said}")
    if groups:
        summary = trace.summarize(recording)
        if not (summary.ready and summary.complete):
            cause = "; ".join(summary.errors) or f"is {directory.parent.parent} full?"
            raise SetupError(f"the trace of the variant '{name}' is incomplete: {cause}")
    return [int(number) for number in report.groups()]


def _count(directory: Path, texts: dict[str, str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for lines in _text_view(directory / app.TRACE):
        counts.update({key: lines.count(text.encode()) for key, text in texts.items()})
    return counts


def _text_view(recording: Path) -> Iterator[bytes]:
    """Many whole lines at a time, since there are millions."""
    with subprocess.Popen([layout.TRACE_TOOL, "text", recording], stdout=subprocess.PIPE) as tool:
        assert tool.stdout
        while lines := tool.stdout.read(1 << 20):
            yield lines + tool.stdout.readline()
    if tool.returncode != 0:
        raise SetupError(f"corcheck-trace ended with {describe_exit(tool.returncode)}")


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
