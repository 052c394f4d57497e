"""Runs corcheck-trace, which renders a trace in one of its views."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from corcheck.base.errors import SetupError
from corcheck.base.statuses import describe_exit
from corcheck.product import layout

VIEWS = ("text", "canonical", "tree", "counts", "chrome", "speedscope", "heap")
LARGEST = 2**64 - 1  # of the numbers that a view's options take


def command(view: str, trace: Path | str, *options: str) -> list[str]:
    return [str(layout.built(layout.TRACE_TOOL)), view, str(trace), *options]


def render(view: str, trace: Path | str, *options: str) -> str:
    return _run(command(view, trace, *options), subprocess.PIPE).decode(errors="replace")


def write(view: str, trace: Path | str, log: Path, *options: str) -> None:
    with log.open("wb") as output:
        _run(command(view, trace, *options), output)


def stream(view: str, trace: Path | str, *options: str) -> Iterator[bytes]:
    """For a caller that writes the view itself, and so learns why it cannot."""
    words, pipe = command(view, trace, *options), subprocess.PIPE
    with subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe) as tool:
        assert tool.stdout and tool.stderr
        while block := tool.stdout.read(1 << 20):
            yield block
        complaint = tool.stderr.read()
    _check(tool.returncode, complaint)


def write_canonical(trace: Path, log: Path) -> None:
    write("canonical", trace, log)


def write_heap(trace: Path, log: Path) -> None:
    """The last map, with every object."""
    write("heap", trace, log, f"lines={LARGEST}")


def write_text(trace: Path, log: Path) -> None:
    """The text view without its sequence numbers, which no check file could predict."""
    numbered = log.with_suffix(".numbered")
    write("text", trace, numbered)
    sequence = re.compile(rb"^(?:\d+|-) ")
    with numbered.open("rb") as lines, log.open("wb") as output:
        output.writelines(sequence.sub(b"", line) for line in lines)
    numbered.unlink()


def text_in_blocks(trace: Path) -> Iterator[bytes]:
    """Many whole lines at a time, for a trace that has millions."""
    with subprocess.Popen(command("text", trace), stdout=subprocess.PIPE) as tool:
        assert tool.stdout
        while lines := tool.stdout.read(1 << 20):
            yield lines + tool.stdout.readline()
    if tool.returncode != 0:
        raise SetupError(f"corcheck-trace ended with {describe_exit(tool.returncode)}")


def _run(words: list[str], output: IO[bytes] | int) -> bytes:
    tool = subprocess.run(
        words, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE, check=False
    )
    _check(tool.returncode, tool.stderr)
    return tool.stdout


def _check(status: int, complaint: bytes) -> None:
    if status != 0:
        cause = complaint.decode(errors="replace").strip().removeprefix("corcheck: ")
        raise SetupError(cause or f"corcheck-trace ended with {describe_exit(status)}")
