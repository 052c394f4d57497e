/* A sound profiler that is deployed wrongly, in the ways that deployment.ini gives. This code runs
 * only for the near misses. */
#include "faults/fault.h"

static HRESULT arrive(void)
{
    cc_fault_fires();
    return S_OK;
}

static const cc_fault faults[] = {
    {"missing-library", .begin = arrive},
    {"missing-dependency", .begin = arrive},
    {"undefined-symbol", .begin = arrive},
    {"other-architecture", .begin = arrive},
    {"hidden-entry-point", .begin = arrive},
    {"unknown-clsid", .begin = arrive},
    {"no-clsid", .begin = arrive},
    {"no-path-and-not-registered", .begin = arrive},
    {"profiling-not-enabled", .begin = arrive},
    {"diagnostics-off", .begin = arrive},
    {"stale-path-64", .begin = arrive},
    {"dotnet-prefix", .begin = arrive},
    {"cor-prefix", .begin = arrive},
    {"other-agent-in-slot", .begin = arrive},
    {"too-much-thread-storage", .begin = arrive},
    {"initial-exec-on-musl", .begin = arrive},
    {"glibc-build-on-musl", .begin = arrive},
    {"glibc-symbol-on-musl", .begin = arrive},
    {"musl-build-on-glibc", .begin = arrive},
    {0},
};
CC_REGISTER_FAULTS(faults)
