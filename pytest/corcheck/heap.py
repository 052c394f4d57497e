"""`show --format heap`. corcheck-trace makes the text, and the JSON for the page."""

import argparse
import json
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

from corcheck import layout, options, output
from corcheck.errors import SetupError, Status
from corcheck.text import describe_exit

FORMAT = "heap"
_LARGEST = 2**64 - 1
_OWN_OPTIONS = ("gc", "objects", "type", "follow")


def declare(add: Callable[..., object]) -> None:
    add("--gc", metavar="N", type=_collection, help="heap: after collection N (the last)")
    add("--objects", metavar="N", type=_lines, help="heap: lines for each range, or 'all' (10)")
    add("--type", metavar="PAT", action="append", help="heap: only types like 'Ns.*'; may repeat")
    add("--follow", metavar="ADDRESS", type=_address, help="heap: an object's later collections")


def refuse_options(arguments: argparse.Namespace) -> None:
    """For the other formats."""
    for name in _OWN_OPTIONS:
        if getattr(arguments, name) is not None:
            raise SetupError(f"--{name} needs --format {FORMAT}")


def show(arguments: argparse.Namespace) -> int:
    json_file, page = (Path(name) if name else None for name in (arguments.json, arguments.html))
    for report in (json_file, page):
        if report and report.resolve() == Path(arguments.file).resolve():
            raise SetupError(f"{report} is named for both the trace and the report")
    if "" in (arguments.type or []):
        raise SetupError("a --type pattern is empty")
    output.claim(json_file, page)

    given = {
        "gc": arguments.gc,
        "lines": arguments.objects,
        "types": "\n".join(arguments.type) if arguments.type else None,
        "follow": arguments.follow,
    }
    command = [str(layout.built(layout.TRACE_TOOL)), FORMAT, arguments.file]
    command += [f"{name}={value}" for name, value in given.items() if value is not None]
    if json_file:
        with json_file.open("wb") as stream:
            _run([*command, "json"], stream.fileno())
    if page:
        from corcheck.pages import heap as heap_page  # only a page needs Jinja2

        # The page lists few objects however many the text does.
        lines = min(heap_page.MOST_LINES, 10 if arguments.objects is None else arguments.objects)
        brief = [*command[:3], f"lines={lines}", *command[3:], "json"]
        document = json.loads(_run(brief, subprocess.PIPE).decode(errors="replace"))
        output.write(page, heap_page.render(document, os.path.basename(arguments.file)))
    status = subprocess.run(command, stdin=subprocess.DEVNULL, check=False).returncode
    return Status.PASSED if status == 0 else 128 - status if status < 0 else Status.ERROR


def write_log(trace: Path, log: Path) -> None:
    """The last map with every object, for a check file."""
    command = [str(layout.built(layout.TRACE_TOOL)), FORMAT, str(trace), f"lines={_LARGEST}"]
    with log.open("wb") as stream:
        _run(command, stream.fileno())


def _run(command: list[str], stdout: int) -> bytes:
    tool = subprocess.run(
        command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.PIPE, check=False
    )
    if tool.returncode != 0:
        cause = tool.stderr.decode(errors="replace").strip().removeprefix("corcheck: ")
        raise SetupError(cause or f"corcheck-trace ended with {describe_exit(tool.returncode)}")
    return tool.stdout


def _collection(text: str) -> int:
    return min(options.count(text), _LARGEST)


def _lines(text: str) -> int:
    if text != "all" and not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number or 'all', not '{text}'")
    return _LARGEST if text == "all" else min(int(text), _LARGEST)


def _address(text: str) -> int:
    try:
        if 0 <= int(text, 16) <= _LARGEST:
            return int(text, 16)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected an address in hexadecimal, not '{text}'")
