"""The sample assemblies, and a third party's rewriter that a set-up command aims."""

import functools
import sys

from corcheck.explore import listing
from corcheck.product import layout
from support import runtime

SAMPLES = layout.EXPLORER.parent / "explore"
SAMPLE = SAMPLES / "Sample.dll"
MOMENTS = ("load", "jit", "rejit")

_AIM = """
import json, os
targets = json.load(open(os.environ["CORCHECK_TARGETS"]))["targets"]
with open(os.environ["CORCHECK_VARIABLES"], "w") as out:
    print("AIMED_AT=," + "".join(f"{each['token']}," for each in targets), file=out)
"""


@functools.cache
def offered():
    (sample,) = listing.read([SAMPLE], runtime())
    return sample.offered


def tokens(*names):
    """Of the sample's methods, each given as TYPE::METHOD without the namespace."""
    found = [m.token for m in offered() if f"{m.owner}::{m.name}".removeprefix("Sample.") in names]
    assert len(found) >= len(names)
    return found


def aimed(shell, when, rest="", *, setup=True, module="/Sample.dll", **harms):
    """The option that names libsubject_aimed.so. Each of HARMS lists its victims' tokens."""
    settings = {f"AIMED_{harm.upper()}": f",{','.join(map(str, v))}," for harm, v in harms.items()}
    settings |= {"AIMED_WHEN": when, "AIMED_MODULE": module}
    lines = [
        f'library = "{layout.library("subject_aimed")}"',
        'clsid = "0a1b2c3d-0000-4000-8000-00000000abcd"',
        *(f'env.{name} = "{value}"' for name, value in settings.items()),
        f'setup.command = ["{sys.executable}", "-IS", "aim.py"]' * setup,
        rest,
    ]
    (shell.directory / "aim.py").write_text(_AIM)
    (shell.directory / "aimed.toml").write_text("\n".join(lines))
    return "--config=aimed.toml"


def explore(shell, *arguments, **how):
    return shell.corcheck("explore", "--json", "report.json", *arguments, **how)


def figures(ran, *keys):
    return tuple(ran.json["explore"][key] for key in keys)


def errors(ran):
    return [each for each in ran.json["findings"] if each["severity"] == "error"]


def reproduce_lines(ran):
    return [line.split("reproduce: ")[1] for line in ran.out.splitlines() if "reproduce: " in line]
