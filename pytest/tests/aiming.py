"""A third party's rewriter that a set-up command aims."""

import sys

from corcheck.product import layout

MOMENTS = ("load", "jit", "rejit")

_AIM = """
import json, os
targets = json.load(open(os.environ["CORCHECK_TARGETS"]))["targets"]
with open(os.environ["CORCHECK_VARIABLES"], "w") as out:
    print("AIMED_AT=," + "".join(f"{each['token']}," for each in targets), file=out)
"""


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
