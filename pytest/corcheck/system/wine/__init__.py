"""Runs Windows programs on a Linux machine.

All apps of one corcheck process, and of its workers, share one Wine. So they see each other as
they would on one Windows machine: its registry, its named objects, and process IDs that differ.
"""

from corcheck.model.cell import WINDOWS, Platform
from corcheck.system import host


def is_needed(platform: Platform) -> bool:
    return platform.os == WINDOWS and host.platform().os != WINDOWS
