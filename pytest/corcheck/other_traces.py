"""A scenario's further traces under the reference: the companion's, and each later attach's."""

from collections.abc import Callable

from corcheck import filecheck, loading, trace
from corcheck.app import TRACE, AppRun
from corcheck.check import OTHER, Check

# The one that was judged last, and so the one that failed.
OTHER_TRACE, OTHER_LOG = "other-trace", "other.log"


def problem(check: Check, run: AppRun, flaw: Callable[[trace.Summary], str | None]) -> str | None:
    """FLAW judges a trace as the first one is judged."""
    later = sorted(run.directory.glob(f"{TRACE}.pid*"), key=lambda path: (len(path.name), path))
    paths = {f"attach {number}": path for number, path in enumerate(later, 2) if check.attaches}
    if check.attaches and 1 + len(paths) != check.attaches:
        cause = f"; {loading.refusal(run.refusal)}" if run.refusal else ""
        return f"the profiler attached {1 + len(paths)} times, not {check.attaches}{cause}"
    if check.companion:
        paths["the companion"] = run.directory / loading.COMPANION_TRACE
    for name, path in paths.items():
        if not path.exists():
            return f"{name} did not load"
        judged = path.replace(run.directory / OTHER_TRACE)
        summary = trace.summarize(judged)
        if found := flaw(summary) or (None if summary.ready else "it did not load"):
            return f"{name}: {found}"
        trace.write_canonical(judged, run.directory / OTHER_LOG)
        try:
            filecheck.verify(check, OTHER, run.directory / OTHER_LOG)
        except filecheck.Mismatch as mismatch:
            return f"{name}: {mismatch}"
    return None
