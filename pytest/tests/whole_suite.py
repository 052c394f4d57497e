"""For the tests that run every scenario."""

import hashlib

from corcheck.checks import checkfile
from corcheck.product import layout
from corcheck.system import host
from corcheck.traces import tool
from launching import scenario

REFERENCE = ("--profiler", layout.REFERENCE.library, "--clsid", layout.REFERENCE.clsid)
PATIENCE = 3600  # seconds; under QEMU the suite takes minutes
JOBS = ("--jobs", 2 * host.cores())  # scenarios that attach or detach leave a core idle
# `run` never asks a subject that was there from the start to detach; test_attach.py compares this.
APART = "attach/detach-after-start-up"


def run(shell, *arguments):
    return shell.run(*arguments, patience=PATIENCE)


def account(ran):
    """What failed, and then the whole output, which is so long that a log may cut it."""
    failures = [line for line in ran.out.splitlines() if line.startswith(("FAILED", "ERROR"))]
    return "\n".join([*failures, ran.out + ran.err])


def assert_broad(ran, cells=1):
    """A suite that quietly shrank, or that a cell mostly skips, would still be green."""
    assert (ran.status, len(ran.json["cells"])) == (0, cells), account(ran)
    for cell in ran.json["cells"]:
        passed, total = cell["counts"]["passed"], sum(cell["counts"].values())
        assert passed >= max(300, 0.9 * total), cell


def assert_same_under_layer(shell, alone, *options):
    """Each scenario that the reference has run ALONE gives the same canonical log under the layer.

    The OPTIONS name the reference as a subject. Returns the rules that the layer has found broken.
    """
    logs = {
        each["id"]: each["canonical_sha256"]
        for each in alone.json["scenarios"]
        if each["outcome"] != "skipped"
    }
    names = [name for name in map(checkfile.scenario_id, checkfile.suite()) if name in logs]
    names.remove(APART)
    attaching = [name for name in names if scenario(name).attaches]
    at_start = [name for name in names if name not in attaching]
    rules = set()
    for some, extra in ((at_start, ()), (attaching, ("--attach",))):
        files = [layout.CHECKS / f"{name}.check" for name in some]
        ran = run(shell, *JOBS, *files, *options, *extra, "--keep", "kept")
        assert (ran.status, ran.errors) == (0, []), account(ran)
        assert all(each["loaded"] for each in ran.json["scenarios"] if each["outcome"] != "skipped")
        rules |= set(ran.rules)
    # The layer decides how long a soak lasts.
    same = [name for name in names if "Soaked" not in str(scenario(name).exercises)]
    kept = shell.directory / "kept"
    assert [name for name in same if _own_digest(kept / name) != logs[name]] == [], f"see {kept}"
    return rules


def _own_digest(kept):
    """Of what the reference itself has logged."""
    tool.write_canonical(kept / "trace", kept / "own.log")
    return hashlib.sha256((kept / "own.log").read_bytes()).hexdigest()
