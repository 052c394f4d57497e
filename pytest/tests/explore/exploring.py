"""The sample assemblies, and how the tests explore them."""

import functools

from corcheck.explore import listing
from corcheck.product import layout
from support import runtime

SAMPLES = layout.EXPLORER.parent / "explore"
SAMPLE = SAMPLES / "Sample.dll"


@functools.cache
def offered():
    (sample,) = listing.read([SAMPLE], runtime())
    return sample.offered


def tokens(*names):
    """Of the sample's methods, each given as TYPE::METHOD without the namespace."""
    found = [m.token for m in offered() if f"{m.owner}::{m.name}".removeprefix("Sample.") in names]
    assert len(found) >= len(names)
    return found


def explore(shell, *arguments, **how):
    return shell.corcheck("explore", "--json", "report.json", *arguments, **how)


def figures(ran, *keys):
    return tuple(ran.json["explore"][key] for key in keys)


def errors(ran):
    return [each for each in ran.json["findings"] if each["severity"] == "error"]


def reproduce_lines(ran):
    return [line.split("reproduce: ")[1] for line in ran.out.splitlines() if "reproduce: " in line]
