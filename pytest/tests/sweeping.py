"""What the tests of injection share."""

from corcheck.inject import kinds
from corcheck.inject.kinds import shortages
from corcheck.product import catalogue, layout
from support import HANG_LIMIT, PLATFORM

NEAR_MISS = "CORCHECK_NEAR_MISS=1"
CATCHES = layout.CHECKS / "exceptions/catch-in-caller.check"
WRAPPED = layout.library("subject_wrapped")
HIDDEN = {
    name: fault
    for name, fault in catalogue.faults().items()
    if fault.inject and fault.exists_on(PLATFORM)
}


def only(*wanted):
    return {"CORCHECK_INJECT_KINDS": ",".join(wanted)}


def run_fault(shell, fault, *arguments):
    limit = ["--timeout", HANG_LIMIT] if fault.rule.id == "app.hang" else []
    check = layout.CHECKS / f"{fault.scenario}.check"
    # These take long, and the sweep tries them on the reference, which every fault contains.
    slow = {*shortages.NAMES, "shutdown"}
    wanted = {fault.inject} & slow or kinds.by_name().keys() - slow
    return shell.run(check, "--fault", fault.name, *limit, *arguments, env=only(*wanted))


def errors(ran, *, injected):
    found = (each for each in ran.json["findings"] if each["severity"] == "error")
    return [each for each in found if each["injected"] == injected]


def wrapped(behaviour):
    return [
        f"--profiler={WRAPPED}",
        f"--clsid={layout.REFERENCE.clsid}",
        f"--env=WRAPPED={behaviour}",
    ]


def run_wrapped(shell, behaviour, *arguments):
    return shell.run(CATCHES, *wrapped(behaviour), *arguments)
