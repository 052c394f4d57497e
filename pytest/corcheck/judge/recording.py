"""What went wrong while `record` traced an app."""

from corcheck.judge import endings, reference
from corcheck.model.evidence import Exit
from corcheck.model.finding import Finding
from corcheck.model.summary import Summary


def findings(ended: Exit, summary: Summary | None, timeout: float | None) -> list[Finding]:
    """A crash is none, once the profiler has loaded: a trace of it is what was asked for."""
    if ended.status is None and not ended.interrupt:
        return [endings.with_callbacks(endings.hang(timeout), summary)]
    if summary is None:
        return [endings.none_loaded(ended)]
    if summary.ready:
        return []
    if ended.status is not None and ended.status < 0 and not ended.interrupt:
        return [endings.with_callbacks(endings.crash(ended.status), summary)]
    return [reference.not_loaded(summary)]
