"""The target of the Windows cell: the suite under Wine, against the suite on Linux."""

from measure import judge, medians, run_chosen

from corcheck.product import layout
from suite import seconds_of

MOST_TIMES = 4


def compared(what: str, *subject: str) -> bool:
    seconds_of("run", "--os=windows", "-k", "catch-in-caller")  # fetches, builds, and prepares Wine
    windows, linux = medians(
        3, lambda: seconds_of("run", *subject, "--os=windows"), lambda: seconds_of("run", *subject)
    )
    figures = f"{windows:.1f} s against {linux:.1f} s on Linux"
    return judge(f"the Windows cell, {what}", figures, windows / linux, MOST_TIMES)


def reference() -> bool:
    return compared("with the reference")


def layer() -> bool:
    subject = f"--profiler={layout.REFERENCE.library}", f"--clsid={layout.REFERENCE.clsid}"
    return compared("under the layer", *subject)


if __name__ == "__main__":
    run_chosen(reference, layer)
