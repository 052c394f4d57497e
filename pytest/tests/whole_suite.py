"""For the tests that run every scenario."""

from corcheck.product import layout

REFERENCE = ("--profiler", layout.REFERENCE.library, "--clsid", layout.REFERENCE.clsid)
PATIENCE = 3600  # seconds; under QEMU the suite takes minutes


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
