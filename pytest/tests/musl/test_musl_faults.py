"""The faults that only musl has, and a share of those that lean on the C library.

ci/matrix runs them all.
"""

import pytest

from corcheck.model.cell import MUSL, MUSL_X64
from corcheck.product import catalogue
from faults import test_faults as each_cell
from faults.test_faults import kept_with_the_test  # noqa: F401
from on_musl import x64_only
from support import DEFAULT

pytestmark = x64_only

SHARE = """other-architecture clobber-argument-register direct-hook-sets-errno
    tailcall-hook-runs-vzeroupper close-after-fclose no-room-for-terminator log-after-destructor
    descriptor-outlives-attach locks-in-both-orders thread-ends-with-lock signal-handler-allocates
    signal-handler-keeps-null-reference large-buffer-on-stack name-smashes-the-stack
    worker-overflows-its-stack throw-from-callback crash-after-shutdown"""
OWN = [name for name, fault in catalogue.faults().items() if fault.os == MUSL]


@pytest.mark.parametrize("name", [*SHARE.split(), *OWN])
def test_fault_trips_its_rule_and_its_near_miss_is_clean(name):
    fault, runtime = catalogue.faults()[name], each_cell.runtime_of(DEFAULT, MUSL_X64)
    each_cell.test_fault_trips_its_rule(runtime, fault)
    each_cell.test_near_miss_is_clean(runtime, fault)
