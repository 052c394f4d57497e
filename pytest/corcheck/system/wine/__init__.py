"""Runs Windows programs on a Linux machine.

All apps of one corcheck process, and of its workers, share one Wine. So they see each other as
they would on one Windows machine: its registry, its named objects, and process IDs that differ.
"""

import time

from corcheck.model.cell import WINDOWS, Platform
from corcheck.system import host


def is_needed(platform: Platform) -> bool:
    return platform.os == WINDOWS and host.platform().os != WINDOWS


def clock_lead_ns(platform: Platform) -> int:
    """How far an app's monotonic clock is ahead of ours. Wine reads one that is never adjusted."""
    if not is_needed(platform):
        return 0
    return time.clock_gettime_ns(time.CLOCK_MONOTONIC_RAW) - time.monotonic_ns()
