/* A bug for AddressSanitizer. */
#include <stdlib.h>

#include "faults/fault.h"

typedef struct module_record {
    ModuleID id;
} module_record;

static _Atomic ModuleID last_module;

static HRESULT note_module(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self, (void)status;
    module_record *volatile record = cc_fault_strikes() ? malloc(sizeof *record) : NULL;
    if (!record)
        return S_OK;
    record->id = module;
    if (cc_near_miss)
        last_module = record->id;
    free(record);
    if (!cc_near_miss)
        last_module = record->id; // NOLINT(clang-analyzer-unix.Malloc): the fault
    return S_OK;
}

static const cc_fault faults[] = {
    {"asan-use-after-free", .events = COR_PRF_MONITOR_MODULE_LOADS,
     .on.ModuleLoadFinished = note_module},
    {0},
};
CC_REGISTER_FAULTS(faults)
