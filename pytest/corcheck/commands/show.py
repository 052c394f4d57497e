"""`corcheck show`. corcheck-trace makes the text, and the JSON for the heap's page."""

import argparse
import json
import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from corcheck.base import outfile
from corcheck.base.errors import SetupError, Status
from corcheck.base.text import tell
from corcheck.product import layout
from corcheck.session.arguments import count, path
from corcheck.system import process
from corcheck.traces import tool

_HEAP = "heap"


def declare(add: Callable[..., object]) -> None:
    add("file", metavar="FILE", help="a trace")
    views = "text: every event as it happened (the default); canonical: the part that repeats"
    views += "; tree, counts: calls; chrome, speedscope: timed calls, as JSON; heap: the heap map"
    add("--format", choices=tool.VIEWS, default="text", help=views)
    add("--html", metavar="FILE", type=path, help="heap: draw it")
    add("--json", metavar="FILE", type=path, help="heap: write it as JSON")
    add("--gc", metavar="N", type=_collection, help="heap: after collection N (the last)")
    add("--objects", metavar="N", type=_lines, help="heap: lines for each range, or 'all' (10)")
    add("--type", metavar="PAT", action="append", help="heap: only types like 'Ns.*'; may repeat")
    add("--follow", metavar="ADDRESS", type=_address, help="heap: an object's later collections")


def main(parsed: argparse.Namespace) -> int:
    if parsed.format != _HEAP:
        _show_as_text(parsed)
    return _show_heap(parsed)


def _show_as_text(parsed: argparse.Namespace) -> NoReturn:
    for name in ("gc", "objects", "type", "follow"):
        if getattr(parsed, name) is not None:
            raise SetupError(f"--{name} needs --format {_HEAP}")
    if parsed.html or parsed.json:
        raise SetupError(f"--html and --json need --format {_HEAP}")
    process.become(layout.built(layout.TRACE_TOOL), [parsed.format, parsed.file])


def _show_heap(parsed: argparse.Namespace) -> int:
    json_file, page = (Path(name) if name else None for name in (parsed.json, parsed.html))
    if "" in (parsed.type or []):
        raise SetupError("a --type pattern is empty")
    outfile.claim(json_file, page, inputs=[Path(parsed.file)])

    given = {
        "gc": parsed.gc,
        "lines": parsed.objects,
        "types": "\n".join(parsed.type) if parsed.type else None,
        "follow": parsed.follow,
    }
    chosen = [f"{name}={value}" for name, value in given.items() if value is not None]
    problems = []
    for report, write in ((json_file, _write_json), (page, _write_page)):
        try:
            if report:
                write(report, parsed, chosen)
        except SetupError as error:  # it must cost neither the other report nor the text
            problems.append(str(error))
    command = tool.command(_HEAP, parsed.file, *chosen)
    status = subprocess.run(command, stdin=subprocess.DEVNULL, check=False).returncode
    # If the trace is at fault, the tool has just said so.
    tell(each for each in problems if status == 0 or each.startswith("cannot write"))
    if status < 0:
        return 128 - status
    return Status.ERROR if status or problems else Status.PASSED


def _write_page(report: Path, parsed: argparse.Namespace, options: list[str]) -> None:
    from corcheck.reports.pages import heap  # Jinja2 is slow to import

    # The page lists few objects however many the text does.
    lines = min(heap.MOST_LINES, 10 if parsed.objects is None else parsed.objects)
    document = json.loads(tool.render(_HEAP, parsed.file, f"lines={lines}", *options, "json"))
    outfile.write(report, heap.render(document, os.path.basename(parsed.file)))


def _write_json(report: Path, parsed: argparse.Namespace, options: list[str]) -> None:
    """Not through memory: the report may list millions of objects."""
    outfile.write_blocks(report, tool.stream(_HEAP, parsed.file, *options, "json"))


def _collection(text: str) -> int:
    return min(count(text), tool.LARGEST)


def _lines(text: str) -> int:
    if text != "all" and not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number or 'all', not '{text}'")
    return tool.LARGEST if text == "all" else min(int(text), tool.LARGEST)


def _address(text: str) -> int:
    try:
        if 0 <= int(text, 16) <= tool.LARGEST:
            return int(text, 16)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected an address in hexadecimal, not '{text}'")
